// One pass over the clusters gives every pair's sums and the terms of its replicates.
#include <algorithm>
#include <bit>
#include <cmath>

#include "analyses/compare/pairs.hpp"
#include "engine/bootstrap/block_builder.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

/// One side's forecasts of one cluster.
struct SideInCluster {
  std::size_t slice;
  std::size_t side;
  std::span<const engine::ClusterEntry> entries;
  std::int64_t count;
  std::array<double, 2> mean_scores;
  double probability;
  std::array<double, 2> swings;  ///< How far an event, rather than none, lowers each mean score.
};

struct SliceSums {
  std::vector<PairSums> pairs;
  std::vector<Int128> cell_residuals;

  void members(auto& visit) { visit(pairs, cell_residuals); }
};

void add_sums(SlicePairs& slice, const SliceSums& more) {
  for (std::size_t at = 0; at < more.pairs.size(); ++at) {
    PairSums& sums = slice.sums[at];
    sums.shared += more.pairs[at].shared;
    for (std::size_t i = 0; i < 2; ++i) {
      sums.differences[i] += more.pairs[at].differences[i];
      sums.implied_variances[i] += more.pairs[at].implied_variances[i];
      sums.counts[i] += more.pairs[at].counts[i];
      sums.size_squares[i] += more.pairs[at].size_squares[i];
    }
  }
  for (std::size_t at = 0; at < more.cell_residuals.size(); ++at) {
    slice.cell_residuals[at] += more.cell_residuals[at];
  }
}

/// Each side of each slice is collapsed as if it were a slice.
class PairPass {
 public:
  PairPass(const engine::StoredRows& rows, std::span<SlicePairs> slices) : slices_(slices) {
    for (const SlicePairs& slice : slices) {
      const engine::SliceWork& own = *slice.slice;
      // As many binary places as let the largest possible cluster's losses fit 63 bits, and one
      // forecast's fit the 51 that the finder can round.
      const int bits =
          57 - static_cast<int>(std::bit_width(own.bins.profile->whole().count() | 2047));
      scales_.push_back(std::ldexp(1, bits));
      finders_.emplace_back(*own.bins.profile, own.layout.cell_ends, scales_.back());
      std::vector<std::uint32_t>& bins = bin_of_cell_.emplace_back();
      for (std::uint32_t bin = 0; bin < slice.bins; ++bin) {
        bins.resize(own.layout.plan.spans[bin].to, bin);
      }
      add_lanes(rows, slice);
      totals_ += slice.totals();
    }
  }

  void run(const engine::StoredRows& rows, engine::BlockStore& blocks, engine::Workspace& work) {
    std::vector<SliceSums> no_sums;
    for (SlicePairs& slice : slices_) {
      slice.sums.resize(slice.pairs());
      slice.cell_residuals.resize(slice.pairs() * 2 * slice.cells());
      no_sums.push_back({slice.sums, slice.cell_residuals});
    }
    std::vector<Gathered> gathered(
        work.budget.threads,
        {engine::BlockBuilder(totals_, work.backend.block_shape(), blocks), no_sums, {}});
    std::vector<const engine::CellFinder*> finders;
    finders.reserve(places_.size());
    for (const auto& place : places_) finders.push_back(&finders_[place.first]);
    engine::for_each_cluster(rows, engine::SliceBatch(lanes_, rows.catalog.atoms), finders, work,
                             work.budget.threads,
                             [&](std::uint64_t hash, std::span<const engine::ClusterEntry> entries,
                                 int worker) { add_cluster(hash, entries, gathered[worker]); });

    std::vector<std::int64_t> sample(totals_);
    for (Gathered& own : gathered) {
      std::ranges::transform(own.builder.finish(), sample, sample.begin(), std::plus());
      for (const auto& of_rank : work.team.gather_values(own.sums)) {
        for (std::size_t at = 0; at < slices_.size(); ++at) add_sums(slices_[at], of_rank[at]);
      }
    }
    work.team.sum_counters(sample);
    for (SlicePairs& slice : slices_) {
      const std::int64_t* first = sample.data() + slice.first_total;
      slice.sample_totals.assign(first, first + slice.totals());
    }
  }

 private:
  struct alignas(64) Gathered {
    engine::BlockBuilder builder;
    std::vector<SliceSums> sums;
    std::vector<SideInCluster> sides;
  };

