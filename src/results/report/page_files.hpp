// The files under page/, embedded when the build is configured.
#pragma once

#include <string_view>

namespace calsweep::results::report {

extern const std::string_view kPageHtml;
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace calsweep::results::report
