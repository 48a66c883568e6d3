// Times that are stored as numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace calsweep::input {

/// A count of units since an epoch. The default is Unix seconds.
struct TimeScale {
  std::int64_t nanoseconds = 1'000'000'000;  ///< In one unit.
  Time epoch = 0;

  /// Nothing outside the years 0 to 9999.
  [[nodiscard]] std::optional<Time> time_of(std::int64_t count) const;
  [[nodiscard]] std::optional<Time> time_of(double count) const;
  /// Of a count that is known to be within those years.
  [[nodiscard]] Time unchecked_time_of(std::int64_t count) const {
    if (nanoseconds == 1) return count / 1000 - (count % 1000 < 0 ? 1 : 0) + epoch;
    return count * (nanoseconds / 1000) + epoch;
  }
  /// The length of `count` units, which is how a duration is read.
  [[nodiscard]] double seconds_in(double count) const;
};

/// Reads a unit alone, as CF and NumPy spell it: "ms", "sec", "hours", "D".
std::optional<TimeScale> parse_time_unit(std::string_view text);

/// Whether the text has the form of "hours since 2024-01-01", whatever its unit and its date.
bool names_an_epoch(std::string_view text);

/// Reads "ms", "excel", "matlab" and CF units such as "hours since 2024-01-01".
std::optional<TimeScale> parse_time_scale(std::string_view text);

/// ISO 8601 in UTC: the date alone at midnight, and a fraction only if there is one.
std::string time_label(Time time);

}  // namespace calsweep::input
