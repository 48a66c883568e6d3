// Blocks of UTC time and their names.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"

namespace calsweep::slicing {

enum class TimeUnit { day, week, month, quarter, year };

/// Throws InputError, naming the option.
TimeUnit parse_time_unit(std::string_view text, std::string_view option);

/// 2025-04-21, 2025-W17 (ISO 8601), 2025-04, 2025-Q2 or 2025. Names sort in order of time.
std::string block_name(Time time, TimeUnit unit);

/// As ISO 8601, with a fraction of a second only if it has one.
std::string time_text(Time time);

/// Each time's block. A missing time has the empty label.
input::LabelColumn time_blocks(std::span<const Time> times, TimeUnit unit);
/// `hash_label` of the same.
void hash_time_blocks(std::span<const Time> times, TimeUnit unit,
                      std::vector<std::uint64_t>& hashes);

}  // namespace calsweep::slicing
