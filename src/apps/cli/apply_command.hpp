#pragma once

#include "apps/cli/program.hpp"

namespace calsweep::apps {

void add_apply_command(CLI::App& program);

}  // namespace calsweep::apps
