#include "cli/program.hpp"
#include "cli/simulate_command.hpp"

namespace calsweep {

void add_every_command(CLI::App& program) { add_simulate_command(program); }

}  // namespace calsweep
