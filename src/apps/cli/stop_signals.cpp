#include "apps/cli/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace calsweep::apps {
namespace {

constexpr int kStopSignals[] = {SIGTERM, SIGUSR1};

std::atomic<bool> signalled = false;

void change_mask(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kStopSignals) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

void hold_stop_signals() { change_mask(SIG_BLOCK); }

std::function<bool()> watch_stop_signals(const plan::Instructions& instructions) {
  std::function<bool()> stop;
  if (!instructions.checkpoint.empty()) {
    for (const int number : kStopSignals) std::signal(number, [](int) { signalled = true; });
    stop = [] { return signalled.load(); };
  }
  change_mask(SIG_UNBLOCK);
  return stop;
}

}  // namespace calsweep::apps
