// A population as a plan states it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "input/expressions/expression.hpp"

namespace calsweep::slicing {

inline constexpr std::size_t kMaxPopulations = 32;

struct Population {
  std::string name;  ///< With its version: "edge@v3".
  input::Expression expression;
};

inline std::string complement_name(const std::string& population) { return "not " + population; }

/// Throws InputError.
std::vector<Population> populations_of(const Plan& plan,
                                       std::span<const input::ListedColumn> columns = {});

}  // namespace calsweep::slicing
