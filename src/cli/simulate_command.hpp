#pragma once

namespace CLI {
class App;
}

namespace calsweep {

void add_simulate_command(CLI::App& app);

}  // namespace calsweep
