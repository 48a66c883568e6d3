#include "pipeline/slice_run.hpp"

#include "analyses/compare/compare.hpp"
#include "engine/bootstrap/resample.hpp"
#include "pipeline/slice_tables.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::pipeline {
namespace {

/// Slices that are resampled together share weights and passes over the rows. Past this many
/// totals their sums would no longer stay in cache.
constexpr std::uint64_t kTotalsInBatch = 24'576;
/// A bin's row, its columns and its text, all in memory at once.
constexpr std::uint64_t kBytesInBin = 1024;

/// The size of the longest run from `first`, of at least one, whose costs are at most 1 together.
template <class Cost>
std::size_t fitting(std::size_t first, std::size_t end, const Cost& cost) {
  std::size_t size = 1;
  for (double sum = cost(first); first + size < end && size < kernels::kMaxBatchSlices; ++size) {
    if ((sum += cost(first + size)) > 1) break;
  }
  return size;
}

class SliceRun {
 public:
  SliceRun(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
           const RowSink& sink, runtime::Checkpoint& checkpoint, engine::Workspace& work)
      : rows_(rows),
        slices_(rows.catalog.slices),
        rules_(rules),
        plan_(plan),
        checkpoint_(checkpoint),
        work_(work),
        resampler_(work.backend.resampler(plan.seed)),
        tables_(rows.catalog, rules, plan, sink, work) {}

  bool run() {
    for (const slicing::Slice& slice : slices_) {
      slice_rows_.push_back(0);
      for (const slicing::AtomId atom : slice.atoms)
        slice_rows_.back() += rows_.ledgers[atom].forecasts;
      effort_left_ += effort_of(slice_rows_.size() - 1);
    }
    whole_effort_ = effort_left_;
    // Edges that the rows decide come from the first slice, and the others are cut at them too.
    const Rule& primary = rules_.reported[0];
    const bool edges_known = primary.kind == RuleKind::width || primary.kind == RuleKind::edges;
    if (!edges_known) sort_batch(0, 1, engine::CutList(rules_.all()));
    if (edges_known || slices_.size() > 1) {
      const engine::CutList cuts(rules_.all());
      const auto memory_share = [&](std::size_t slice) {
        const std::uint64_t segments =
            std::min({slice_rows_[slice], cuts.most_segments(), rows_.most_ticks});
        return ratio(segments * engine::Profile::kBytesInSegment, work_.budget.slices / 2);
      };
      for (std::size_t first = edges_known ? 0 : 1, size = 0; first < slices_.size();
           first += size) {
        size = whole_periods(first, fitting(first, slices_.size(), memory_share));
        sort_batch(first, size, cuts);
      }
    }
    if (work_.team.rank() == 0) tables_.finish();
    return pooled_;
  }

 private:
  [[nodiscard]] std::uint64_t effort_of(std::size_t slice) const {
    return slice_rows_[slice] + 50'000;
  }

  /// A period's slices share their clusters, so a batch gives up a little to keep them together.
  [[nodiscard]] std::size_t whole_periods(std::size_t first, std::size_t size) const {
    for (std::size_t end = first + size; end > first + size / 2; --end) {
      if (end == slices_.size() || slices_[end].period != slices_[end - 1].period)
        return end - first;
    }
    return size;
  }

  void sort_batch(std::size_t first, std::size_t size, const engine::CutList& cuts) {
    work_.monitor.phase("sort and bin");
    const engine::SliceBatch batch(slices_.subspan(first, size), rows_.catalog.atoms);
    const std::vector<engine::Profile> profiles = engine::build_profiles(rows_, batch, cuts, work_);
    if (first == 0) fix_common_edges(profiles[0]);
    const auto cost = [&](std::size_t at) {
      const std::uint64_t bins = rules_.most_bins(profiles[at]);
      const std::uint64_t segments = profiles[at].size();
      const std::uint64_t totals = 2 * std::min(segments, bins + engine::kMostDiscreteTicks);
      const std::uint64_t most_totals = std::min(
          kTotalsInBatch, work_.budget.wave / (8192 * work_.budget.threads * work_.team.size()));
      return std::max(ratio(totals + 3 * rules_.reported.size(), most_totals),
                      ratio(slice_bytes(profiles[at]), work_.budget.slices / 2));
    };
    for (std::size_t at = 0, count = 0; at < size; at += count) {
      count = whole_periods(first + at, fitting(at, size, cost));
      resample_batch(first + at, std::span(profiles).subspan(at, count));
    }
  }

  void fix_common_edges(const engine::Profile& profile) {
    const Rule& primary = rules_.reported[0];
    const std::vector<engine::Bin> bins = engine::apply_rule(primary, profile).bins;
    rules_.common = {
        "", RuleKind::edges, primary.left_closed, static_cast<std::uint32_t>(bins.size()), {}};
    for (const engine::Bin& bin : std::span(bins).subspan(1))
      rules_.common.edges.push_back(bin.lower);
  }

  [[nodiscard]] std::uint64_t slice_bytes(const engine::Profile& profile) const {
    return rules_.most_bins(profile) * kBytesInBin +
           engine::replicate_bytes(plan_, rules_.reported.size(), rules_.common.requested);
  }

  void resample_batch(std::size_t first, std::span<const engine::Profile> profiles) {
    work_.monitor.phase("sort and bin");
    if (first > 0) work_.monitor.slices_done(1 - ratio(effort_left_, whole_effort_));
    work_.budget.require(slice_bytes(profiles[0]), work_.budget.slices,
                         "A sweep of so many bins and replicates");
    std::vector<engine::SliceWork> slices(profiles.size());
    runtime::parallel_for(slices.size(), work_.budget.threads, [&](std::size_t at, int) {
      slices[at].index = first + at;
      slices[at].bins = engine::bin_slice(rules_, profiles[at], rows_.clustered);
    });
    engine::resample(rows_, slices, plan_, *resampler_, checkpoint_, work_);
    if (work_.team.rank() == 0) tables_.add(slices);
    if (!plan_.compare.empty()) {
      const auto rows =
          analyses::compare_sides(rows_, slices, plan_, *resampler_, checkpoint_, work_);
      if (work_.team.rank() == 0) tables_.add_comparisons(first, rows);
    }
    for (const engine::SliceWork& slice : slices) {
      pooled_ = pooled_ || (!slice.bins.profile->discrete() && plan_.replicates > 0);
      effort_left_ -= effort_of(slice.index);
    }
  }

  const engine::StoredRows& rows_;
  std::span<const slicing::Slice> slices_;
  engine::RuleSet& rules_;
  const Plan& plan_;
  runtime::Checkpoint& checkpoint_;
  engine::Workspace& work_;
  std::unique_ptr<kernels::Resampler> resampler_;
  SliceTables tables_;
  std::vector<std::uint64_t> slice_rows_;
  std::uint64_t whole_effort_ = 0;
  std::uint64_t effort_left_ = 0;
  bool pooled_ = false;
};

}  // namespace

bool run_slices(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
                const RowSink& sink, runtime::Checkpoint& checkpoint, engine::Workspace& work) {
  return SliceRun(rows, rules, plan, sink, checkpoint, work).run();
}

}  // namespace calsweep::pipeline
