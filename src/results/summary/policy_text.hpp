// A plan's policies in words.
#pragma once

#include <string>

#include "calsweep/plan.hpp"

namespace calsweep::results {

/// Which bin gets a forecast that lies on an edge, in words.
std::string boundary_policy(const Plan& plan);
std::string rounding_policy(const InputPlan& input);

}  // namespace calsweep::results
