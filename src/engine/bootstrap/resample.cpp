#include "engine/bootstrap/resample.hpp"

#include <algorithm>

#include "core/ratios.hpp"
#include "engine/bootstrap/summed_slices.hpp"
#include "engine/bootstrap/waves.hpp"
#include "engine/clusters/entries_to_resample.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

std::uint64_t hash_of(const slicing::Slice& slice) {
  return input::hash_label(runtime::pack(slice.population, slice.group, slice.period));
}

void set_implied_variances(const SliceBins& bins, const Support& support,
                           kernels::SweepPlan& plan) {
  for (std::size_t span = 0; span < plan.spans.size(); ++span) {
    const Sums sums = bins.sums(span);
    const double share = ratio(sums.mass(), bins.profile->whole().mass());
    const double p = mean_of_ticks(sums.ticks(), sums.mass());
    plan.spans[span].implied_variance =
        static_cast<float>(share * share * p * (1 - p) / support.spans[span].design_count);
  }
}

}  // namespace

ResampledBatch::ResampledBatch(const StoredRows& rows, std::size_t first,
                               std::span<const Profile> profiles, const RuleSet& rules,
                               const Plan& plan, Workspace& work)
    : clustered_(rows.clustered),
      has_replicates_(plan.replicates > 0),
      catalog_slices_(std::span(rows.catalog.slices).subspan(first, profiles.size())),
      work_(work),
      bins_(profiles.size()),
      layouts_(profiles.size()),
      supports_(profiles.size()) {
  runtime::parallel_for(profiles.size(), work.budget.threads, [&](std::size_t at, int) {
    bins_[at] = bin_slice(rules, profiles[at], clustered_);
    layouts_[at] = clustered_
                       ? lay_out_clusters(bins_[at], plan)
                       : lay_out_rows(bins_[at], plan, hash_of(rows.catalog.slices[first + at]));
  });
  for (std::size_t at = 0; at < profiles.size(); ++at)
    slices_.push_back({first + at, bins_[at], supports_[at], {}});
}

ClusterSupport* ResampledBatch::add_to(Round& round) {
  if (!clustered_) return nullptr;
  std::vector<SliceCells> cells;
  for (std::size_t at = 0; at < layouts_.size(); ++at) {
    cells.push_back({bins_[at], layouts_[at].cell_ends, layouts_[at].mean_ticks});
  }
  ClusterSupport& support = counted_.emplace(std::move(cells), round);
  if (!has_replicates_) return &support;
  work_.resampler->start_entries(sums_ = total_sums(catalog_slices_, bins_, layouts_));
  const std::uint64_t tiles = layouts_[0].plan.replicates / kernels::kTile + 1;
  if (work_.team.size() > 1) shared_.emplace(sums_.totals() * tiles, work_);
  support.entries()
      .add(EntriesToResample())
      .hand_to([this](const kernels::Entries& entries, int worker) {
        work_.resampler->add_entries(entries, worker);
        if (shared_) shared_->add(entries);
      });
  return &support;
}

void ResampledBatch::take_support() {
  ranks_split_entries_ = shared_ && !shared_->share();
  if (clustered_ && has_replicates_) work_.resampler->finish_entries();
  runtime::parallel_for(bins_.size(), work_.budget.threads, [&](std::size_t at, int) {
    supports_[at] = counted_ ? counted_->of_slice(at) : row_support(bins_[at]);
    if (has_replicates_) set_implied_variances(bins_[at], supports_[at], layouts_[at].plan);
  });
  counted_.reset();
}

void ResampledBatch::resample(runtime::Checkpoint& checkpoint) {
  if (!has_replicates_) return;
  work_.reporter.phase("resample");
  const std::vector<Replicates> replicates =
      run_waves(layouts_, slices_[0].index, ranks_split_entries_, checkpoint, work_);
  for (std::size_t at = 0; at < slices_.size(); ++at) slices_[at].replicates = replicates[at];
}

bool ResampledBatch::pools_strata() const {
  return has_replicates_ &&
         std::ranges::any_of(bins_, [](const SliceBins& own) { return !own.profile->discrete(); });
}

}  // namespace calsweep::engine
