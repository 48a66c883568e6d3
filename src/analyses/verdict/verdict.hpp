// A slice's one verdict, with its mean gap, slope and intercept.
#pragma once

#include <optional>

#include "analyses/verdict/variances.hpp"
#include "analyses/verdict/verdict_findings.hpp"
#include "calsweep/plan.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

struct Verdict {
  std::optional<Miscalibration> gap;
  bool open_rows_explain = false;  ///< That gap.
  /// Open rows could move the mean gap beyond noise, and no gap stands in spite of them.
  bool awaits_open_rows = false;
  std::optional<ConfidentErrors> confident_errors;
  std::optional<CertainAndWrong> certain_and_wrong;
  std::optional<Inverted> inverted;
  std::optional<DependentClusters> dependent_clusters;
  bool has_no_skill = false;
};

/// Fills in the row's columns from `calibration_p` on. The run has so many `slices`.
Verdict judge(const engine::ResampledSlice& slice, const Variances& variances, const Plan& plan,
              std::size_t slices, SliceRow& row);

}  // namespace calsweep::analyses
