#include "apps/simulate/daily_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "apps/simulate/draws.hpp"
#include "calsweep/error.hpp"

namespace calsweep::apps {

DailyPaths::DailyPaths(const Simulation& simulation, std::uint64_t key, std::int64_t archive_days)
    : key_(key),
      days_(simulation.days.value_or(1)),
      last_day_(archive_days - 1),
      questions_(simulation.questions.value_or(kDefaultPathQuestions)),
      base_rate_(simulation.base_rate) {
  if (days_ > last_day_) {
    throw InputError(fmt::format(
        "--days is {}, so no question would reach its deadline within --months {}: give at most {} "
        "days, or more months.",
        days_, simulation.months, last_day_));
  }
  const double not_due =
      simulation.not_due.value_or(static_cast<double>(days_) / static_cast<double>(archive_days));
  due_questions_ = questions_ - std::max<std::int64_t>(
                                    1, std::llround(not_due * static_cast<double>(questions_)));
  path_ends_.reserve(questions_);
  for (std::int64_t question = 0, end = 0; question < questions_; ++question) {
    end += path_of(question).length;
    path_ends_.push_back(end);
  }
}

/// Due questions open evenly over the days that leave them time, and the others over the rest.
std::int64_t DailyPaths::opening_day(std::int64_t question) const {
  if (question < due_questions_) return question * (last_day_ - days_ + 1) / due_questions_;
  return last_day_ - (questions_ - 1 - question) * days_ / (questions_ - due_questions_);
}

DailyPaths::Path DailyPaths::path_of(std::int64_t question) const {
  const auto [chance_draw, wait_draw] = uniforms(key_, question, Draw::outcome);
  const double chance = base_rate_ + std::min(base_rate_, 1 - base_rate_) * (2 * chance_draw - 1);
  const double hazard = -std::log1p(-chance) / static_cast<double>(days_);
  const double wait = -std::log(wait_draw) / hazard;
  const std::int64_t first_day = opening_day(question);
  const std::int64_t days_watched = std::min(days_, last_day_ - first_day);
  if (wait < static_cast<double>(days_watched)) {
    return {first_day, static_cast<std::int64_t>(wait) + 1, hazard, 1};
  }
  if (days_watched == days_) return {first_day, days_, hazard, 0};
  return {first_day, days_watched + 1, hazard, -1};
}

PathDay DailyPaths::at(std::int64_t index) const {
  const auto end = std::ranges::upper_bound(path_ends_, index);
  const std::int64_t question = end - path_ends_.begin();
  const Path path = path_of(question);
  const std::int64_t days_gone = index - (*end - path.length);
  return {.question = question,
          .day = path.first_day + days_gone,
          .deadline = path.first_day + days_,
          .chance = -std::expm1(-path.hazard * static_cast<double>(days_ - days_gone)),
          .outcome = path.outcome};
}

}  // namespace calsweep::apps
