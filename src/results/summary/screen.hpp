// What a run prints.
#pragma once

#include <optional>
#include <string>

#include "calsweep/analyze.hpp"
#include "plan/lock.hpp"
#include "plan/settings.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {

/// With the run's notices before it and one line after, it takes at most 45 lines, unless it is to
/// be verbose.
std::string screen_text(const Summary& summary, const plan::Instructions& instructions,
                        const std::optional<plan::Lock>& lock, const RunRecord& record);

/// The tables and findings that --verbose adds.
std::string details_text(const Summary& summary, const Plan& plan);

}  // namespace calsweep::results
