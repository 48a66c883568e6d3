#pragma once

#include "cli/program.hpp"

namespace calsweep {

void add_import_command(CLI::App& program);

}  // namespace calsweep
