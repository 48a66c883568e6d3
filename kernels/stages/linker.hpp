// From a shard's rows to a pass over each cluster's: list each row in its slices, and link the
// lists.
#pragma once

#include <bit>

#include "kernels/backend.hpp"
#include "kernels/shared/row_loader.hpp"

namespace calsweep::kernels {

/// A cluster in a slice, and 1 more than the place of its last row so far.
struct ListEnd {
  std::uint64_t mark, last;
};

/// A thread for each row.
struct LinkRows {
  LoadedRows rows;
  SliceMap slices;
  std::uint32_t slot_mask;
  ListEnd* ends;  ///< A hash table. Null if each row is a cluster of its own.
  LinkedRow* listed;
  std::uint8_t* is_followed;
  std::uint64_t* count;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    const IndexRange own = slices.of(row.atom);
    if (own.size == 0) return;
    std::uint64_t place = fetch_add(*count, own.size);
    for (std::uint32_t member = own.first; member < own.end(); ++member, ++place) {
      const std::uint32_t slice = slices.members[member];
      const auto earlier = static_cast<std::uint32_t>(
          ends != nullptr ? exchange(end_of(row, slice).last, place + 1) : 0);
      listed[place] = {row, slices.mass_in(slice, row), slice, earlier};
      if (earlier > 0) is_followed[earlier - 1] = 1;
    }
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE ListEnd& end_of(const Row& row, std::uint32_t slice) const {
    const std::uint64_t mark = (row.cluster + slice * 0x9E37'79B9'7F4A'7C15) | 1;
    std::uint32_t slot = mark >> 1 & slot_mask;
    for (std::uint64_t held = 0; (held = claim(ends[slot].mark, mark)) != mark && held != 0;)
      slot = (slot + 1) & slot_mask;
    return ends[slot];
  }
};

template <class Device>
class Linker {
 public:
  Linker(Device& device, RowLoader<Device>& loader) : device_(device), loader_(loader) {}

  /// Clusters must be whole, so it joins a shard's pieces.
  void count(const RowPass& pass, const Shard& shard, const SliceMap& slices, bool clustered,
             std::uint64_t* counters) {
    LinkRows links = {};
    if (clustered) links = start(shard.rows, slices, true);
    loader_.for_each_piece(shard, [&](LoadedRows rows) {
      if (!clustered) links = start(rows.size, slices, false);
      links.rows = rows;
      device_.for_each(rows.size, links);
      if (!clustered) visit(pass, links, counters);
    });
    if (clustered) visit(pass, links, counters);
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  // The hash table has at most two and a half slots for a key.
  static_assert(sizeof(LinkedRow) + 3 * sizeof(ListEnd) + 8 * ClusterRows::kScratchWords <=
                ClusterRows::kBytesInKey);

  LinkRows start(std::size_t rows, const SliceMap& slices, bool clustered) {
    const std::size_t keys = rows * slices.most_for_atom;
    expect(keys < std::size_t{1} << 30, "a shard's listed rows can be numbered in 30 bits");
    const auto slots = static_cast<std::uint32_t>(std::bit_ceil(keys + keys / 4 + 1));
    return {{},
            slices,
            slots - 1,
            clustered ? device_.zero(ends_, slots) : nullptr,
            device_.room(listed_, keys),
            device_.zero(is_followed_, keys),
            device_.zero(count_, 1)};
  }

  void visit(const RowPass& pass, const LinkRows& links, std::uint64_t* counters) {
    const std::size_t size = device_.read(links.count);
    std::uint64_t* scratch = nullptr;
    if (std::holds_alternative<SearchPass>(pass))
      scratch = device_.zero(scratch_, 1 + size * ClusterRows::kScratchWords);
    std::visit(
        [&]<class Pass>(const Pass& own) {
          device_.for_each(
              size, VisitRows<Pass>{links.listed, links.is_followed, scratch, own, counters});
        },
        pass);
  }

  Device& device_;
  RowLoader<Device>& loader_;
  Array<ListEnd> ends_;
  Array<LinkedRow> listed_;
  Array<std::uint8_t> is_followed_;
  Array<std::uint64_t> count_, scratch_;
};

}  // namespace calsweep::kernels
