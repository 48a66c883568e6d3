#pragma once

namespace CLI {
class App;
}

namespace calsweep {

void add_devices_command(CLI::App& program);

}  // namespace calsweep
