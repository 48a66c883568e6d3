// SIGTERM and SIGUSR1, by which a batch scheduler asks a job to save its progress and leave.
#pragma once

#include <functional>

#include "plan/settings.hpp"

namespace calsweep::apps {

/// Keeps them waiting until `watch_stop_signals`, for a program that is slow to start.
void hold_stop_signals();

/// Gives what `Resources::stop` should be. Without a checkpoint that is nothing, and the signals
/// end the process as usual.
std::function<bool()> watch_stop_signals(const plan::Instructions& instructions);

}  // namespace calsweep::apps
