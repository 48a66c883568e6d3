// Looks for one step in a figure over time. docs/methods.md has the formulas.
#pragma once

#include <span>
#include <vector>

#include "analyses/gaps/mean_gap.hpp"

namespace calsweep::analyses {

struct Step {
  std::size_t first_after = 0;  ///< 0 if no date could be tried.
  Estimate before, after, difference;
  double p_value = 1;  ///< Adjusted for the dates that were tried.
};

/// One figure's means in consecutive spans.
class Series {
 public:
  /// A cluster can lie in several spans. So together they vary at least `design_effect` times as
  /// much as independent rows would.
  Series(std::span<const MeanGap> spans, double design_effect, const SliceTimes& times);

  /// The one that stands out most. Shocks in the other figure are taken to move this one too.
  [[nodiscard]] Step step(const Series& other) const;
  /// What the spans show around one mean before this span, and another from it on.
  [[nodiscard]] Shock shock(std::size_t first_after, double level = kShockLevel) const;

 private:
  [[nodiscard]] Estimate mean_of(std::size_t first, std::size_t end) const;
  [[nodiscard]] double clusters_in(std::size_t first, std::size_t end) const;

  std::span<const MeanGap> spans_;
  const SliceTimes& times_;
  std::vector<double> variances_;  ///< Of each span's sum.
};

}  // namespace calsweep::analyses
