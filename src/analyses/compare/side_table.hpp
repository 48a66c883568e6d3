// From the cluster table to what each side said about each question, and which of that is matched:
// within a question, the forecasts of each day that both sides have, or else all of them.
#pragma once

#include <algorithm>

#include "analyses/paired/paired_sums.hpp"
#include "engine/clusters/cell_map.hpp"
#include "kernels/clusters/task.hpp"

namespace calsweep::analyses {

/// Where a slice's pairs are among the batch's. Its sides are numbered from 0.
struct PairSlice {
  std::uint32_t sides, cells, bins;  ///< The bins are the primary rule's that are not empty.
  std::uint32_t first_cell, first_pair;
  std::uint64_t first_residual;
  std::uint32_t first_bin;
  double weight_of_mass;  ///< Its rows' weights add up to at most their number.
  PairedUnits units;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t pairs() const { return sides * (sides - 1) / 2; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t pair_of(std::uint32_t first,
                                                           std::uint32_t second) const {
    return first * (2 * sides - first - 1) / 2 + second - first - 1;
  }
  /// Both lists are [side][cell or bin][the side that it is matched with]. After the last of those
  /// comes a place for what it has against every side alike.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_residual_of(std::uint64_t side,
                                                                     std::uint32_t cell) const {
    return first_residual + (side * cells + cell) * (sides + 1);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t first_bin_of(std::uint32_t side,
                                                                std::uint32_t bin) const {
    return first_bin + (side * bins + bin) * (sides + 1);
  }
};

/// A row in one of its slices.
struct ListedRow {
  /// Days count from 2^22 days before 1970, which is before any time that can be read.
  static constexpr int kDayBits = 23, kSideBits = 8;

  std::uint64_t place;  ///< Its slice, its side, and its day or else 0.
  ForecastKey key;
  std::uint32_t row;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice() const {
    return static_cast<std::uint32_t>(place >> (kDayBits + kSideBits));
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t side() const {
    return static_cast<std::uint8_t>(place >> kDayBits);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t day() const { return place % (1U << kDayBits); }
};

/// A side's equal rows of one question and day.
struct EqualRows {
  ListedRow first;
  double mass;
  double residual;  ///< Their weight times y - p, in ticks.
  std::uint32_t rows, cell;
  std::uint32_t first_bin;  ///< That of its side and bin, in the slice's list.
  std::uint32_t cluster, question;
  std::uint32_t time_cell;    ///< That of the earliest.
  std::int64_t seconds_left;  ///< Summed. Without deadlines, they are counted down to 1970.
};

/// A side's rows of one question: those of a day, or all of them.
struct Pool {
  Forecast mean;
  double mass;
  std::uint32_t rows;
  std::uint32_t first;  ///< Of its EqualRows.
  std::uint32_t day;    ///< These three are of the first of them.
  std::uint32_t side, first_bin;
  std::uint32_t days;
  double seconds_left;  ///< The mean.
};

/// Two pools that are scored against each other.
struct Match {
  const Pool *own, *other;  ///< Null if there is no match.
  bool apart;               ///< The sides have no day of the question in common.
};

/// Its items are EqualRows, by question, slice, side, day and forecast.
struct SideTable {
  std::uint32_t size;
  const std::uint64_t* hashes;
  kernels::Piece piece;
  const PairSlice* slices;
  bool by_day;  ///< Otherwise each question is one match.
  bool cluster_is_question;
  const EqualRows* equal_rows;
  kernels::Runs days, sides;  ///< Of the items.
  kernels::Runs meetings;     ///< Of the sides: those of one question and slice.
  const Pool *day_pools, *side_pools;
  /// By meeting: whether each side says one thing on one day, in as many rows of as much mass.
  const bool* is_even;
  const bool* is_at_once;  ///< By meeting: whether all sides were asked at the same times.

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t cluster(std::uint32_t at) const {
    return equal_rows[at].cluster;
  }

  /// The match that an item of the side `own` has with another side.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Match match(std::uint32_t at, const Pool& own,
                                                 const Pool& other) const {
    if (own.days + other.days == 2) return {&own, &other, own.day != other.day};
    const Pool& own_day = day_pools[days.run_of[at]];
    const Pool* other_day = find_day(other, own_day.day);
    if (by_day && other_day != nullptr) return {&own_day, other_day, false};
    const bool apart = other_day == nullptr && !share_a_day(own, other);
    return by_day && !apart ? Match{} : Match{&own, &other, apart};
  }

  /// Whether the cluster that starts there is one question, of which each side says one thing.
  [[nodiscard]] bool is_plain_cluster(std::uint32_t first) const {
    if (!cluster_is_question) return false;
    for (std::uint32_t at = first + 1; at < size && cluster(at) == cluster(first); ++at) {
      if (sides.run_of[at] == sides.run_of[at - 1]) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] CALSWEEP_HOST_DEVICE const Pool* find_day(const Pool& side,
                                                          std::uint32_t day) const {
    const kernels::IndexRange own = {days.run_of[side.first], side.days};
    const std::uint32_t found =
        kernels::first_not(own, [&](std::uint32_t at) { return day_pools[at].day < day; });
    return found < own.end() && day_pools[found].day == day ? day_pools + found : nullptr;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool share_a_day(const Pool& one, const Pool& other) const {
    const Pool *left = day_pools + days.run_of[one.first], *left_end = left + one.days;
    const Pool *right = day_pools + days.run_of[other.first], *right_end = right + other.days;
    while (left < left_end && right < right_end) {
      if (left->day == right->day) return true;
      ++(left->day < right->day ? left : right);
    }
    return false;
  }
};

}  // namespace calsweep::analyses
