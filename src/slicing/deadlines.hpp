// Holds back the outcomes of questions that are not yet due. Where one outcome ends a question
// early and the other waits, the resolved rows would otherwise be selected by their outcome.
#pragma once

#include <optional>

#include "calsweep/plan.hpp"
#include "input/decode/row_chunk.hpp"

namespace calsweep::slicing {

/// What --as-of gives, if anything. Throws InputError.
std::optional<Time> given_as_of(const Plan& plan);

/// Makes unresolved, and lists in `not_due`, the resolved rows whose deadline is later or missing.
void hold_back(input::RowChunk& chunk, std::size_t deadline_column, Time as_of);

}  // namespace calsweep::slicing
