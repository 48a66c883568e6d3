// Questions that ask "will it happen within so many days?", followed from day to day.
#pragma once

#include <cstdint>
#include <vector>

#include "apps/simulate/simulate.hpp"

namespace calsweep::apps {

/// One question at the start of one day. Days count from the archive's first.
struct PathDay {
  std::int64_t question;
  std::int64_t day;
  std::int64_t deadline;
  double chance;        ///< That it happens in the days left.
  std::int8_t outcome;  ///< As known at the archive's end; -1 if still open.
};

/// A question whose chance over T days is c has the daily hazard h = -log(1 - c) / T. Its wait is
/// exponential and so has no memory: with d days left, the chance is 1 - exp(-h d).
///
/// The archive ends at the start of its last day. The last question opens then, so that this end is
/// the latest time of any row.
class DailyPaths {
 public:
  /// Throws InputError if no question could reach its deadline in `archive_days`.
  DailyPaths(const Simulation& simulation, std::uint64_t key, std::int64_t archive_days);

  [[nodiscard]] std::int64_t questions() const { return questions_; }
  /// The days on which a question is forecast, summed over the questions.
  [[nodiscard]] std::int64_t size() const { return path_ends_.back(); }
  /// In order of question, then of day.
  [[nodiscard]] PathDay at(std::int64_t index) const;

 private:
  struct Path {
    std::int64_t first_day;
    std::int64_t length;
    double hazard;
    std::int8_t outcome;
  };

  [[nodiscard]] std::int64_t opening_day(std::int64_t question) const;
  [[nodiscard]] Path path_of(std::int64_t question) const;

  std::uint64_t key_;
  std::int64_t days_;
  std::int64_t last_day_;
  std::int64_t questions_;
  std::int64_t due_questions_ = 0;  ///< They come first.
  double base_rate_;
  std::vector<std::int64_t> path_ends_;  ///< Running sums of the paths' lengths.
};

}  // namespace calsweep::apps
