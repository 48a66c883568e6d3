// Counts the distinct clusters in every span, and sums their squared sizes there. A cluster's size
// in a span is the difference of two running sums over its entries, so all spans cost the same.
// Clusters with one row in a slice are left to CountOnlyRows.
#pragma once

#include <vector>

#include "engine/clusters/entry_table.hpp"

namespace calsweep::engine {

struct SpanEnds {
  std::uint32_t first_total, end_total;
  std::uint32_t first_range, end_range;
  std::uint32_t mass_shift;  ///< It moves the highest bit of the span's mass to bit 63.

  /// A mass, or four, as a share of 2^(64 - mass_shift). It becomes the digits of a double from 1
  /// to 2, which is faster than a conversion.
  template <class Masses>
  CALSWEEP_HOST_DEVICE auto share(const Masses& masses) const {
    return kernels::real_of((masses << mass_shift >> 12) | kernels::bits_of(1.0)) - 1;
  }
};

struct SpanSizes {
  std::uint64_t clusters, row_squares;
  kernels::Exact<double> share_squares;  ///< With weights.
};

struct SumSpanSizes {
  using Table = EntryTable;

  /// The ends of its spans cut a slice's cells into ranges.
  struct Slice {
    kernels::IndexRange spans;
    std::uint32_t ranges;
  };

  const Slice* slices;
  std::uint32_t slice_count, most_spans, most_ranges;
  const SpanEnds* spans;
  const std::uint32_t* range_of_cell;
  kernels::TotalsList<SpanSizes> of_spans;

  [[nodiscard]] kernels::Footprint footprint() const {
    return {(std::uint64_t{most_ranges} + 1) * 256 + (1 << 19), 4, 32};
  }

  template <class Device>
  class On;
};

/// On the CPU a lane is a cluster. A tile holds the running sums of some of a slice's clusters at
/// the end of every range.
template <>
class SumSpanSizes::On<kernels::OneThread> {
 public:
  explicit On(kernels::OneThread& /*device*/) {}
  void run(const SumSpanSizes& step, const EntryTable& table, kernels::Totals totals);

 private:
  std::vector<std::uint32_t> slice_ends_, groups_;
  runtime::HostArray<std::int16_t> small_tile_;
  runtime::HostArray<std::uint32_t> large_tile_;
  runtime::HostArray<std::uint64_t> mass_tile_;
};

struct EntrySize {
  kernels::Entries entries;
  bool as_mass;
  CALSWEEP_HOST_DEVICE std::uint64_t operator()(std::uint32_t at) const {
    return as_mass ? entries.mass(at) : entries.rows[at];
  }
};

/// A thread for each group. One of a single row gets no slice, and is sorted last.
struct ListGroupsBySlice {
  EntryTable table;
  std::uint32_t no_slice;
  std::uint64_t *slices, *groups;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t group) const {
    const kernels::IndexRange own = table.groups[group];
    slices[group] = table.is_only_row(own.first) ? no_slice : table.slice(own.first);
    groups[group] = std::uint64_t{own.first} << 32 | own.size;
  }
};

/// On a grid a lane is a span. It finds its ends in each group of a stretch, by bisection, so a
/// warp's lanes take the same steps and each keeps its sums in registers.
struct SumSpansOfStretch {
  SumSpanSizes step;
  EntryTable table;
  const std::uint64_t *slices, *groups, *rows_before, *mass_before;
  std::uint32_t stretch;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread, kernels::Totals totals) const {
    const std::uint32_t number = thread % step.most_spans;
    std::uint32_t at = thread / step.most_spans * stretch;
    const std::uint32_t end = at + stretch < table.groups.count ? at + stretch : table.groups.count;
    while (at < end && slices[at] < step.slice_count) {
      const std::uint64_t slice = slices[at];
      const kernels::IndexRange spans = step.slices[slice].spans;
      // A lane with no span in this slice keeps in step with the others.
      const std::uint32_t span = spans.first + (number < spans.size ? number : 0);
      const SpanEnds ends = step.spans[span];
      SpanSizes sums = {};
      for (; at < end && slices[at] == slice; ++at) add_group(groups[at], ends, sums);
      if (number >= spans.size) continue;
      SpanSizes& own = totals[step.of_spans][span];
      totals.add(own.clusters, sums.clusters);
      totals.add(own.row_squares, sums.row_squares);
      if (mass_before != nullptr) totals.add(own.share_squares, sums.share_squares);
    }
  }

  CALSWEEP_HOST_DEVICE void add_group(std::uint64_t group, SpanEnds ends, SpanSizes& sums) const {
    auto from = static_cast<std::uint32_t>(group >> 32), to = from;
    for (auto size = static_cast<std::uint32_t>(group); size > 1; size -= size / 2) {
      from += table.total(from + size / 2 - 1) < ends.first_total ? size / 2 : 0;
      to += table.total(to + size / 2 - 1) < ends.end_total ? size / 2 : 0;
    }
    from += table.total(from) < ends.first_total ? 1 : 0;
    to += table.total(to) < ends.end_total ? 1 : 0;
    sums.clusters += to > from ? 1 : 0;
    sums.row_squares += kernels::square(rows_before[to] - rows_before[from]);
    if (mass_before == nullptr) return;
    sums.share_squares +=
        kernels::exact(kernels::square(ends.share(mass_before[to] - mass_before[from])));
  }
};

template <class Device>
class SumSpanSizes::On {
 public:
  explicit On(Device& device) : device_(device) {}

  void run(const SumSpanSizes& step, const EntryTable& table, kernels::Totals totals) {
    const std::uint32_t count = table.groups.count;
    if (count == 0) return;
    kernels::ArrayOn<Device, std::uint64_t> slice_array, group_array, rows, masses;
    std::uint64_t* slices = device_.room(slice_array, count);
    std::uint64_t* groups = device_.room(group_array, count);
    device_.for_each(count, ListGroupsBySlice{table, step.slice_count, slices, groups});
    device_.sort_pairs(slices, groups, count, static_cast<int>(std::bit_width(step.slice_count)));
    const auto sizes_before = [&](bool as_mass, auto& array) {
      return kernels::counts_before(device_, table.size, EntrySize{table, as_mass}, array);
    };
    // A stretch is worth its additions to the totals, and long enough for the grid to be numbered.
    const auto stretch = static_cast<std::uint32_t>(
        std::max<std::uint64_t>(512, (std::uint64_t{count} * step.most_spans >> 30) + 1));
    add_for_each(
        device_, std::size_t{(count - 1) / stretch + 1} * step.most_spans, 1,
        SumSpansOfStretch{step, table, slices, groups, sizes_before(false, rows),
                          table.masses != nullptr ? sizes_before(true, masses) : nullptr, stretch},
        totals);
  }

 private:
  Device& device_;
};

}  // namespace calsweep::engine
