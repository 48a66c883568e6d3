// The command line: its commands, and how failures become messages and exit statuses.
#pragma once

#include <exception>
#include <functional>
#include <stdexcept>

namespace CLI {
class App;
}

namespace calsweep::apps {

enum ExitStatus : int {
  kDone = 0,
  kMachineFailed = 1,
  kWrongInput = 2,
  kConditionMet = 3,
  kStoppedEarly = 75
};

/// The work is done, and a slice met --fail-if.
class ConditionMet : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A command is a subcommand whose callback does the work, and throws if it fails.
void add_every_command(CLI::App& program);

/// Writes the failure's message to stderr.
ExitStatus report_failure(const std::exception_ptr& failure);

ExitStatus run_program(int argc, const char* const* argv,
                       const std::function<void(CLI::App&)>& add_commands);

}  // namespace calsweep::apps
