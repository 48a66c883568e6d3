// Text and figures as they appear in the page and the diagram.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/figure_text.hpp"

namespace calsweep::results::report {

/// Users' text, safe as HTML or XML content and in a quoted attribute.
std::string escape_markup(std::string_view text);

/// JSON that is safe inside a script element.
std::string escape_script(std::string_view json);

/// Users' text as a JSON string.
std::string json_string(std::string_view text);

/// Ties round away from 0, in the page's text and its data alike.
double rounded(double value, int decimals);

/// With `figure_decimals`, or as 6.4e-9 if tiny. A dash for NaN. page/elements.js does the same.
std::string typeset_figure(double value, bool plus_sign = false);

/// "0.120 to 0.340", or a dash.
std::string typeset_interval(double low, double high);

}  // namespace calsweep::results::report
