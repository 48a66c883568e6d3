// Which forecasts of two sides are matched in one cluster: within a question, those of each day
// that both have, or else all of them.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable_math.hpp"
#include "kernels/shared/pair_counters.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// The means of some forecasts.
struct MeanForecast {
  double scores[kScores];
  double swings[kScores];  ///< The score with an event, less that with none.
  double residual;         ///< y - p
  double deviation;        ///< The root of p (1 - p).

  CALSWEEP_HOST_DEVICE static MeanForecast of(ForecastKey key) {
    const Tick tick = tick_of(key);
    const bool happened = outcome_of(key) == Outcome::yes;
    const double losses[] = {log_loss(tick, false), log_loss(tick, true)};
    const double p = static_cast<std::int32_t>(tick) / 1e9;
    const double residual = residual_ticks(key) / 1e9;
    const double variance = p * (1 - p);
    return {{residual * residual, happened ? losses[1] : losses[0]},
            {1 - 2 * p, losses[1] - losses[0]},
            residual,
            sqrt(variance > 1e-9 ? variance : 1e-9)};
  }

  CALSWEEP_HOST_DEVICE static std::int32_t residual_ticks(ForecastKey key) {
    return static_cast<std::int32_t>((key & 1U) * kTicksInOne - tick_of(key));
  }

  /// Takes in forecasts that are `share` of all so far. Equal ones change no bit.
  CALSWEEP_HOST_DEVICE void pool(const MeanForecast& more, double share) {
    for (std::uint32_t score = 0; score < kScores; ++score) {
      scores[score] += share * (more.scores[score] - scores[score]);
      swings[score] += share * (more.swings[score] - swings[score]);
    }
    residual += share * (more.residual - residual);
    deviation += share * (more.deviation - deviation);
  }
};

/// A side's equal rows of one question and day.
struct EqualRows {
  double residual;  ///< Their part of the day's mean residual, in ticks.
  std::uint32_t cell;
  std::uint32_t bin_sum;  ///< Where the side's residual in their bin is gathered.
};

/// A side's rows of one question and day.
struct SideDay {
  MeanForecast mean;
  double weight;
  std::uint64_t question;
  std::uint32_t day;
  std::uint32_t rows;
  IndexRange equal_rows;
  std::uint32_t question_end;  ///< In a question's first day: the next question's first.
};

/// A side's rows in one cluster. Its days rise by question and day.
struct SideInCluster {
  std::uint32_t number;
  IndexRange days;
  IndexRange equal_rows;

  /// Whether it says one thing on one day, as most do.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool is_lone() const { return equal_rows.size == 1; }
  /// If so, it is the same with sizes that the compiler knows.
  [[nodiscard]] CALSWEEP_HOST_DEVICE SideInCluster as_lone() const {
    return {number, {days.first, 1}, {equal_rows.first, 1}};
  }
};

/// One side's part in a match.
struct MatchedDays {
  IndexRange days;
  IndexRange equal_rows;  ///< Of the first day.
  std::uint32_t rows;
  double weight;
  const MeanForecast& mean;

  /// Calls `visit(equal_rows, residual)` with residuals in ticks that add up to `pairs` means.
  template <class Visit>
  CALSWEEP_HOST_DEVICE void for_each_residual(const SideDay* all_days, const EqualRows* all_equal,
                                              double pairs, const Visit& visit) const {
    const auto visit_day = [&](IndexRange own, double times) {
      const EqualRows* equal = all_equal + own.first;
      for (std::size_t at = 0; at < own.size; ++at) visit(equal[at], times * equal[at].residual);
    };
    if (days.size == 1) return visit_day(equal_rows, pairs);
    for (std::uint32_t day = days.first; day < days.end(); ++day) {
      visit_day(all_days[day].equal_rows, pairs * all_days[day].weight / weight);
    }
  }
};

struct Match {
  MatchedDays first, second;
  bool apart;  ///< The sides have no day of it in common.

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t pairs() const {
    return first.rows < second.rows ? first.rows : second.rows;
  }
  /// It counts as much as its lighter side does.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double weight() const {
    return first.weight < second.weight ? first.weight : second.weight;
  }
};

struct Matcher {
  const SideDay* days;
  bool by_day;

  /// Calls `take(match)` for each match, in an order that only the rows decide.
  template <class Take>
  CALSWEEP_HOST_DEVICE void for_each(const SideInCluster& first, const SideInCluster& second,
                                     Take& take) const {
    std::uint32_t one = first.days.first, other = second.days.first;
    while (one < first.days.end() && other < second.days.end()) {
      const SideDay& left = days[one];
      const SideDay& right = days[other];
      if (left.question == right.question) {
        in_question({one, left.question_end - one}, {other, right.question_end - other}, take);
      }
      if (left.question <= right.question) one = left.question_end;
      if (right.question <= left.question) other = right.question_end;
    }
  }

  /// The same, with no loops, for sides that each say one thing.
  template <class Take>
  CALSWEEP_HOST_DEVICE void for_lone(const SideInCluster& first, const SideInCluster& second,
                                     Take& take) const {
    const SideDay& left = days[first.days.first];
    const SideDay& right = days[second.days.first];
    if (left.question != right.question) return;
    take(Match{{first.days, first.equal_rows, left.rows, left.weight, left.mean},
               {second.days, second.equal_rows, right.rows, right.weight, right.mean},
               left.day != right.day});
  }

 private:
  template <class Take>
  CALSWEEP_HOST_DEVICE void in_question(IndexRange first, IndexRange second, Take& take) const {
    bool share_a_day = false;
    for (std::uint32_t one = first.first, other = second.first;
         one < first.end() && other < second.end();) {
      const SideDay& left = days[one];
      const SideDay& right = days[other];
      if (left.day == right.day) {
        share_a_day = true;
        if (!by_day) break;
        take(Match{{{one, 1}, left.equal_rows, left.rows, left.weight, left.mean},
                   {{other, 1}, right.equal_rows, right.rows, right.weight, right.mean},
                   false});
      }
      one += left.day <= right.day ? 1 : 0;
      other += right.day <= left.day ? 1 : 0;
    }
    if (share_a_day && by_day) return;
    MeanForecast left, right;
    take(Match{pooled(first, left), pooled(second, right), !share_a_day});
  }

  CALSWEEP_HOST_DEVICE MatchedDays pooled(IndexRange own, MeanForecast& mean) const {
    mean = days[own.first].mean;
    std::uint32_t rows = days[own.first].rows;
    double weight = days[own.first].weight;
    for (std::uint32_t at = own.first + 1; at < own.end(); ++at) {
      rows += days[at].rows;
      weight += days[at].weight;
      mean.pool(days[at].mean, days[at].weight / weight);
    }
    return {own, days[own.first].equal_rows, rows, weight, mean};
  }
};

}  // namespace calsweep::kernels
