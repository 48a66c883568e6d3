#include "pipeline/batches.hpp"

#include <algorithm>
#include <utility>

#include "analyses/compare/compared_slice.hpp"
#include "analyses/compare/make_sides.hpp"
#include "analyses/edge/edge_sums.hpp"
#include "analyses/recalibration/coarse_cells.hpp"
#include "analyses/recalibration/recalibrate.hpp"
#include "analyses/time/time_cells.hpp"
#include "analyses/timeline/span_sums.hpp"
#include "analyses/verdict/residuals_over_time.hpp"
#include "core/ratios.hpp"
#include "engine/bootstrap/layout.hpp"

namespace calsweep::pipeline {
namespace {

using engine::Profile;

/// A bin's row, its text and its counters, all in memory at once.
constexpr std::uint64_t kBytesInBin = 1024;
/// In a tile: a total's share of the prefixes, and by cluster its sums too; a primary bin's sums
/// and series; and any bin's plan and moments.
constexpr std::uint64_t kBytesInDrawnTotal = 512, kBytesInTotal = 1792;
constexpr std::uint64_t kBytesInPrimaryBin = 8192, kBytesInSweptBin = 256;
/// Among threads or ranks, each has a second copy of the totals.
constexpr std::uint64_t kBytesInSharedTotal = kBytesInTotal + 1280;
/// In the estimate of progress, a slice costs as much as so many rows.
constexpr std::uint64_t kRowsInSlice = 50'000;

std::uint64_t most_totals(const engine::RuleSet& rules, const engine::CutList& cuts,
                          std::uint64_t segments,
                          std::uint64_t strata = engine::kMostDiscreteTicks) {
  const std::uint64_t edges = std::min<std::uint64_t>(rules.most_bins(segments), cuts.most_edges());
  return 2 * std::min(segments, edges + strata) + rules.reported.size();
}

/// The cells that a slice would have by cluster if it had no bins.
std::uint64_t strata_of(const Profile& profile) {
  if (profile.discrete()) return profile.size();
  std::uint64_t strata = 0;
  Tick last = kTicksInOne + 1;
  for (const kernels::Segment& segment : profile.segments()) {
    const Tick start = engine::stratum_start(segment.first, engine::kClusterStrataBits);
    strata += std::exchange(last, start) != start ? 1 : 0;
  }
  return strata;
}

/// The totals by cell of time: the verdict's, those of the baseline and its edge, and one for each
/// pair.
std::uint64_t bytes_over_time(const engine::StoredRows& rows, std::size_t slice, const Plan& plan) {
  using analyses::TimeCells;
  using Figures = kernels::Exact<kernels::Quad>;
  const std::uint64_t sides = plan.compare.empty() ? 0 : analyses::sides_of(rows, slice).size();
  const std::uint64_t pairs = sides * (sides - 1) / 2;
  return TimeCells::bytes_in_part<analyses::ResidualsInCell>() +
         (plan.baseline.empty()
              ? 0
              : (2 + analyses::SumEdges::kPartsInSlice) * TimeCells::bytes_in_part<Figures>()) +
         pairs * TimeCells::bytes_in_part<Figures>(TimeCells::bits_to_join(pairs));
}

/// What a slice's analyses add to the totals of its rounds.
std::uint64_t analyses_bytes(const engine::StoredRows& rows, std::size_t slice,
                             const engine::RuleSet& rules, const Plan& plan, std::uint64_t segments,
                             const std::function<std::uint64_t()>& coarse_cells) {
  std::uint64_t bytes =
      rows.time_sample.empty() || plan.shocks == "none" ? 0 : bytes_over_time(rows, slice, plan);
  if (!rows.time_sample.empty() && !rows.catalog.slices[slice].all_periods)
    bytes += analyses::kMostSpans * sizeof(analyses::GapAndOverconfidence<analyses::GapTotals>);
  if (!plan.baseline.empty())
    bytes += analyses::SumEdges::kPartsInSlice * sizeof(analyses::GapTotals);
  if (!plan.compare.empty()) {
    bytes +=
        analyses::comparison_bytes(analyses::sides_of(rows, slice).size(),
                                   std::min<std::uint64_t>(segments, rules.most_bins(segments)),
                                   std::min(rules.reported[0].most_bins(segments), segments));
  }
  if (plan.recalibrate && !rows.catalog.slices[slice].all_periods)
    bytes += analyses::trial_bytes(coarse_cells(), analyses::held_out_ece_rule(plan),
                                   !plan.baseline.empty());
  return bytes;
}

/// Slices are sorted in large batches, which are then resampled in smaller ones.
class Batches {
 public:
  Batches(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
          engine::Workspace& work, const BatchTask& task)
      : rows_(rows),
        slices_(rows.catalog.slices),
        rules_(rules),
        plan_(plan),
        work_(work),
        task_(task) {
    for (const slicing::Slice& slice : slices_) {
      slice_rows_.push_back(rows_.ledger_of(slice).forecasts);
      whole_effort_ += slice_rows_.back() + kRowsInSlice;
    }
    // Only the CPU's waves, and those that ranks exchange, are in host memory.
    const std::uint64_t waves =
        (work.sizes.whole_axis ? 0 : work.budget.threads) + work.team.size() - 1;
    most_totals_ =
        std::min(work.sizes.batch_totals, work.budget.wave / (kBytesInSharedTotal * waves + 1));
    most_totals_ =
        std::max<std::uint64_t>(std::ranges::min(work.team.gather_values(most_totals_)), 1);
    // Each worker has a round's totals, and half of the room is left for the rows.
    most_in_rounds_ = std::ranges::min(
        work.team.gather_values(work.budget.wave / (2 * (work.sizes.workers + 1)) + 1));
  }

