// The column of questions, where the user named none.
#pragma once

#include <optional>
#include <span>

#include "analyses/assumptions/shared_outcomes.hpp"
#include "engine/workspace.hpp"
#include "input/source/column_kind.hpp"

namespace calsweep::pipeline {

/// Looks among the columns that the plan gives no other meaning. Those that the first rows do not
/// rule out take a read of the whole archive. Every rank calls it, and gets the same answer.
std::optional<analyses::SharedOutcomes> find_shared_outcomes(
    const input::Origins& origins, const Plan& plan, std::span<const input::ListedColumn> columns,
    const engine::Host& host);

/// Whether the plan is to take that column for its question. Throws InputError if it is one, but
/// some rows have no label.
bool is_to_be_question(const analyses::SharedOutcomes& found, const Plan& plan);

}  // namespace calsweep::pipeline
