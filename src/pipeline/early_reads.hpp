// What must be known of the whole archive before any row can be counted. Each takes a read of its
// own, and every rank calls it.
#pragma once

#include "engine/workspace.hpp"
#include "input/archive.hpp"
#include "slicing/first_rows.hpp"

namespace calsweep::pipeline {

/// The archive's times are the deadlines, and then the forecasts' times if it has any.
Time find_as_of(input::Archive& archive, const engine::Host& host);

/// Sets aside the memory that they take.
void find_earliest_times(input::Archive& archive, slicing::FirstRows& first, engine::Host& host);

}  // namespace calsweep::pipeline
