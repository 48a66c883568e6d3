// Whether forecasts near 0 or 1 are wrong more often than they say. docs/methods.md has the rule.
#pragma once

#include "analyses/verdict/variances.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

/// Of the limit that was broken most clearly.
struct TailTest {
  double p_value = 1;  ///< As the verdict's: it allows for all else that is tested.
  double doubt = 0;    ///< The distance from 0 or 1.
  double wrong = 0;    ///< Clusters.
  double expected = 0;
};

/// With `counts_open_rows`, unresolved forecasts are taken to come out right.
TailTest test_tails(const Variances& variances, const engine::Profile& profile,
                    bool counts_open_rows);

}  // namespace calsweep::analyses
