// Runs small synthetic archives through two backends, and compares every bit of their tables.
#pragma once

#include <optional>
#include <string>

#include "calsweep/analyze.hpp"
#include "kernels/backend.hpp"

namespace calsweep::pipeline {

/// Where the tables first differ, if they do.
std::optional<std::string> first_difference(const Results& first, const Results& second);
/// `with_analyses` adds the kernels of weights, and of every analysis that a plan must ask for.
std::optional<std::string> first_difference(const kernels::Backend& backend,
                                            const kernels::Backend& reference,
                                            bool with_analyses = true);

}  // namespace calsweep::pipeline
