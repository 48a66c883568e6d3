#include "apps/simulate/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

constexpr std::uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

enum class Draw : std::uint64_t { outcome, time, market, row, count };

/// Two uniform numbers inside (0, 1).
std::pair<double, double> uniforms(std::uint64_t key, std::int64_t index, Draw draw) {
  const std::uint64_t counter =
      index * static_cast<std::uint64_t>(Draw::count) + static_cast<std::uint64_t>(draw);
  const std::uint64_t bits = mix_bits(key + counter * kGoldenRatio);
  const auto unit = [](std::uint32_t half) { return (half + 0.5) * 0x1p-32; };
  return {unit(bits >> 32), unit(bits)};
}

/// A symmetric step from `rank`, reflected at 0 and 1, which keeps a uniform rank uniform.
double wander(double rank, double uniform, double reach) {
  return 1 - std::abs(1 - std::abs(rank + reach * (2 * uniform - 1)));
}

template <class Number>
void require_within(std::string_view option, Number value, std::type_identity_t<Number> low,
                    std::type_identity_t<Number> high) {
  if (value >= low && value <= high) return;
  throw InputError(
      fmt::format("--{} is {}: give a value from {} to {}.", option, value, low, high));
}

void require_each_within(std::string_view option, const std::vector<double>& values, int models,
                         double low, double high) {
  if (values.empty() || std::ssize(values) > models) {
    throw InputError(fmt::format("--{} has {} values: give one, or one for each of the {} models.",
                                 option, values.size(), models));
  }
  for (const double value : values) require_within(option, value, low, high);
}

const Simulation& validated(const Simulation& settings) {
  require_within("rows", settings.rows, 1, 1'000'000'000'000);
  require_within("questions", settings.questions.value_or(0), 0, settings.rows);
  require_within("models", settings.models, 1, 100'000);
  require_within("months", settings.months, 1, 1200);
  require_within("decimals", settings.decimals.value_or(1), 1, 9);
  require_within("base-rate", settings.base_rate, 1e-6, 1 - 1e-6);
  require_within("disagreement", settings.disagreement, 0, 1);
  require_each_within("slope", settings.slope, settings.models, 0.01, 100);
  require_each_within("shift", settings.shift, settings.models, -20, 20);
  require_each_within("margin", settings.margin, settings.models, 0, 0.5);
  require_within("regime-shift", settings.regime_shift, -20, 20);
  require_within("regime-month", settings.regime_month, 1, settings.months);
  require_within("unresolved", settings.unresolved, 0, 1);
  return settings;
}

std::chrono::year_month_day parse_start(const std::string& text) {
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  char rest = 0;
  const bool read = std::sscanf(text.c_str(), "%4d-%2u-%2u%c", &year, &month, &day, &rest) == 3;
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (read && date.ok() && year >= 1000) return date;
  throw InputError(
      fmt::format("--start is '{}': give a date such as 2025-01-01.", printable(text)));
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
  double probability = std::abs(missed - on_outcome);
  if (const double shift = who.shift + extra_shift; shift != 0 || who.slope != 1) {
    const double logit = std::log(probability / (1 - probability));
    probability = 1 / (1 + std::exp((shift - logit) / who.slope));
  }
  return steps_ > 0 ? std::rint(probability * steps_) / steps_ : probability;
}

SimulatedRow RowGenerator::make_row(std::int64_t row) const {
  const std::int64_t question = question_of(row);
  const auto [outcome_draw, rank] = uniforms(key_, question, Draw::outcome);
  const auto [time_draw, resolved_draw] = uniforms(key_, question, Draw::time);
  const bool happened = outcome_draw < base_rate_;
  const std::int64_t time =
      begin_ + static_cast<std::int64_t>(time_draw * static_cast<double>(end_ - begin_));
  const double regime_shift =
      settings_.regime_shift * static_cast<double>((time >= regime_begin_) & (time < regime_end_));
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

void RowGenerator::fill(std::int64_t first, std::span<SimulatedRow> rows) const {
  // Two loops, so that the shuffle's mispredicted branches do not stall the arithmetic.
  for (SimulatedRow& row : rows) row.question = settings_.shuffled ? shuffled(first++) : first++;
  for (SimulatedRow& row : rows) row = make_row(row.question);
}

Forecasts SimulatedRows::forecasts() const& {
  Forecasts columns = {{"probability", std::span(probability)},
                       {"outcome", std::span(outcome)},
                       {"model", std::span(model)},
                       {"time", std::span(time)},
                       {"market", std::span(market)}};
  if (!question.empty()) columns.push_back({"question", std::span(question)});
  return columns;
}

SimulatedRows simulate(const Simulation& simulation) {
  const RowGenerator generator(simulation);
  std::vector<SimulatedRow> rows(simulation.rows);
  generator.fill(0, rows);
  SimulatedRows columns;
  for (const SimulatedRow& row : rows) {
    columns.probability.push_back(row.probability);
    columns.outcome.push_back(row.outcome);
    if (generator.has_questions()) columns.question.push_back(row.question);
    columns.model.push_back(generator.model_names()[row.model]);
    columns.time.push_back(row.time);
    columns.market.push_back(row.market);
  }
  return columns;
}

}  // namespace calsweep::apps
