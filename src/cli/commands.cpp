#include "cli/analyze_command.hpp"
#include "cli/lock_command.hpp"
#include "cli/program.hpp"
#include "cli/simulate_command.hpp"

namespace calsweep {

void add_every_command(CLI::App& program) {
#ifdef CALSWEEP_HAS_ENGINE
  add_analyze_command(program);
  add_lock_command(program);
#endif
  add_simulate_command(program);
}

}  // namespace calsweep
