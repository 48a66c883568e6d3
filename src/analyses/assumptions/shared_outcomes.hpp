// When rows are taken as independent: a column whose repeated labels share outcomes.
#pragma once

#include <optional>
#include <string>

#include "analyses/range_gap.hpp"
#include "core/result_rows.hpp"
#include "input/label_sample.hpp"

namespace calsweep::analyses {

struct SharedOutcomes {
  static constexpr FindingKind kKind = {"shared_outcomes", "The rows are not independent",
                                        FindingKind::Role::doubt};
  ForecastRange range;
  std::string column;
  std::uint64_t labels;  ///< Those that repeat.
  double correlation;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "Rows are taken to be independent, but those with one label in the column \"{}\" share "
        "outcomes (correlation {:.2f}, over {} labels). So P-values are too small, and intervals "
        "too narrow.",
        column, correlation, count_text(labels));
  }
  [[nodiscard]] std::string next_step() const;
};

/// Of several such columns, the one that accounts for the most dependence.
std::optional<SharedOutcomes> shared_outcomes(input::LabelSample&& sample);

}  // namespace calsweep::analyses
