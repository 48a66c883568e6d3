// Numbers, tables and paragraphs for a terminal. All text passes through `printable`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace calsweep::results {

/// 1,234,567
std::string count_text(std::uint64_t count);
/// "-" if it does not exist.
std::string figure_text(double value, int places = 3);
/// "[low, high]", or "-".
std::string interval_text(double low, double high, int places = 3);
std::string p_value_text(double p_value);

/// `alignment` has an l or an r for each column.
std::string table_text(std::string_view alignment, std::vector<std::vector<std::string>> rows);

/// Wrapped at 100 columns. Later lines are indented as far as `lead` reaches.
std::string paragraph_text(std::string_view lead, std::string_view text);

}  // namespace calsweep::results
