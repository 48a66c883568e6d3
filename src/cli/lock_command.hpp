#pragma once

#include "cli/program.hpp"

namespace calsweep {

void add_lock_command(CLI::App& program);

}  // namespace calsweep
