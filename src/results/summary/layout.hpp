// Tables and paragraphs for a terminal. All text passes through `printable`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/figure_text.hpp"

namespace calsweep::results {

using Lines = std::vector<std::vector<std::string>>;

/// `alignment` has an l or an r for each column.
std::string table_text(std::string_view alignment, Lines rows);

/// A long label loses its middle.
std::string shortened(std::string_view label);

/// The first of so many things, as in "model=a and 2 more".
std::string and_more(std::string_view first, std::size_t count);

/// Wrapped at 100 columns. Later lines are indented as far as `lead` reaches.
std::string paragraph_text(std::string_view lead, std::string_view text);

/// A paragraph with a word in its margin.
std::string labelled(std::string_view label, std::string_view text);

/// A line that says where the other rows are, if there are any.
std::string more_rows(std::size_t shown, std::size_t total, std::string_view table);

std::string interval_heading(double confidence);

}  // namespace calsweep::results