  void run() {
    // Edges that the rows decide come from the first slice, and the others are cut at them too.
    const Rule& primary = rules_.reported[0];
    const bool edges_known = primary.has_fixed_edges();
    if (!edges_known) sort(0, 1, engine::CutList(rules_.all()));
    if (!edges_known && slices_.size() == 1) return;
    const engine::CutList cuts(rules_.all());
    // Fresh memory is slow. On shelves, many small batches read no more rows than one large one.
    constexpr std::uint64_t kReusedBytes = 128 << 20;
    const bool reads_own_rows = rows_.has_shelves && !work_.sizes.whole_axis;
    const std::uint64_t profile_room = std::ranges::min(work_.team.gather_values(
        std::min(work_.budget.slices / 2, reads_own_rows ? kReusedBytes : UINT64_MAX)));
    const auto memory_share = [&](std::size_t slice) {
      const std::uint64_t segments =
          std::min({slice_rows_[slice], cuts.most_segments(), rows_.most_ticks});
      const std::uint64_t own_ticks = cuts.follows_reach() ? 2 * cuts.most_edges() : 0;
      return ratio(
          segments * Profile::bytes_in_segment(rows_.weighted()) + own_ticks * sizeof(Tick),
          profile_room);
    };
    for (std::size_t first = edges_known ? 0 : 1, size = 0; first < slices_.size(); first += size) {
      size = fitting(first, slices_.size(), memory_share);
      sort(first, size, cuts);
    }
  }

 private:
  /// The size of the longest run from `first`, of at least one, whose costs are at most 1 together.
  /// A period's slices share their clusters, so it gives up a little to keep them together.
  template <class Cost>
  [[nodiscard]] std::size_t fitting(std::size_t first, std::size_t end, const Cost& cost) const {
    std::size_t size = 1;
    for (double sum = cost(first); first + size < end && size < kernels::kMaxBatchSlices; ++size) {
      if ((sum += cost(first + size)) > 1) break;
    }
    for (std::size_t last = first + size; last > first + size / 2; --last) {
      if (last == end || slices_[last].period != slices_[last - 1].period) return last - first;
    }
    return size;
  }

