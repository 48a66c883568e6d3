// A point in time.
#pragma once

#include <cstdint>
#include <limits>

namespace calsweep::inline core {

/// Microseconds since 1970-01-01 UTC.
using Time = std::int64_t;
inline constexpr Time kNoTime = std::numeric_limits<Time>::min();
inline constexpr Time kTimeInDay = 86'400'000'000;

}  // namespace calsweep::inline core
