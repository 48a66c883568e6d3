// Dates and times as they are usually spelt.
#pragma once

#include <optional>
#include <string_view>

#include "core/time.hpp"

namespace calsweep::input {

/// The order of day, month and year in a date such as 03/04/2025.
enum class DateOrder { unknown, dmy, mdy, ymd };

/// Reads ISO 8601, 2025/04/21, 21.04.2025, 4/21/2025 9:30 PM, "Mon, 21 Apr 2025 09:30:00 GMT" and
/// the like. A time with no zone is UTC. Nothing for a bare number, for an impossible date, and for
/// a date that depends on an unknown order.
std::optional<Time> parse_time(std::string_view text, DateOrder order = DateOrder::unknown);

/// The order that this text proves, as 21/04/2025 does and 03/04/2025 and 2025-04-21 do not.
DateOrder proven_order(std::string_view text);

}  // namespace calsweep::input
