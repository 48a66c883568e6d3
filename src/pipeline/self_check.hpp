// Runs small synthetic archives through two backends, and compares every bit of their tables.
#pragma once

#include <optional>
#include <string>

#include "calsweep/analyze.hpp"
#include "kernels/backend.hpp"

namespace calsweep::pipeline {

/// The kernels of a plain run, or also those of weights and of what a plan must ask for.
enum class Checked : std::uint8_t { by_cluster, by_row, everything };

/// Where the tables first differ, if they do.
std::optional<std::string> first_difference(const Results& first, const Results& second);
std::optional<std::string> first_difference(const kernels::Backend& backend,
                                            const kernels::Backend& reference,
                                            Checked checked = Checked::everything);

}  // namespace calsweep::pipeline
