#include "engine/support/span_sizes.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

namespace calsweep::engine {
namespace {

/// Lanes come in whole vectors, and a tile should stay in the L2 cache.
constexpr std::size_t kLaneStep = 16, kMostLanes = 128, kTileBytes = 1 << 17;
/// The squares of a tile's sizes then add up in 31 bits.
constexpr std::uint64_t kSmallCluster = 4095;

/// Some clusters of one slice.
struct SliceClusters {
  const SumSpanSizes& step;
  const EntryTable& table;
  SumSpanSizes::Slice slice;
  std::span<const std::uint32_t> groups;

  /// Calls `visit(span, before, after, lanes)` for each tile and span, with the running sums of
  /// `size_of(entry)` at the span's two ends.
  template <class Size>
  void for_each_span(runtime::HostArray<Size>& room, const auto& size_of, const auto& visit) const {
    const std::size_t rows = slice.ranges + 1;
    const std::size_t most = std::clamp(kTileBytes / sizeof(Size) / rows / kLaneStep * kLaneStep,
                                        2 * kLaneStep, kMostLanes);
    for (std::size_t first = 0; first < groups.size(); first += most) {
      const std::size_t used = std::min(most, groups.size() - first);
      const std::size_t lanes = (used + kLaneStep - 1) / kLaneStep * kLaneStep;
      Size* const tile = room.zeros(rows * lanes).data();
      for (std::size_t lane = 0; lane < used; ++lane) {
        const kernels::IndexRange own = table.groups[groups[first + lane]];
        for (std::uint32_t at = own.first; at < own.end(); ++at)
          tile[(step.range_of_cell[table.total(at) / 2] + 1) * lanes + lane] += size_of(at);
      }
      for (Size* row = tile + lanes; row < tile + rows * lanes; row += lanes) {
        const Size* const above = row - lanes;
        CALSWEEP_LANES
        for (std::size_t lane = 0; lane < lanes; ++lane) row[lane] += above[lane];
      }
      for (std::uint32_t span = slice.spans.first; span < slice.spans.end(); ++span) {
        const SpanEnds& ends = step.spans[span];
        visit(span, tile + ends.first_range * lanes, tile + ends.end_range * lanes,
              lanes / kLaneStep * kLaneStep);
      }
    }
  }

  template <class Square, class Size>
  void add_rows(runtime::HostArray<Size>& room, SpanSizes* totals) const {
    for_each_span(
        room, [&](std::uint32_t at) { return static_cast<Size>(table.rows[at]); },
        [&](std::uint32_t span, const Size* before, const Size* after, std::size_t lanes) {
          std::make_unsigned_t<Size> clusters = 0;
          Square squares = 0;
          for (std::size_t lane = 0; lane < lanes; ++lane) {
            const auto size = static_cast<Size>(after[lane] - before[lane]);
            clusters += size != 0 ? 1 : 0;
            squares += Square{size} * size;
          }
          totals[span].clusters += clusters;
          totals[span].row_squares += squares;
        });
  }

  void add_masses(runtime::HostArray<std::uint64_t>& room, SpanSizes* totals) const {
    const auto four_from = [](const std::uint64_t* first) {
      return kernels::Counts::of(first[0], first[1], first[2], first[3]);
    };
    for_each_span(
        room, [&](std::uint32_t at) { return table.mass(at); },
        [&](std::uint32_t span, const auto* before, const auto* after, std::size_t lanes) {
          const SpanEnds ends = step.spans[span];
          kernels::Exact<kernels::Quad> squares = {};
          for (std::size_t lane = 0; lane < lanes; lane += 4) {
            squares += kernels::exact(
                kernels::square(ends.share(four_from(after + lane) - four_from(before + lane))));
          }
          for (std::size_t lane = 0; lane < 4; ++lane)
            totals[span].share_squares += squares.lane(lane);
        });
  }
};

}  // namespace

void SumSpanSizes::On<kernels::OneThread>::run(const SumSpanSizes& step, const EntryTable& table,
                                               kernels::Totals totals) {
  // A counting sort by slice, and inside it by whether the group is large.
  const auto for_each_group = [&](const auto& visit) {
    for (const std::uint32_t group : std::span(table.busy_groups, table.busy_count)) {
      const kernels::IndexRange own = table.groups[group];
      if (table.is_only_row(own.first)) continue;
      const std::uint64_t rows =
          std::accumulate(table.rows + own.first, table.rows + own.end(), std::uint64_t{0});
      visit(group, slice_ends_[2 * table.slice(own.first) + (rows > kSmallCluster ? 1 : 0)]);
    }
  };
  kernels::in_vectors([&] {
    slice_ends_.assign(2 * std::size_t{step.slice_count}, 0);
    groups_.resize(table.groups.count);
    for_each_group([](std::uint32_t, std::uint32_t& size) { ++size; });
    std::exclusive_scan(slice_ends_.begin(), slice_ends_.end(), slice_ends_.begin(), 0U);
    for_each_group([&](std::uint32_t group, std::uint32_t& end) { groups_[end++] = group; });
    SpanSizes* sums = totals[step.of_spans];
    const EntryTable own_table = table;
    for (std::uint32_t list = 0, first = 0; list < slice_ends_.size();
         first = slice_ends_[list++]) {
      const SliceClusters clusters = {step,
                                      own_table,
                                      step.slices[list / 2],
                                      {groups_.data() + first, slice_ends_[list] - first}};
      if (list % 2 == 0) {
        clusters.add_rows<std::int32_t>(small_tile_, sums);
      } else {
        clusters.add_rows<std::uint64_t>(large_tile_, sums);
      }
      if (table.masses != nullptr) clusters.add_masses(mass_tile_, sums);
    }
  });
}

}  // namespace calsweep::engine
