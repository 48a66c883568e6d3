#include "results/summary/policy_text.hpp"

#include <fmt/format.h>

#include "core/words.hpp"

namespace calsweep::results {

std::string boundary_policy(const Plan& plan) {
  return folded_name(plan.bins).ends_with("left")
             ? "A forecast on an edge goes to the upper bin: [a, b), the last bin [a, 1]."
             : "A forecast on an edge goes to the lower bin: (a, b], the first bin [0, b].";
}

std::string rounding_policy(const InputPlan& input) {
  return fmt::format(
      "{} are rounded to {} decimal places, half to even; a float32 that stands for a short "
      "decimal is that decimal.",
      input.percent || input.scale == "percent" ? "Percents are divided by 100 and"
                                                : "Probabilities",
      input.decimals);
}

}  // namespace calsweep::results
