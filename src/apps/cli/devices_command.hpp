#pragma once

namespace CLI {
class App;
}

namespace calsweep::apps {

void add_devices_command(CLI::App& program);

}  // namespace calsweep::apps
