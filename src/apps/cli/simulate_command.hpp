#pragma once

#include "apps/cli/program.hpp"

namespace calsweep::apps {

void add_simulate_command(CLI::App& app);

}  // namespace calsweep::apps
