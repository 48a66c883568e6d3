// Where a slice's tallies must be cut so that every rule and statistic can be read from segments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/rule.hpp"
#include "kernels/backend.hpp"

namespace calsweep::engine {

/// Each edge is cut on both sides, which serves either closure and counts the forecasts on it.
class CutList {
 public:
  explicit CutList(std::span<const Rule* const> rules);

  /// Roughly the most segments that a slice gets.
  [[nodiscard]] std::uint64_t most_segments() const;
  /// Roughly the most places at which the rules cut a slice. An edge that they share counts once.
  [[nodiscard]] std::uint64_t most_edges() const;
  /// All of the plan that does not depend on the rows.
  [[nodiscard]] kernels::CutPlan on(kernels::Inputs& inputs) const;
  [[nodiscard]] bool follows_reach() const { return !logit_rules_.empty(); }
  /// The cuts that only a slice with that reach needs, rising.
  [[nodiscard]] std::vector<Tick> ticks_within(Reach reach) const;

 private:
  std::vector<Rule> logit_rules_;
  std::uint64_t logit_edges_ = 0;
  std::vector<Tick> ticks_;
  std::vector<kernels::QuantileEdge> fractions_[2];  ///< Right-closed, then left-closed.
  std::uint32_t most_single_ticks_;
  std::uint64_t fixed_edges_ = 0;
  bool isotonic_edges_ = false;
};

}  // namespace calsweep::engine
