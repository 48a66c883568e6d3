// Holds back the outcomes of questions that are not yet due. Where one outcome ends a question
// early and the other waits, the resolved rows would otherwise be selected by their outcome.
// Forecasts that were made after their deadline are held back too: they may know the outcome.
#pragma once

#include <optional>
#include <span>

#include "calsweep/plan.hpp"
#include "input/decode/row_chunk.hpp"
#include "input/source/column_kind.hpp"

namespace calsweep::slicing {

/// Whether there are times that can be read without the user's help.
bool has_plain_times(const InputPlan& input, std::span<const input::ListedColumn> columns);

/// The plan in which `deadline` names the column that is used, or is empty if none is.
Plan with_settled_deadline(Plan plan, std::span<const input::ListedColumn> columns);

/// What --as-of gives, if anything. Throws InputError.
std::optional<Time> given_as_of(const Plan& plan);

/// Makes unresolved the rows that are late, or whose deadline is after `as_of` or missing. Fills in
/// the chunk's lists of them, and of the overdue. Without `times`, no row is late.
void hold_back(input::RowChunk& chunk, std::span<const Time> deadlines, std::span<const Time> times,
               Time as_of);

}  // namespace calsweep::slicing
