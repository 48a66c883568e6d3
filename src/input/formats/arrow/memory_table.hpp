// A table that another library holds in memory, through Arrow's C stream interface.
#pragma once

#include <string>

#include "input/formats/arrow/c_interface.hpp"
#include "input/formats/origin.hpp"

namespace calsweep::input {

/// Drains and releases a stream of struct arrays, also if it throws. The arrays are not copied, and
/// are released with the last copy of the origin or source. `name` is the table's in messages.
Origin origin_of_stream(ArrowArrayStream* stream, std::string name);

}  // namespace calsweep::input
