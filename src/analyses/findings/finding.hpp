// One row of the table of findings, and the kinds that need only one slice and no test of gaps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "engine/bootstrap/evidence.hpp"

namespace calsweep::analyses {

enum class FindingKind : std::uint8_t {
  repeated_gap,
  period_gap,
  selection_gap,
  binning_sensitive,
  uneven_coverage,
  sparse,
};

struct Finding {
  FindingKind kind = FindingKind::sparse;
  Tick lower = 0;
  Tick upper = kTicksInOne;
  std::string evidence;
  std::string next_step;
  double gap = std::numeric_limits<double>::quiet_NaN();  ///< Of the slice, over the range.
};

/// "0.1 to 0.35"
std::string range_text(Tick lower, Tick upper);

/// Findings of the kinds binning_sensitive, uneven_coverage and sparse.
std::vector<Finding> support_findings(const Plan& plan, const engine::SliceEvidence& evidence);

}  // namespace calsweep::analyses
