#include "cli/analyze_command.hpp"
#include "cli/devices_command.hpp"
#include "cli/import_command.hpp"
#include "cli/inspect_command.hpp"
#include "cli/lock_command.hpp"
#include "cli/program.hpp"
#include "cli/simulate_command.hpp"

namespace calsweep {

void add_every_command(CLI::App& program) {
  add_analyze_command(program);
  add_inspect_command(program);
  add_import_command(program);
  add_lock_command(program);
  add_devices_command(program);
  add_simulate_command(program);
}

}  // namespace calsweep
