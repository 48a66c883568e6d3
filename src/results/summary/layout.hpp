// Tables and paragraphs for a terminal. All text passes through `printable`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/figure_text.hpp"

namespace calsweep::results {

/// `alignment` has an l or an r for each column.
std::string table_text(std::string_view alignment, std::vector<std::vector<std::string>> rows);

/// Wrapped at 100 columns. Later lines are indented as far as `lead` reaches.
std::string paragraph_text(std::string_view lead, std::string_view text);

}  // namespace calsweep::results
