#include "slicing/as_of.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "core/portable_math.hpp"
#include "core/scrambled.hpp"

namespace calsweep::slicing {
namespace {

using Questions = std::span<const DueQuestion>;  ///< By rising deadline.

/// In natural logarithms of a likelihood ratio.
constexpr double kJumpEvidence = 8, kRunEvidence = 7;
/// A smaller rise in the share of open questions is voiding or delay, and no edge of the archive.
constexpr double kLeastJump = 0.2;
constexpr double kLeanScore = 3;
/// So that one or two confident errors are no run.
constexpr double kLeastChance = 0.05;

double probability_of(const DueQuestion& question) {
  return static_cast<double>(tick_of(question.first)) / kTicksInOne;
}

double binomial_fit(double open, double all) {
  const auto term = [=](double count) { return count > 0 ? count * portable_log(count / all) : 0; };
  return term(open) + term(all - open);
}

std::optional<Time> before_open_ones_jump(Questions questions) {
  const auto is_open = [](const DueQuestion& own) { return !is_resolved(own.first); };
  const auto all = static_cast<double>(questions.size());
  const auto all_open = static_cast<double>(std::ranges::count_if(questions, is_open));
  std::optional<Time> found;
  double open = 0, best = binomial_fit(all_open, all) + kJumpEvidence;
  for (std::size_t at = 1; at < questions.size(); ++at) {
    open += is_open(questions[at - 1]) ? 1 : 0;
    const auto before = static_cast<double>(at);
    if (questions[at].deadline == questions[at - 1].deadline ||
        (all_open - open) / (all - before) < open / before + kLeastJump) {
      continue;
    }
    const double fit = binomial_fit(open, before) + binomial_fit(all_open - open, all - before);
    if (fit <= best) continue;
    best = fit;
    found = questions[at - 1].deadline;
  }
  return found;
}

std::optional<Time> before_last_run(Questions resolved) {
  const Outcome last = outcome_of(resolved.back().first);
  double surprise = 0;
  for (std::size_t at = resolved.size(); at-- > 0;) {
    if (outcome_of(resolved[at].first) != last)
      return surprise > kRunEvidence ? std::optional(resolved[at].deadline) : std::nullopt;
    const double yes = probability_of(resolved[at]);
    surprise -= portable_log(std::max(last == Outcome::yes ? yes : 1 - yes, kLeastChance));
  }
  return std::nullopt;
}

/// Without the latest thousandth, which may be mistyped.
Time latest_forecast(Questions questions) {
  std::vector<Time> times;
  for (const DueQuestion& question : questions) times.push_back(question.last_time);
  std::ranges::sort(times);
  return times[(times.size() - 1) * 999 / 1000];
}

bool later_ones_lean(Questions resolved, Time date) {
  struct Side {
    double count = 0, residuals = 0, variances = 0;
  } due, later;
  for (const DueQuestion& question : resolved) {
    Side& side = question.deadline > date ? later : due;
    const double yes = probability_of(question);
    ++side.count;
    side.residuals += (outcome_of(question.first) == Outcome::yes ? 1 : 0) - yes;
    side.variances += yes * (1 - yes);
  }
  if (due.count == 0 || later.count == 0) return false;
  const double lean = later.residuals / later.count - due.residuals / due.count;
  return std::abs(lean) > kLeanScore * std::sqrt(later.variances / (later.count * later.count) +
                                                 due.variances / (due.count * due.count));
}

}  // namespace

void DueQuestion::operator+=(const DueQuestion& more) {
  if (std::tie(more.first_time, more.first) < std::tie(first_time, first)) {
    first_time = more.first_time;
    first = more.first;
  }
  last_time = std::max(last_time, more.last_time);
}

void DueQuestions::add(const input::RowChunk& chunk) {
  const std::span<const ForecastKey> keys = chunk.keys;
  const std::span<const Time> deadlines = chunk.times[0];
  const std::span<const Time> times = chunk.times.back();
  const std::span<const std::uint64_t> clusters = chunk.clusters;
  const bool has_times = chunk.times.size() > 1;
  Time last_resolved = last_resolved_;
  std::uint64_t greatest_hash = sample_.greatest_hash();
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const Time deadline = deadlines[row], time = has_times ? times[row] : kNoTime;
    last_resolved = std::max(last_resolved, is_resolved(keys[row]) ? deadline : kNoTime);
    const std::uint64_t question =
        clusters.empty() ? scrambled(static_cast<std::uint64_t>(time)) + keys[row] : clusters[row];
    const std::uint64_t hash = scrambled(question + scrambled(deadline));
    if (hash > greatest_hash || !is_forecast(keys[row]) || deadline == kNoTime) continue;
    sample_.add({hash, deadline, time, time, keys[row]});
    greatest_hash = sample_.greatest_hash();
  }
  last_resolved_ = last_resolved;
}

void DueQuestions::add(const Seen& more) {
  sample_.add_all(more.questions);
  last_resolved_ = std::max(last_resolved_, more.last_resolved);
}

Time DueQuestions::as_of() const {
  std::vector<DueQuestion> questions = sample_.items();
  std::ranges::stable_sort(questions, {}, &DueQuestion::deadline);
  if (const auto date = before_open_ones_jump(questions)) return *date;
  std::vector<DueQuestion> resolved = questions;
  std::erase_if(resolved, [](const DueQuestion& own) { return !is_resolved(own.first); });
  if (resolved.empty()) return last_resolved_;
  if (const auto date = before_last_run(resolved)) return *date;
  const Time latest = latest_forecast(questions);
  return later_ones_lean(resolved, latest) ? latest : last_resolved_;
}

}  // namespace calsweep::slicing
