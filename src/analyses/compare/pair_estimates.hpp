// A pair's differences, from the sums of the two rounds.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "analyses/compare/compared_slice.hpp"
#include "analyses/compare/head_start.hpp"
#include "analyses/paired/paired_score.hpp"

namespace calsweep::analyses {

/// After the two scores.
inline constexpr std::uint32_t kEceMeasure = kScores;

/// All that is kept of two sides in a slice.
struct PairFigures {
  std::uint64_t clusters = 0, pairs = 0, pairs_apart = 0;
  std::array<double, 2> matched = {kNoValue, kNoValue};
  std::array<Difference, kScores + 1> differences;
  double rules_agreeing = kNoValue;
  double freedom = kNoValue;               ///< Of the intervals.
  std::array<std::uint64_t, 2> rows = {};  ///< All that each side has resolved.
  double head_start = kNoValue;
  /// These two are by score. The first is as in ComparisonRow.
  std::array<double, kScores> with_head_start = {kNoValue, kNoValue}, widening = {1, 1};
};

/// A pair's sums from the second round.
struct PairSpread {
  const PairedSpread& sums;
  std::span<const kernels::Exact<double>> bin_squares;  ///< Those of all of the batch's pairs.
  TimedFigures over_time;
  const HeadStartTotals* head_starts;  ///< Null unless the head start is to be taken out.
};

class PairEstimates {
 public:
  /// The lists are the first round's, for all of the batch's pairs.
  PairEstimates(const ComparedSlice& slice, std::array<std::uint32_t, 2> sides,
                std::span<const PairTotals> totals, std::span<const std::uint64_t> residuals);

  /// What the second round needs. It sets the signs of its bins.
  [[nodiscard]] PairCentre centre(std::span<std::int8_t> signs) const;
  [[nodiscard]] HeadStart head_start(const HeadStartTotals& totals) const;
  [[nodiscard]] PairFigures figures(const PairSpread& spread, const HeadStart& head_start,
                                    const Level& level) const;

  const std::uint32_t pair;  ///< In its slice.

 private:
  /// Of the pairs. 0 if residuals in whole ticks cannot tell it from none.
  [[nodiscard]] double weight() const;
  /// Calls `visit(bin, residual)` with the first or the second side's matched residuals, in ticks.
  void for_each_bin(std::size_t side, std::size_t rule, const auto& visit) const;
  /// In ticks, times the weight.
  [[nodiscard]] std::int64_t ece_difference(std::size_t rule) const;
  [[nodiscard]] double rise_from_noise(std::size_t side,
                                       std::span<const kernels::Exact<double>> bin_squares,
                                       double size_squares) const;
  void add_ece_interval(const PairSpread& spread, const Level& level, PairFigures& figures) const;

  const ComparedSlice& slice_;
  std::array<std::uint32_t, 2> sides_;
  const PairTotals& totals_;
  PairedScores scores_;
  std::array<std::uint64_t, 2> rows_ = {};
  std::array<std::vector<std::int64_t>, 2> residuals_before_;  ///< Each cell.
};

}  // namespace calsweep::analyses
