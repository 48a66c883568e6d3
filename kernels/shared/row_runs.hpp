// How rows with clusters are stored. Archives mostly come grouped by question, so neighbours of one
// cluster are kept as a run, under one hash:
//
//   a lone row:  hash, key, other members
//   a run:       hash, size; then each row's key and other members; then padding
//
// Both fill whole slots of `RowFormat::words()`. Only resolved rows are stored by cluster, so a run
// is told by a size that has the bit of an unresolved key.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/row.hpp"

namespace calsweep::kernels {

struct RowRun {
  static constexpr std::uint32_t kHashWords = 2, kHeadWords = 3;

  std::uint64_t cluster;
  std::uint32_t size;
  const std::uint32_t* rows;  ///< In the format without the cluster.

  /// What so many rows fill. One alone is a lone row.
  static constexpr std::uint32_t words(RowFormat format, std::uint32_t size) {
    const std::uint32_t slot = format.words();
    return size == 1 ? slot : (kHeadWords + size * (slot - kHashWords) + slot - 1) / slot * slot;
  }
  /// The most that fit in so many words, which are one slot or more.
  static constexpr std::uint32_t rows_in(RowFormat format, std::uint32_t words) {
    return std::max(1U, (words - kHeadWords) / (format.words() - kHashWords));
  }
  /// Returns the place of the first row.
  static std::uint32_t* write_head(std::uint64_t cluster, std::uint32_t size,
                                   std::uint32_t* words) {
    RowFormat{.cluster = true}.write(
        {.key = forecast_key(size, Outcome::unresolved), .cluster = cluster}, words);
    return words + (size == 1 ? kHashWords : kHeadWords);
  }
};

/// Calls `visit(RowRun)`. A lone row comes as a run of one, and rows without clusters as one run.
template <class Visit>
[[gnu::always_inline]] inline void for_each_run(std::span<const std::uint32_t> words,
                                                RowFormat format, const Visit& visit) {
  const std::uint32_t slot = format.words();
  if (!format.cluster)
    return visit(RowRun{0, static_cast<std::uint32_t>(words.size() / slot), words.data()});
  for (const std::uint32_t *at = words.data(), *end = at + words.size(); at < end;) {
    const Row head = RowFormat{.cluster = true}.read(at);
    if (is_resolved(head.key)) {
      visit(RowRun{head.cluster, 1, at + RowRun::kHashWords});
      at += slot;
    } else {
      visit(RowRun{head.cluster, tick_of(head.key), at + RowRun::kHeadWords});
      at += RowRun::words(format, tick_of(head.key));
    }
  }
}

/// Calls `visit(Row)` for each stored row.
template <class Visit>
void for_each_row(std::span<const std::uint32_t> words, RowFormat format, const Visit& visit) {
  const RowFormat rest = format.without_cluster();
  for_each_run(words, format, [&](RowRun run) {
    for (std::size_t at = 0; at < run.size; ++at) {
      Row row = rest.read(run.rows + at * rest.words());
      row.cluster = run.cluster;
      if (!format.question) row.question = run.cluster;
      visit(row);
    }
  });
}

}  // namespace calsweep::kernels
