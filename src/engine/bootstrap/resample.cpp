#include "engine/bootstrap/resample.hpp"

#include "core/ratios.hpp"
#include "engine/bootstrap/waves.hpp"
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
        share * share * p * (1 - p) / support.spans[span].design_count;
  }
}

}  // namespace

ResampledBatch::ResampledBatch(const StoredRows& rows, std::size_t first,
                               std::span<const Profile> profiles, const RuleSet& rules,
                               const Plan& plan, runtime::Checkpoint& checkpoint, Workspace& work)
    : bins_(profiles.size()), layouts_(profiles.size()), supports_(profiles.size()) {
  const auto slices = std::span(rows.catalog.slices).subspan(first, profiles.size());
  runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
    bins_[at] = bin_slice(rules, profiles[at], rows.clustered);
    layouts_[at] = rows.clustered ? lay_out_clusters(bins_[at], plan)
                                  : lay_out_rows(bins_[at], plan, hash_of(slices[at]));
    if (!rows.clustered) supports_[at] = row_support(bins_[at]);
  });
  if (rows.clustered) {
    work.monitor.phase("collapse clusters");
    std::uint32_t totals = 0;
    for (const SliceLayout& layout : layouts_) totals += layout.plan.totals;
    work.resampler->start_entries(totals);
    supports_ = cluster_support(Batch(rows, slices, work), bins_, layouts_, plan.seed, work,
                                [&](const kernels::Entries& entries, int worker) {
                                  if (plan.replicates > 0)
                                    work.resampler->add_entries(entries, worker);
                                });
    work.resampler->finish_entries();
  }
  std::vector<Replicates> replicates(slices.size());
  if (plan.replicates > 0) {
    work.monitor.phase("resample");
    runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
      set_implied_variances(bins_[at], supports_[at], layouts_[at].plan);
    });
    replicates = run_waves(layouts_, first, rows.clustered, checkpoint, work);
  }
  for (std::size_t at = 0; at < slices.size(); ++at) {
    slices_.push_back({first + at, bins_[at], supports_[at], replicates[at]});
    pools_strata_ = pools_strata_ || (plan.replicates > 0 && !profiles[at].discrete());
  }
}

}  // namespace calsweep::engine
