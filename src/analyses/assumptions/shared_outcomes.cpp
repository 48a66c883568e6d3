#include "analyses/assumptions/shared_outcomes.hpp"

#include <algorithm>
#include <cmath>

#include "core/printable.hpp"

namespace calsweep::analyses {
namespace {

/// A column that merely knows something of the outcome, as a price does, stays below this.
constexpr double kLeastCorrelation = 0.3;
constexpr double kLeastScore = 3;
/// Of labels with an event, and of those with a non-event. A copy of the outcome has one of each.
constexpr std::uint64_t kLeastLabels = 3;

/// Sums over the labels that repeat.
struct RepeatSums {
  std::uint64_t labels = 0;
  std::uint64_t with_outcome[2] = {};
  double products = 0;                          ///< Of pairs of residuals under one label.
  double pairs = 0, squares = 0, variance = 0;  ///< Rho is pairs over squares.

  void add(std::span<const input::LabelledForecast> rows) {
    double sum = 0, own_squares = 0, fourths = 0;
    bool seen[2] = {};
    for (const input::LabelledForecast& row : rows) {
      const double residual = (row.key & 1U) - mean_of_ticks(tick_of(row.key), 1);
      sum += residual;
      own_squares += residual * residual;
      fourths += residual * residual * residual * residual;
      seen[row.key & 1U] = true;
    }
    const auto others = static_cast<double>(rows.size() - 1);
    ++labels;
    for (const int outcome : {0, 1}) with_outcome[outcome] += seen[outcome] ? 1 : 0;
    products += sum * sum - own_squares;
    pairs += (sum * sum - own_squares) / others;
    squares += own_squares;
    variance += 2 * (own_squares * own_squares - fourths) / (others * others);
  }

  [[nodiscard]] bool are_shared() const {
    return std::ranges::min(with_outcome) >= kLeastLabels && pairs > kLeastCorrelation * squares &&
           pairs > kLeastScore * std::sqrt(variance);
  }
};

}  // namespace

std::string SharedOutcomes::next_step() const {
  return fmt::format("Run again with --question {}.", shell_word(column));
}

std::optional<SharedOutcomes> shared_outcomes(input::LabelSample&& sample) {
  std::optional<SharedOutcomes> found;
  double most = 0;
  for (auto& [column, rows] : sample) {
    std::ranges::stable_sort(rows, {}, &input::LabelledForecast::label);
    RepeatSums sums;
    for (auto from = rows.begin(), to = from; from != rows.end(); from = to) {
      while (to != rows.end() && to->label == from->label) ++to;
      if (to - from > 1) sums.add({from, to});
    }
    if (!sums.are_shared() || sums.products <= most) continue;
    most = sums.products;
    found = {{}, column, sums.labels, std::min(1.0, sums.pairs / sums.squares)};
  }
  return found;
}

}  // namespace calsweep::analyses
