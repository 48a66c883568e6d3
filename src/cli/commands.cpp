#include "cli/program.hpp"

namespace calsweep {

void add_every_command([[maybe_unused]] CLI::App& program) {}

}  // namespace calsweep