  void sort(std::size_t first, std::size_t size, const engine::CutList& cuts) {
    work_.reporter.phase("sort and bin");
    const std::vector<Profile> profiles = engine::build_profiles(
        engine::Batch(rows_, slices_.subspan(first, size), work_), cuts, work_);
    if (first == 0) fix_common_edges(profiles[0]);
    const auto cost = [&](std::size_t slice) {
      const Profile& profile = profiles[slice - first];
      const std::uint64_t in_rounds =
          analyses_bytes(rows_, slice, rules_, plan_, profile.size(),
                         [&] { return analyses::coarse_cells(profile).size(); });
      return std::max(
          {ratio(most_totals(rules_, cuts, profile.size(), strata_of(profile)), most_totals_),
           ratio(slice_bytes(profile), work_.budget.slices / 2),
           ratio(in_rounds, most_in_rounds_)});
    };
    for (std::size_t slice = first, count = 0; slice < first + size; slice += count) {
      count = fitting(slice, first + size, cost);
      work_.reporter.phase("sort and bin");
      if (slice > 0) work_.reporter.slices_done(ratio(effort_done_, whole_effort_));
      work_.budget.require_slices(slice_bytes(profiles[slice - first]),
                                  "A sweep of so many bins and replicates");
      task_(slice, std::span(profiles).subspan(slice - first, count));
      for (std::size_t at = slice; at < slice + count; ++at)
        effort_done_ += slice_rows_[at] + kRowsInSlice;
    }
  }

  void fix_common_edges(const Profile& profile) {
    const Rule& primary = rules_.reported[0];
    const std::vector<engine::Bin> bins = engine::apply_rule(primary, profile).bins;
    rules_.common = {
        "", RuleKind::edges, primary.left_closed, static_cast<std::uint32_t>(bins.size()), {}};
    for (const engine::Bin& bin : std::span(bins).subspan(1))
      rules_.common.edges.push_back(bin.lower);
  }

  [[nodiscard]] std::uint64_t slice_bytes(const Profile& profile) const {
    return rules_.most_bins(profile.size()) * kBytesInBin +
           engine::replicate_bytes(plan_, rules_.reported.size(), rules_.common.requested);
  }

  const engine::StoredRows& rows_;
  std::span<const slicing::Slice> slices_;
  engine::RuleSet& rules_;
  const Plan& plan_;
  engine::Workspace& work_;
  const BatchTask& task_;
  std::vector<std::uint64_t> slice_rows_;
  std::uint64_t most_totals_ = 0, most_in_rounds_ = 0;
  std::uint64_t whole_effort_ = 0;
  std::uint64_t effort_done_ = 0;
};

}  // namespace

runtime::Demands demands_of(const engine::StoredRows& rows, engine::RuleSet rules, const Plan& plan,
                            runtime::Team& team) {
  // The whole archive is the largest slice.
  rules.common = rules.reported[0];
  const engine::CutList cuts(rules.all());
  const std::uint64_t segments = std::min(
      {rows.ledger_of(rows.catalog.slices[0]).forecasts, cuts.most_segments(), rows.most_ticks});
  const std::uint64_t bins = rules.most_bins(segments);
  const std::uint64_t primary = rules.common.most_bins(segments);
  runtime::Demands demands;
  demands.stored = std::ranges::max(team.gather_values(rows.bytes()));
  demands.catalog = std::ranges::max(team.gather_values(rows.catalog.bytes));
  demands.thread_catalog = std::ranges::max(team.gather_values(rows.catalog.thread_bytes));
  demands.slices =
      bins * kBytesInBin + engine::replicate_bytes(plan, rules.reported.size(), primary);
  if (plan.replicates > 0) {
    const std::uint64_t in_total = !rows.clustered   ? kBytesInDrawnTotal
                                   : team.size() > 1 ? kBytesInSharedTotal
                                                     : kBytesInTotal;
    const std::uint64_t in_tile = most_totals(rules, cuts, segments) * in_total +
                                  std::min(primary, segments) * kBytesInPrimaryBin;
    demands.wave = in_tile * team.size() + bins * kBytesInSweptBin;
  }
  if (plan.compare.empty()) return demands;
  // No slice has more coarse cells, and no entry takes more in the other steps of a round.
  constexpr std::uint64_t kMostCoarseCells = 110'000, kOtherBytesInKey = 128;
  const std::uint64_t totals =
      bins * kBytesInBin + analyses_bytes(rows, 0, rules, plan, segments, [&] {
        return rows.most_ticks <= engine::kMostDiscreteTicks ? segments : kMostCoarseCells;
      });
  const std::uint64_t for_row =
      rows.most_slices_of_atom * (analyses::MakeSides::kBytesInListing + kOtherBytesInKey);
  demands.wave = std::max(demands.wave, engine::Round::least_bytes(rows, totals, for_row));
  return demands;
}

void for_each_batch(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
                    engine::Workspace& work, const BatchTask& task) {
  Batches(rows, rules, plan, work, task).run();
}

}  // namespace calsweep::pipeline
