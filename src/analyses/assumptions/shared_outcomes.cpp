#include "analyses/assumptions/shared_outcomes.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/cell_text.hpp"
#include "core/printable.hpp"

namespace calsweep::analyses {
namespace {

using input::SampledColumn;
using input::SampledLabel;

/// A column that merely knows something of the outcome, as a price does, stays below this.
constexpr double kLeastCorrelation = 0.3;
constexpr double kLeastStandardErrors = 3;
/// Of labels with an event, and of those with a non-event. A copy of the outcome has one of each.
constexpr std::uint64_t kLeastLabels = 3;
/// Resampling fewer would hide real gaps.
constexpr std::uint64_t kLeastGroups = 30;
/// Two rows of a question differ in outcome at most so often, as a share of what any two rows do.
constexpr double kMostDisagreement = 0.1;
/// Rows that show a correlation below this rule their column out, if enough of them repeat a label.
constexpr double kNoCorrelation = 0.05;
constexpr double kEnoughRepeats = 2000;

/// Sums over the labels that repeat.
struct RepeatSums {
  std::uint64_t labels = 0;
  std::uint64_t with_outcome[2] = {};
  double rows = 0, events = 0;
  double disagreeing = 0;                       ///< Rows, times the share of their fellows that do.
  double products = 0;                          ///< Of pairs of residuals under one label.
  double pairs = 0, squares = 0, variance = 0;  ///< Rho is pairs over squares.

  explicit RepeatSums(const SampledColumn& column) {
    for (const SampledLabel& label : column.labels) {
      if (label.rows > 1) add(label);
    }
    // From the sample to all labels.
    if (column.labels.size() == SampledColumn::kMostLabels)
      products *= 0x1p64 / static_cast<double>(column.labels.back().hash);
  }

  void add(const SampledLabel& label) {
    const auto size = static_cast<double>(label.rows), yes = static_cast<double>(label.events);
    const auto sum = static_cast<double>(label.residuals);
    const auto own_squares = static_cast<double>(label.squares);
    ++labels;
    with_outcome[0] += yes < size ? 1 : 0;
    with_outcome[1] += yes > 0 ? 1 : 0;
    rows += size;
    events += yes;
    disagreeing += 2 * yes * (size - yes) / (size - 1);
    products += sum * sum - own_squares;
    pairs += (sum * sum - own_squares) / (size - 1);
    squares += own_squares;
    variance += 2 * own_squares * own_squares / (size * (size - 1));
  }

  [[nodiscard]] bool are_shared() const {
    return std::ranges::min(with_outcome) >= kLeastLabels && pairs > kLeastCorrelation * squares &&
           pairs > kLeastStandardErrors * std::sqrt(variance);
  }
  [[nodiscard]] bool agree() const {
    return disagreeing <= kMostDisagreement * 2 * events * (1 - events / rows);
  }
};

/// How often the outcome changes from one label to the next in their order. A profit has all losses
/// on one side of the wins, and a closing price has most. Identifiers do not.
struct Changes {
  double seen, by_chance, labels;

  [[nodiscard]] bool tell_outcome() const {
    return seen == 1 || (seen <= 3 + labels / 100 && 5 * seen < by_chance);
  }
  [[nodiscard]] bool are_random() const { return seen > 0.7 * by_chance; }
};

Changes changes_in_order(const SampledColumn& column) {
  std::vector<std::tuple<double, std::string_view, bool>> ordered;
  double events = 0, changes = 0;
  for (const SampledLabel& label : column.labels) {
    const auto number = parse_number(label.text.data());
    const bool is_event = 2 * label.events > label.rows;
    ordered.emplace_back(number ? number->value : 0, label.text.data(), is_event);
    events += is_event ? 1 : 0;
  }
  // Labels that differ only beyond the kept bytes stay in the order of their hashes.
  std::ranges::stable_sort(ordered, {}, [](const auto& label) {
    return std::pair(std::get<double>(label), std::get<std::string_view>(label));
  });
  for (std::size_t at = 1; at < ordered.size(); ++at)
    changes += std::get<bool>(ordered[at]) != std::get<bool>(ordered[at - 1]) ? 1 : 0;
  const auto labels = static_cast<double>(ordered.size());
  return {changes, 2 * events * (1 - events / labels), labels};
}

}  // namespace

std::string SharedOutcomes::next_step() const {
  return fmt::format("Run again with --question {}{}.", shell_word(column),
                     has_gaps ? ", once every row has a label there" : "");
}

bool may_share_outcomes(const SampledColumn& column) {
  const RepeatSums sums(column);
  const bool shows_none = sums.rows - static_cast<double>(sums.labels) >= kEnoughRepeats &&
                          sums.pairs < kNoCorrelation * sums.squares;
  return !column.has_fractions && !shows_none;
}

std::optional<SharedOutcomes> shared_outcomes(std::span<const SampledColumn> columns) {
  using Kind = SharedOutcomes::Kind;
  std::optional<SharedOutcomes> found;
  std::tuple<bool, Kind, double> best = {false, Kind::unclear, 0};
  for (const SampledColumn& column : columns) {
    const RepeatSums sums(column);
    if (column.has_fractions || !sums.are_shared()) continue;
    const Changes changes = changes_in_order(column);
    if (sums.agree() && changes.tell_outcome()) continue;
    const Kind kind = sums.agree()                                          ? Kind::question
                      : sums.labels >= kLeastGroups && changes.are_random() ? Kind::group
                                                                            : Kind::unclear;
    const std::tuple fit = {kind != Kind::unclear && !column.has_gaps, kind, sums.products};
    if (fit <= best) continue;
    best = fit;
    found = {.column = column.name,
             .labels = sums.labels,
             .correlation = std::min(1.0, sums.pairs / sums.squares),
             .has_gaps = column.has_gaps,
             .is = kind};
  }
  return found;
}

}  // namespace calsweep::analyses
