// Text and figures as they appear in the page and the diagram.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace calsweep::results::report {

/// Users' text, safe as HTML or XML content and in a quoted attribute.
std::string escape_markup(std::string_view text);

/// JSON that is safe inside a script element.
std::string escape_script(std::string_view json);

/// Users' text as a JSON string.
std::string json_string(std::string_view text);

/// 1,234,567
std::string count_text(std::uint64_t count);

/// "1 forecast", "2,000 forecasts"
std::string count_of(std::uint64_t count, std::string_view noun);

/// Three decimals, and more where those would show 0 or 1 for a value that is neither. A dash for
/// NaN. page/elements.js does the same.
std::string figure_text(double value, bool plus_sign = false);

/// "0.120 to 0.340", or a dash.
std::string interval_text(double low, double high);

}  // namespace calsweep::results::report
