#include "apps/simulate/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "apps/simulate/draws.hpp"
#include "apps/simulate/validation.hpp"
#include "calsweep/error.hpp"

namespace calsweep::apps {
namespace {

constexpr std::int64_t kSecondsInDay = 86'400;

/// A symmetric step from `rank`, reflected at 0 and 1, which keeps a uniform rank uniform.
double wander(double rank, double uniform, double reach) {
  return 1 - std::abs(1 - std::abs(rank + reach * (2 * uniform - 1)));
}

}  // namespace

RowGenerator::RowGenerator(const Simulation& simulation)
    : settings_(validated(simulation)),
      questions_(has_questions() ? settings_.questions.value_or((settings_.rows + 2) / 3)
                                 : settings_.rows),
      key_(mix_bits(settings_.seed + kGoldenRatio)),
      steps_(settings_.decimals ? std::round(std::pow(10, *settings_.decimals)) : 0),
      // The range of chances is symmetric about it and ends on half steps.
      base_rate_(steps_ > 0 ? std::round(2 * steps_ * settings_.base_rate) / (2 * steps_)
                            : settings_.base_rate) {
  const std::size_t digits = std::to_string(settings_.models).size();
  for (int model = 0; model < settings_.models; ++model) {
    const auto own = [&](const std::vector<double>& all) { return all[model % all.size()]; };
    models_.push_back(
        forecaster(own(settings_.margin), own(settings_.slope), own(settings_.shift)));
    model_names_.push_back(fmt::format("m{:0{}}", model + 1, digits));
  }
  market_ = forecaster(0, 1, 0);
  const auto month_start = [start = parse_start(settings_.start)](int months) {
    const std::chrono::sys_days day = start + std::chrono::months(months);
    return std::chrono::sys_seconds(day).time_since_epoch().count();
  };
  begin_ = month_start(0);
  end_ = month_start(settings_.months);
  regime_begin_ = month_start(settings_.regime_month - 1);
  regime_end_ = month_start(settings_.regime_month);
  if (!settings_.days) return;
  const DailyPaths& paths = paths_.emplace(settings_, key_, (end_ - begin_) / kSecondsInDay);
  questions_ = paths.questions();
  settings_.rows = paths.size() * settings_.models;
  if (settings_.rows > kMostSimulatedRows) {
    throw InputError(fmt::format(
        "These paths have {} rows, and the limit is 1e12: lower --questions, --days or --models.",
        settings_.rows));
  }
}

RowGenerator::Forecaster RowGenerator::forecaster(double margin, double slope, double shift) const {
  double lowest = std::max(0.0, 2 * base_rate_ - 1) + margin;
  if (steps_ > 0) lowest = (std::round(lowest * steps_) + 0.5) / steps_;
  if (lowest > base_rate_ - 1e-12) {
    throw InputError(fmt::format(
        "No forecasts fit between --base-rate {} and --margin {}: lower the margin, move the base "
        "rate toward 0.5, or give more --decimals.",
        settings_.base_rate, margin));
  }
  return {lowest, slope, shift};
}

/// A bijection on the next power of two, repeated until it lands on a row.
std::int64_t RowGenerator::shuffled(std::int64_t row) const {
  const auto rows = static_cast<std::uint64_t>(settings_.rows);
  const auto bits = static_cast<int>(std::bit_width(rows));
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  std::uint64_t place = row;
  do {
    for (int round = 0; round < 4; ++round) {
      place = (place * kGoldenRatio + (key_ >> 8 * round)) & mask;
      place ^= place >> (bits + 1) / 2;
    }
  } while (place >= rows);
  return static_cast<std::int64_t>(place);
}

/// Uneven question q begins at row q + spare * sqrt(q / questions), so that each has a row.
std::int64_t RowGenerator::question_of(std::int64_t row) const {
  if (questions_ == settings_.rows) return row;
  const auto count = static_cast<double>(questions_);
  const double middle = static_cast<double>(row) + 0.5;
  double share = middle / static_cast<double>(settings_.rows);
  if (settings_.uneven) {
    const auto spare = static_cast<double>(settings_.rows - questions_);
    const double root = 2 * middle / (spare + std::sqrt(spare * spare + 4 * count * middle));
    share = root * root;
  }
  return std::min(static_cast<std::int64_t>(share * count), questions_ - 1);
}

double RowGenerator::forecast(const Forecaster& who, bool happened, double rank,
                              double extra_shift) const {
  // Selects by arithmetic: a branch on the outcome would be mispredicted half the time.
  const double missed = happened ? 0 : 1;
  const double low = who.lowest + missed * (1 - 2 * base_rate_);
  const double high = low + 2 * (base_rate_ - who.lowest);
  const double on_outcome = std::sqrt(low * low + rank * (high * high - low * low));
  return stated(who, std::abs(missed - on_outcome), extra_shift);
}

/// What a forecaster says when the truth is `chance`.
double RowGenerator::stated(const Forecaster& who, double chance, double extra_shift) const {
  double probability = chance;
  if (const double shift = who.shift + extra_shift; shift != 0 || who.slope != 1) {
    const double logit = std::log(probability / (1 - probability));
    probability = 1 / (1 + std::exp((shift - logit) / who.slope));
  }
  return steps_ > 0 ? std::rint(probability * steps_) / steps_ : probability;
}

double RowGenerator::regime_shift_at(std::int64_t time) const {
  return settings_.regime_shift *
         static_cast<double>((time >= regime_begin_) & (time < regime_end_));
}

SimulatedRow RowGenerator::make_row(std::int64_t row) const {
  const std::int64_t question = question_of(row);
  const auto [outcome_draw, rank] = uniforms(key_, question, Draw::outcome);
  const auto [time_draw, resolved_draw] = uniforms(key_, question, Draw::time);
  const bool happened = outcome_draw < base_rate_;
  const std::int64_t time =
      begin_ + static_cast<std::int64_t>(time_draw * static_cast<double>(end_ - begin_));
  const double regime_shift = regime_shift_at(time);
  const auto own_rank = [&, shared = rank](std::int64_t index, Draw draw) {
    return wander(shared, uniforms(key_, index, draw).first, settings_.disagreement);
  };
  const auto model = static_cast<std::int32_t>(row % settings_.models);
  return {
      .probability = forecast(models_[model], happened, own_rank(row, Draw::row), regime_shift),
      .market = forecast(market_, happened, own_rank(question, Draw::market), 0),
      .question = question,
      .time = time,
      .model = model,
      .outcome = static_cast<std::int8_t>(resolved_draw < settings_.unresolved ? -1 : happened)};
}

SimulatedRow RowGenerator::make_path_row(const DailyPaths& paths, std::int64_t row) const {
  const PathDay today = paths.at(row / settings_.models);
  const std::int64_t time = begin_ + today.day * kSecondsInDay;
  const auto model = static_cast<std::int32_t>(row % settings_.models);
  return {.probability = stated(models_[model], today.chance, regime_shift_at(time)),
          .market = stated(market_, today.chance, 0),
          .question = today.question,
          .time = time,
          .deadline = begin_ + today.deadline * kSecondsInDay,
          .model = model,
          .outcome = today.outcome};
}

void RowGenerator::fill(std::int64_t first, std::span<SimulatedRow> rows) const {
  // Two loops, so that the shuffle's mispredicted branches do not stall the arithmetic.
  for (SimulatedRow& row : rows) row.question = settings_.shuffled ? shuffled(first++) : first++;
  for (SimulatedRow& row : rows) {
    row = paths_ ? make_path_row(*paths_, row.question) : make_row(row.question);
  }
}

Forecasts SimulatedRows::forecasts() const& {
  Forecasts columns = {{"probability", std::span(probability)},
                       {"outcome", std::span(outcome)},
                       {"model", std::span(model)},
                       {"time", std::span(time)},
                       {"market", std::span(market)}};
  if (!question.empty()) columns.push_back({"question", std::span(question)});
  if (!deadline.empty()) columns.push_back({"deadline", std::span(deadline)});
  return columns;
}

SimulatedRows simulate(const Simulation& simulation) {
  const RowGenerator generator(simulation);
  std::vector<SimulatedRow> rows(generator.rows());
  generator.fill(0, rows);
  SimulatedRows columns;
  for (const SimulatedRow& row : rows) {
    columns.probability.push_back(row.probability);
    columns.outcome.push_back(row.outcome);
    if (generator.has_questions()) columns.question.push_back(row.question);
    columns.model.push_back(generator.model_names()[row.model]);
    columns.time.push_back(row.time);
    if (generator.has_deadlines()) columns.deadline.push_back(row.deadline);
    columns.market.push_back(row.market);
  }
  return columns;
}

}  // namespace calsweep::apps
