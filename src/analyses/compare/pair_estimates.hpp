// A pair's differences, from the first pass.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "analyses/compare/pair_batch.hpp"
#include "analyses/paired/paired_score.hpp"

namespace calsweep::analyses {

/// All that is kept of two sides in a slice.
struct PairFigures {
  std::uint64_t clusters = 0, pairs = 0, pairs_apart = 0;
  std::array<double, 2> matched = {kNoValue, kNoValue};
  std::array<Difference, kernels::kScores + 1> differences;
  double rules_agreeing = kNoValue;
  double freedom = kNoValue;               ///< Of the intervals.
  std::array<std::uint64_t, 2> rows = {};  ///< All that each side has resolved.
};

/// Reads one pair's counters.
class PairEstimates {
 public:
  PairEstimates(const ComparedSlice& slice, std::array<std::uint32_t, 2> sides,
                std::span<const std::uint64_t> totals);

  [[nodiscard]] PairFigures figures() const;
  [[nodiscard]] kernels::PairCentre centre() const;
  /// Of the pairs. 0 if the counters cannot tell it from none.
  [[nodiscard]] double weight() const;
  /// The matched residual of the first or the second side in each of a rule's bins, in ticks.
  [[nodiscard]] std::vector<std::int64_t> residuals(std::size_t side, std::size_t rule) const;
  /// The place of a primary bin's sign and spread.
  [[nodiscard]] std::uint64_t bin_place(std::size_t side, std::uint32_t bin) const {
    return slice.layout.bin_place(sides_[side], bin, sides_[1 - side]);
  }

  const ComparedSlice& slice;
  const std::uint32_t pair;

 private:
  [[nodiscard]] double difference(std::size_t measure) const;
  /// In ticks, times the pairs.
  [[nodiscard]] std::int64_t ece_difference(std::size_t rule) const;

  std::array<std::uint32_t, 2> sides_;
  const std::uint64_t* rows_of_side_;
  const kernels::PairTotals& totals_;
  std::array<std::vector<std::int64_t>, 2> residuals_before_;  ///< Each cell.
};

}  // namespace calsweep::analyses
