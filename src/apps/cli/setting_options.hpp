// Settings as options of a command.
#pragma once

#include <initializer_list>
#include <string_view>

#include "apps/cli/program.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {

/// Adds an option for each setting that has one of these sections or names, or for every setting.
void add_setting_options(CLI::App& command, std::initializer_list<std::string_view> sections = {});

/// Puts the options that were given into `instructions`, over what they have. Throws InputError.
void apply_setting_options(const CLI::App& command, plan::Instructions& instructions);

}  // namespace calsweep::apps
