// An Arrow array's values in the form that every source gives.
#pragma once

#include "input/formats/arrow/arrow_places.hpp"

namespace calsweep::input {

struct ArrowBuffer : ValueBuffer {
  std::vector<std::int8_t> bytes;
  std::string digits;
};

/// The values at `places`, where they lie if that is possible. Booleans are "true" and "false", as
/// in a text file, but 1 and 0 as outcomes.
Values arrow_values(const ArrowPlaces& places, const ArrowColumn& column, bool is_outcome,
                    ArrowBuffer& buffer);

/// What `arrow_values` and its places hold for each row, at most.
std::size_t arrow_row_bytes(const ArrowColumn& column);

}  // namespace calsweep::input
