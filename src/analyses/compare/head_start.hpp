// What the second side of a pair gains from being asked later. docs/methods.md has the formulas.
#pragma once

#include <array>

#include "analyses/compare/head_start_sums.hpp"
#include "analyses/paired/paired_score.hpp"

namespace calsweep::analyses {

struct HeadStart {
  HeadStart() = default;
  /// From the first round. The pair must have some mass.
  HeadStart(const HeadStartTotals& totals, const PairedScores& scores, PairedUnits units,
            const engine::Profile& slice);

  /// What it adds to the difference of that score, from the second round's totals about the line.
  [[nodiscard]] Estimate gain(std::size_t score, const HeadStartTotals& about_line) const;

  double mean = kNoValue;
  /// It is beyond chance, and large enough to move the difference by some of its standard error.
  bool matters = false;
  HeadStartLine line;
  /// The slice's scores. A side that is asked at the very end can gain no more than that.
  std::array<double, kScores> likely_slopes = {};
};

}  // namespace calsweep::analyses
