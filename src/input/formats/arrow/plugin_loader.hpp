// Finds and loads the plug-in that links Apache Arrow.
#pragma once

#include <string_view>

#include "input/formats/arrow/plugin/arrow_file.hpp"

namespace calsweep::input {

using ArrowFileOpener = decltype(&calsweep_open_arrow_file);

/// The plug-in stays loaded. If there is none, the error starts with `need`: "a.parquet is
/// Parquet".
ArrowFileOpener load_arrow_plugin(std::string_view need);

}  // namespace calsweep::input
