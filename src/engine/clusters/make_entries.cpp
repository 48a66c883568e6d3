#include "engine/clusters/make_entries.hpp"

#include <bit>
#include <utility>

namespace calsweep::engine {
namespace {

/// Calls `visit(place)` for each bit that is set, and clears them.
void take_bits(std::uint64_t& word, std::size_t first_place, const auto& visit) {
  for (std::uint64_t bits = std::exchange(word, 0); bits != 0; bits &= bits - 1)
    visit(first_place + std::countr_zero(bits));
}

constexpr std::uint64_t bit_at(std::size_t place) { return std::uint64_t{1} << place % 64; }

}  // namespace

std::uint32_t ThreadEntryCounter::run(const CountEntries& pass, const kernels::ClusterTable& table,
                                      kernels::Totals /*totals*/) {
  const bool weighted = pass.lists.masses != nullptr;
  if (total_bits_.empty()) {
    weighted ? weighted_.resize(pass.parts) : rows_.resize(pass.parts);
    total_bits_.resize(pass.parts / 64 + 1);
    word_bits_.resize(std::bit_ceil(total_bits_.size() / 64 + 1));
  }
  std::uint32_t size = 0;
  kernels::in_vectors([&] {
    list_rows(pass.cells, table);
    size = weighted                 ? count<false, true>(pass.lists, table.piece)
           : word_bits_.size() == 1 ? count<true, false>(pass.lists, table.piece)
                                    : count<false, false>(pass.lists, table.piece);
  });
  return size;
}

inline void ThreadEntryCounter::list_rows(const CellMap cells, const kernels::ClusterTable table) {
  const std::size_t most = std::size_t{table.size} * table.slices.most_for_atom;
  std::uint32_t* const totals = listed_totals_.room(most);
  std::uint64_t* const masses =
      table.columns.weights != nullptr ? listed_masses_.room(most) : nullptr;
  ends_.resize(table.clusters);
  std::uint32_t* const ends = ends_.data();
  if (table.slices.slices == 1 && table.slices.has_every_atom && masses == nullptr) {
    const CellMap::Slice slice = cells.slices[0];
    for (std::uint32_t row = 0; row < table.size; ++row) {
      totals[row] = cells.total_in(slice, table.columns.keys[row]);
      ends[table.cluster(row)] = row + 1;
    }
    return;
  }
  for (std::uint32_t row = 0, listed = 0; row < table.size; ++row) {
    const kernels::IndexRange own = table.slices_of(row);
    const ForecastKey key = table.columns.keys[row];
    for (std::uint32_t member = own.first; member < own.end(); ++member, ++listed) {
      const std::uint32_t slice = table.slices.members[member];
      totals[listed] = cells.total_of(slice, key);
      if (masses != nullptr) masses[listed] = table.mass_in(slice, row);
    }
    ends[table.cluster(row)] = listed;
  }
}

/// With a small number of totals, the top bits stand for the words of `total_bits_` themselves.
template <bool IsSmall, bool IsWeighted>
std::uint32_t ThreadEntryCounter::count(EntryLists lists, kernels::Piece piece) {
  if (!IsWeighted) lists.masses = nullptr;
  const std::uint32_t* const totals = listed_totals_.data();
  const std::uint64_t* const masses = listed_masses_.data();
  std::uint64_t *const rows = rows_.data(), *const total_bits = total_bits_.data();
  std::uint64_t* const word_bits = word_bits_.data();
  EntrySums* const sums = weighted_.data();
  const int top_shift = std::max(0, std::countr_zero(word_bits_.size()) - 6);
  std::uint64_t top_bits = top_bits_;
  std::uint32_t size = 0, cluster = 0, at = 0;
  const auto take_word = [&](std::size_t word) {
    take_bits(total_bits[word], 64 * word, [&](std::size_t total) {
      lists.set(size++, cluster, total,
                IsWeighted ? std::exchange(sums[total], {})
                           : EntrySums{std::exchange(rows[total], 0), 0, 0});
    });
  };
  const auto take_top = [&](std::size_t top) {
    if (IsSmall) return take_word(top);
    for (std::size_t word = top << top_shift; word < (top + 1) << top_shift; ++word)
      take_bits(word_bits[word], 64 * word, take_word);
  };
  for (const std::uint32_t end : ends_) {
    for (; at < end; ++at) {
      const std::size_t total = totals[at];
      if (IsWeighted) {
        sums[total] += EntrySums::of_row(masses[at]);
      } else {
        ++rows[total];
      }
      total_bits[total / 64] |= bit_at(total);
      if (!IsSmall) word_bits[total / 4096] |= bit_at(total / 64);
      top_bits |= bit_at(IsSmall ? total / 64 : total / 4096 >> top_shift);
    }
    if (piece != kernels::Piece::open) take_bits(top_bits, 0, take_top);
    ++cluster;
  }
  top_bits_ = top_bits;
  return size;
}

}  // namespace calsweep::engine
