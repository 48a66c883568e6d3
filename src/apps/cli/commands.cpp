#include "apps/cli/analyze_command.hpp"
#include "apps/cli/apply_command.hpp"
#include "apps/cli/devices_command.hpp"
#include "apps/cli/import_command.hpp"
#include "apps/cli/inspect_command.hpp"
#include "apps/cli/lock_command.hpp"
#include "apps/cli/program.hpp"
#include "apps/cli/simulate_command.hpp"

namespace calsweep::apps {

void add_every_command(CLI::App& program) {
  add_analyze_command(program);
  add_apply_command(program);
  add_inspect_command(program);
  add_import_command(program);
  add_lock_command(program);
  add_devices_command(program);
  add_simulate_command(program);
}

}  // namespace calsweep::apps
