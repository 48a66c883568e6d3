#pragma once

#include <array>

#include "core/ratios.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

/// A slice's Brier score and log score.
inline std::array<double, 2> mean_scores(const engine::Profile& profile) {
  const kernels::Segment& whole = profile.whole();
  return {mean_of_squared_ticks(
              engine::squared_error(whole.no, false) + engine::squared_error(whole.yes, true),
              whole.mass()),
          mean_of_fixed_point(whole.no.log_loss + whole.yes.log_loss, whole.mass())};
}

}  // namespace calsweep::analyses