  void add_lanes(const engine::StoredRows& rows, const SlicePairs& slice) {
    for (std::size_t side = 0; side < slice.sides.size() && slice.pairs() > 0; ++side) {
      places_.emplace_back(&slice - slices_.data(), side);
      slicing::Slice& lane = lanes_.emplace_back();
      for (const slicing::AtomId atom : rows.catalog.slices[slice.slice->index].atoms) {
        if (rows.catalog.side_of_atom[atom] == slice.sides[side]) lane.atoms.push_back(atom);
      }
    }
  }

  void add_cluster(std::uint64_t hash, std::span<const engine::ClusterEntry> all,
                   Gathered& own) const {
    own.sides.clear();
    bool started = false;
    engine::for_each_slice(all, [&](std::span<const engine::ClusterEntry> entries) {
      const auto [slice, side] = places_[entries[0].slice()];
      engine::ClusterEntry sum = {};
      for (const engine::ClusterEntry& entry : entries) sum += entry;
      const double p = std::clamp(mean_of_ticks(sum.ticks, sum.count()), 1e-9, 1 - 1e-9);
      const SideInCluster second = {slice,
                                    side,
                                    entries,
                                    sum.count(),
                                    {ratio(sum.brier, sum.count(), scales_[slice]),
                                     ratio(sum.log_loss, sum.count(), scales_[slice])},
                                    p,
                                    {2 * p - 1, portable_log(p / (1 - p))}};
      if (!own.sides.empty() && own.sides[0].slice != slice) own.sides.clear();
      if (!own.sides.empty() && !std::exchange(started, true)) own.builder.start_cluster(hash);
      for (const SideInCluster& first : own.sides) add_pair(first, second, own);
      own.sides.push_back(second);
    });
  }

  void add_pair(const SideInCluster& first, const SideInCluster& second, Gathered& own) const {
    const SlicePairs& slice = slices_[first.slice];
    const std::size_t pair = slice.pair_of(first.side, second.side);
    const auto origin =
        static_cast<std::uint32_t>(slice.first_total + pair * slice.totals_in_pair());
    PairSums& sums = own.sums[first.slice].pairs[pair];
    ++sums.shared;
    own.builder.add(origin + kSharedTotal, 1);
    const double p = (first.probability + second.probability) / 2;
    const double rho = slice.slice->support.correlation;
    const double rate_variance = p * (1 - p) * (rho + ratio(1 - rho, first.count + second.count));
    for (std::uint32_t score = 0; score < 2; ++score) {
      const double swing = first.swings[score] - second.swings[score];
      sums.implied_variances[score] +=
          std::llrint(rate_variance * swing * swing * kExactDifferenceScale);
      const double difference = first.mean_scores[score] - second.mean_scores[score];
      sums.differences[score] += std::llrint(difference * kExactDifferenceScale);
      own.builder.add(origin + kBrierTotal + score, std::llrint(difference * kDifferenceScale));
    }
    const std::vector<std::uint32_t>& bins = bin_of_cell_[first.slice];
    for (std::uint32_t side = 0; side < 2; ++side) {
      const SideInCluster& one = side == 0 ? first : second;
      sums.counts[side] += one.count;
      sums.size_squares[side] += Int128{one.count} * one.count;
      own.builder.add(origin + slice.side_total(side), one.count);
      Int128* cells = &own.sums[first.slice].cell_residuals[(2 * pair + side) * slice.cells()];
      std::int64_t in_bin = 0;
      for (std::size_t at = 0; at < one.entries.size(); ++at) {
        const engine::ClusterEntry& entry = one.entries[at];
        const std::int64_t residual = std::int64_t{entry.yes} * kTicksInOne - entry.ticks;
        cells[entry.cell] += residual;
        in_bin += residual;
        const std::uint32_t bin = bins[entry.cell];
        if (at + 1 < one.entries.size() && bins[one.entries[at + 1].cell] == bin) continue;
        own.builder.add(origin + slice.side_total(side) + 1 + bin,
                        std::llrint(mean_of_ticks(std::exchange(in_bin, 0), 1) * kResidualScale));
      }
    }
  }

  std::span<SlicePairs> slices_;
  std::uint32_t totals_ = 0;
  std::vector<double> scales_;
  std::vector<engine::CellFinder> finders_;
  std::vector<std::vector<std::uint32_t>> bin_of_cell_;
  std::vector<slicing::Slice> lanes_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;  ///< Each lane's slice and side.
};

}  // namespace

void pass_over_pairs(const engine::StoredRows& rows, std::span<SlicePairs> slices,
                     engine::BlockStore& blocks, engine::Workspace& work) {
  PairPass(rows, slices).run(rows, blocks, work);
}

}  // namespace calsweep::analyses
