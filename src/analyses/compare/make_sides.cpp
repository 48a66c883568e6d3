#include "analyses/compare/make_sides.hpp"

#include <algorithm>
#include <utility>

namespace calsweep::analyses {
namespace {

constexpr std::size_t kFewRows = 128;

/// Puts each row at its rank, with no branch that could be guessed wrong. That fails, and changes
/// nothing, if two rows share a place.
bool sort_distinct_places(std::span<ListedRow> rows) {
  std::int64_t places[kFewRows];
  ListedRow sorted[kFewRows];
  const std::size_t size = rows.size(), padded = (size + 3) / 4 * 4;
  for (std::size_t at = 0; at < padded; ++at)
    places[at] = at < size ? static_cast<std::int64_t>(rows[at].place) : INT64_MAX;
  std::size_t ranks = 0;
  for (std::size_t at = 0; at < size; ++at) {
    std::size_t rank = 0;
    for (std::size_t other = 0; other < padded; ++other) rank += places[other] < places[at] ? 1 : 0;
    sorted[rank] = rows[at];
    ranks += rank;
  }
  if (ranks != size * (size - 1) / 2) return false;
  std::copy_n(sorted, size, rows.begin());
  return true;
}

}  // namespace

void MakeSides::sort_each_question(const std::uint32_t* question_of, std::span<ListedRow> listed) {
  kernels::in_vectors([&] {
    for (std::size_t first = 0, end = 1; first < listed.size(); first = end++) {
      const std::uint32_t question = question_of[listed[first].row];
      while (end < listed.size() && question_of[listed[end].row] == question) ++end;
      const std::span<ListedRow> rows = listed.subspan(first, end - first);
      if (rows.size() <= kFewRows && sort_distinct_places(rows)) continue;
      std::ranges::sort(rows, {},
                        [](const ListedRow& row) { return std::pair(row.place, row.key); });
    }
  });
}

}  // namespace calsweep::analyses
