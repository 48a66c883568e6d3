#pragma once

#include "cli/program.hpp"

namespace calsweep {

void add_inspect_command(CLI::App& program);

}  // namespace calsweep
