#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "calsweep/plan.hpp"

namespace calsweep::apps {

/// The options that differ from the defaults, each after a space.
std::string options_text(const Plan& plan);

/// The analyze command for these files, with each option that differs from its default, quoted for
/// a shell.
std::string analyze_hint(std::span<const std::filesystem::path> files, const Plan& plan);

}  // namespace calsweep::apps
