// Whether a slice's comparisons leave much out.
#pragma once

#include <optional>
#include <span>

#include "analyses/findings/finding.hpp"

namespace calsweep::analyses {

std::optional<Unpaired> unpaired_finding(std::span<const ComparisonRow> comparisons);

}  // namespace calsweep::analyses
