// From the sorted rows of one cluster in one slice to its sides, their days and their equal rows.
#pragma once

#include "kernels/shared/entries.hpp"
#include "kernels/shared/pair_matches.hpp"

namespace calsweep::kernels {

/// A row in one of its slices.
struct ListedRow {
  std::uint64_t cluster, question, mass;
  std::uint32_t day;  ///< 0 for none.
  ForecastKey key;
  std::uint32_t slice, side;
};

struct BinSum {
  static constexpr std::uint32_t kFree = ~0U;
  std::uint32_t bin;
  double residual;
};

/// Each list has a place for each listed row, and a cluster uses the places from its first row on.
struct ClusterLists {
  SideInCluster* sides;
  SideDay* days;
  EqualRows* equal_rows;
  BinSum* bin_sums;
};

/// The listed rows, by cluster, slice, side, question, day and key.
struct SortedRows {
  const ListedRow* listed;
  const std::uint64_t* order;
  std::uint32_t size;

  [[nodiscard]] CALSWEEP_HOST_DEVICE const ListedRow& operator[](std::uint32_t at) const {
    return listed[order[at]];
  }
  /// The rows of `range` from `first` on for which `same(row, first row)` holds.
  template <class Same>
  [[nodiscard]] CALSWEEP_HOST_DEVICE IndexRange run(std::uint32_t first, IndexRange range,
                                                    const Same& same) const {
    std::uint32_t end = first + 1;
    while (end < range.end() && same((*this)[end], (*this)[first])) ++end;
    return {first, end - first};
  }
};

class ClusterReader {
 public:
  CALSWEEP_HOST_DEVICE ClusterReader(const SortedRows& rows, const CellMap& cells,
                                     const PairPass& pass, const ClusterLists& lists)
      : rows_(rows), cells_(cells), pass_(pass), lists_(lists) {}

  /// Returns the places of the cluster's sides.
  CALSWEEP_HOST_DEVICE IndexRange read(IndexRange cluster) {
    IndexRange sides = {cluster.first, 0};
    next_day_ = next_equal_ = cluster.first;
    for (IndexRange own = sides; own.end() < cluster.end();) {
      own = rows_.run(own.end(), cluster, [](auto& a, auto& b) { return a.side == b.side; });
      lists_.sides[sides.first + sides.size++] = read_side(own);
    }
    return sides;
  }

 private:
  CALSWEEP_HOST_DEVICE SideInCluster read_side(IndexRange side) {
    const std::uint32_t first_day = next_day_, first_equal = next_equal_;
    std::uint32_t question = first_day;
    for (IndexRange own = {side.first, 0}; own.end() < side.end();) {
      own = rows_.run(own.end(), side,
                      [](auto& a, auto& b) { return a.question == b.question && a.day == b.day; });
      lists_.days[next_day_] = read_day(own);
      if (lists_.days[question].question != rows_[own.first].question) question = next_day_;
      lists_.days[question].question_end = ++next_day_;
    }
    const IndexRange equal_rows = {first_equal, next_equal_ - first_equal};
    if (pass_.centres != nullptr) place_bin_sums(equal_rows);
    return {rows_[side.first].side, {first_day, next_day_ - first_day}, equal_rows};
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass_of(IndexRange rows) const {
    if (!pass_.weighted) return rows.size;
    std::uint64_t mass = 0;
    for (std::uint32_t at = rows.first; at < rows.end(); ++at) mass += rows_[at].mass;
    return mass;
  }

  CALSWEEP_HOST_DEVICE SideDay read_day(IndexRange rows) {
    const ListedRow& first = rows_[rows.first];
    const std::uint64_t mass = mass_of(rows);
    std::uint64_t so_far = 0;
    SideDay day = {{},
                   static_cast<double>(mass) * pass_.slices[first.slice].weight_of_mass,
                   first.question,
                   first.day,
                   rows.size,
                   {next_equal_, 0},
                   0};
    for (IndexRange own = {rows.first, 0}; own.end() < rows.end(); ++day.equal_rows.size) {
      own = rows_.run(own.end(), rows, [](auto& a, auto& b) { return a.key == b.key; });
      const ForecastKey key = rows_[own.first].key;
      const auto size = static_cast<double>(mass_of(own));
      day.mean.pool(MeanForecast::of(key), size / static_cast<double>(so_far += mass_of(own)));
      const std::uint32_t cell = cells_.total_of(first.slice, key) / 2;
      lists_.equal_rows[next_equal_++] = {
          size / static_cast<double>(mass) * MeanForecast::residual_ticks(key),
          cell - pass_.slices[first.slice].first_cell, pass_.bin_of_cell[cell]};
    }
    return day;
  }

  /// Turns bins into places of sums. A side has no more bins than forecasts, so all find one.
  CALSWEEP_HOST_DEVICE void place_bin_sums(IndexRange own) const {
    BinSum* sums = lists_.bin_sums + own.first;
    for (std::uint32_t at = 0; at < own.size; ++at) sums[at] = {BinSum::kFree, 0};
    for (std::uint32_t at = own.first; at < own.end(); ++at) {
      const std::uint32_t bin = lists_.equal_rows[at].bin_sum;
      std::uint32_t place = bin % own.size;
      while (sums[place].bin != bin && sums[place].bin != BinSum::kFree) {
        place = place + 1 < own.size ? place + 1 : 0;
      }
      sums[place].bin = bin;
      lists_.equal_rows[at].bin_sum = own.first + place;
    }
  }

  const SortedRows& rows_;
  const CellMap& cells_;
  const PairPass& pass_;
  const ClusterLists& lists_;
  std::uint32_t next_day_ = 0, next_equal_ = 0;
};

}  // namespace calsweep::kernels
