#include "analyses/compare/leaderboard.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace calsweep::analyses {
namespace {

/// One side's Brier score less another's, on the forecasts that they share.
struct Meeting {
  double difference;
  double precision;
  Interval ends;  ///< They hold for all of the side's meetings at once. NaN if it was not tested.
};

class Standings {
 public:
  Standings(const PairSlice& layout, std::span<const PairFigures> pairs, double alpha)
      : sides_(layout.sides),
        meetings_(std::size_t{sides_} * sides_),
        rows_(sides_),
        scores_(sides_) {
    const bool any_tested =
        std::ranges::any_of(pairs, [](const PairFigures& pair) { return pair.freedom > 0; });
    const Level each(alpha), all(alpha / (sides_ - 1));
    for (std::uint32_t first = 0; first < sides_; ++first) {
      for (std::uint32_t second = first + 1; second < sides_; ++second) {
        const PairFigures& pair = pairs[layout.pair_of(first, second)];
        rows_[first] = pair.rows[0];
        rows_[second] = pair.rows[1];
        const auto [estimate, low, high, p_value] = pair.differences[0];
        if (std::isnan(any_tested ? low : estimate)) continue;
        const double critical = any_tested ? each.t(pair.freedom) : 1;
        const double widening = any_tested ? all.t(pair.freedom) / critical : 1;
        const double error = any_tested ? (high - low) / 2 / critical
                                        : 1 / std::sqrt(static_cast<double>(pair.pairs));
        const double precision = 1 / std::max(error * error, 1e-30);
        const Interval ends = {estimate - widening * (estimate - low),
                               estimate + widening * (high - estimate)};
        meetings_[first * sides_ + second] = {estimate, precision, ends};
        meetings_[second * sides_ + first] = {-estimate, precision, {-ends.high, -ends.low}};
      }
    }
    place_all();
  }

  /// By score. Sides with equal scores keep the order in which they were placed.
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }

  [[nodiscard]] LeaderboardRow row_of(std::uint32_t side) const {
    LeaderboardRow row = {"", 0, static_cast<std::int64_t>(rows_[side])};
    const std::uint32_t leader = order_.front();
    row.behind_best = scores_[side].value_or(kNoValue) - scores_[leader].value_or(kNoValue);
    double low = kNoValue, high = kNoValue;
    for (std::uint32_t other = 0; other < sides_; ++other) {
      if (const std::optional<Meeting>& met = meeting(side, other)) {
        low = std::fmax(low, met->ends.low);
        high = std::fmax(high, met->ends.high);
      }
    }
    if (std::isnan(low)) return row;
    row.low = std::fmin(std::clamp(low, 0.0, 1.0), row.behind_best);
    if (side == leader || meeting(side, leader))
      row.high = std::fmax(std::min(high, 1.0), row.behind_best);
    row.may_be_best = row.low == 0 ? 1 : 0;
    return row;
  }

 private:
  [[nodiscard]] const std::optional<Meeting>& meeting(std::uint32_t side,
                                                      std::uint32_t other) const {
    return meetings_[side * sides_ + other];
  }

  /// Sides with more rows are placed first, so that one which chose its questions moves no other.
  void place_all() {
    order_.resize(sides_);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(),
                             [&](std::uint32_t side) { return rows_[side]; });
    auto waiting = order_.begin();
    const auto meets_any = [&](std::uint32_t side) {
      const bool is_first = waiting == order_.begin();
      return std::any_of(order_.begin(), is_first ? order_.end() : waiting,
                         [&](std::uint32_t other) { return meeting(side, other).has_value(); });
    };
    for (auto next = waiting;
         (next = std::find_if(waiting, order_.end(), meets_any)) != order_.end(); ++waiting) {
      std::rotate(waiting, next, next + 1);
      scores_[*waiting] =
          waiting == order_.begin() ? 0 : score_of(*waiting, {order_.begin(), waiting});
    }
    std::stable_sort(order_.begin(), waiting, [&](std::uint32_t one, std::uint32_t other) {
      return scores_[one] < scores_[other];
    });
  }

  /// On easy questions all differences shrink. So the side's differences are regressed on the
  /// scores of those that it met, and it is put where a side would tie with it.
  [[nodiscard]] double score_of(std::uint32_t side, std::span<const std::uint32_t> placed) const {
    constexpr double kPullToOne = 4, kLeastSlope = 0.1;
    double precision = 0, score = 0, difference = 0, squares = 0, products = 0, least = 1;
    for (const std::uint32_t other : placed) {
      const std::optional<Meeting>& met = meeting(side, other);
      if (!met) continue;
      const double theirs = scores_[other].value_or(0);
      const double earlier = std::exchange(precision, precision + met->precision);
      const double share = met->precision / precision;
      squares += earlier * share * (theirs - score) * (theirs - score);
      products += earlier * share * (theirs - score) * (difference - met->difference);
      score = std::lerp(score, theirs, share);
      difference = std::lerp(difference, met->difference, share);
      least = std::min(least, theirs + met->difference);
    }
    const double slope = std::max((products + kPullToOne) / (squares + kPullToOne), kLeastSlope);
    // No lead is larger than one that was seen.
    return std::max(score + difference / slope, least);
  }

  std::uint32_t sides_;
  std::vector<std::optional<Meeting>> meetings_;
  std::vector<std::uint64_t> rows_;
  std::vector<std::optional<double>> scores_;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::vector<LeaderboardRow> leaderboard_rows(const ComparedSlice& slice,
                                             std::span<const PairFigures> pairs,
                                             const slicing::SliceCatalog& catalog,
                                             double confidence) {
  const Standings standings(slice.layout, pairs, 1 - confidence);
  std::vector<LeaderboardRow> rows;
  for (const std::uint32_t side : standings.order()) {
    LeaderboardRow& row = rows.emplace_back(standings.row_of(side));
    row.side = catalog.sides[slice.sides[side]];
    row.rank = std::isnan(row.behind_best) ? 0 : std::ssize(rows);
  }
  return rows;
}

}  // namespace calsweep::analyses
