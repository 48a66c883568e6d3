#pragma once

#include <fmt/chrono.h>

#include <ctime>
#include <string>

namespace calsweep::inline core {

/// As in 2025-04-21T09:30:00Z.
inline std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace calsweep::inline core
