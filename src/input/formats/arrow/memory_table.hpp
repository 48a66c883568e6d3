// A table that another library holds in memory, through Arrow's C stream interface.
#pragma once

#include <memory>
#include <string>

#include "input/formats/arrow/c_interface.hpp"

namespace calsweep::input {

class ArrowTable;
struct Origin;

/// Drains and releases a stream of struct arrays, also if it throws. The arrays are not copied, and
/// are released with the last owner of the table. `name` is the table's in messages.
std::shared_ptr<const ArrowTable> table_of_stream(ArrowArrayStream* stream, std::string name);

/// The same table, for an analysis. It is defined beside the other origins, in ../array_source.cpp.
Origin origin_of_stream(ArrowArrayStream* stream, std::string name);

}  // namespace calsweep::input
