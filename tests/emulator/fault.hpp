// How the emulator reports what a real GPU might let pass.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace calsweep::emulator {

inline constexpr int kFaultStatus = 99;

/// Ends the process, so that no handler in the program can mistake a fault for a busy card.
template <class... Values>
[[noreturn]] void fault(fmt::format_string<Values...> message, Values&&... values) {
  std::fflush(stdout);
  fmt::print(stderr, "emulator: fault: {}\n",
             fmt::format(message, std::forward<Values>(values)...));
  std::_Exit(kFaultStatus);
}

}  // namespace calsweep::emulator
