#pragma once

#include <string>
#include <string_view>

#include "calsweep/plan.hpp"

namespace calsweep::apps {

/// The analyze command for this file, with each input option that differs from its default, quoted
/// for a shell.
std::string analyze_hint(std::string_view file, const InputPlan& input);

}  // namespace calsweep::apps
