// A point in time.
#pragma once

#include <cstdint>
#include <limits>

namespace calsweep::inline core {

/// Microseconds since 1970-01-01 UTC.
using Time = std::int64_t;
inline constexpr Time kNoTime = std::numeric_limits<Time>::min();
inline constexpr Time kTimeInSecond = 1'000'000, kTimeInDay = 86'400 * kTimeInSecond;

}  // namespace calsweep::inline core
