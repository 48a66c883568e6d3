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
  ForecastRange range = {};
  std::string column;
  std::uint64_t labels;  ///< Those of the sample that repeat.
  double correlation;
  bool has_gaps;
  /// Under `question` nearly all rows of a label have the same outcome. A `group` is looser, as an
  /// event with several markets is. Under `unclear` it has few labels, or may know the outcome.
  enum class Kind : std::uint8_t { unclear, group, question } is;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "Rows are taken to be independent, but those with one label in the column \"{}\" share "
        "outcomes (correlation {:.2f}, over {} labels). So P-values are too small, and intervals "
        "too narrow.",
        column, correlation, count_text(labels));
  }
  [[nodiscard]] std::string next_step() const;
};

/// False if these rows, which may be a few of many, rule the column out.
bool may_share_outcomes(const input::SampledColumn& column);

/// Of several such columns a question, and then the one that accounts for the most dependence.
/// Never one that was made from the outcome.
std::optional<SharedOutcomes> shared_outcomes(std::span<const input::SampledColumn> columns);

}  // namespace calsweep::analyses
