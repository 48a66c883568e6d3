#pragma once

#include "apps/cli/program.hpp"

namespace calsweep::apps {

void add_inspect_command(CLI::App& program);

}  // namespace calsweep::apps
