// How a column's numbers stand for probabilities.
#pragma once

#include <cstdint>
#include <string>

#include "calsweep/plan.hpp"

namespace calsweep::input {

struct Scale {
  enum class Kind : std::uint8_t { linear, logit, log, odds };
  Kind kind = Kind::linear;
  double one = 1;  ///< On a linear scale, what stands for certainty.

  [[nodiscard]] bool is_linear() const { return kind == Kind::linear; }
  [[nodiscard]] bool is_unit() const { return is_linear() && one == 1; }

  /// Outside 0 to 1 if the value is impossible. A finite logit or logarithm stays 1e-9 from a
  /// certainty that it does not state.
  [[nodiscard]] double probability_of(double value) const;
  [[nodiscard]] double value_of(double probability) const;
  /// What a value must be, as in "probability from 0 to 100".
  [[nodiscard]] std::string noun() const;
};

/// Both throw InputError.
Scale scale_of(const InputPlan& plan);
Scale baseline_scale_of(const InputPlan& plan);

}  // namespace calsweep::input
