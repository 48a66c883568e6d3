#pragma once

#include "cli/program.hpp"

namespace calsweep {

void add_simulate_command(CLI::App& app);

}  // namespace calsweep
