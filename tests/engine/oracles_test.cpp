// Figures of inference against their definitions in docs/methods.md, written out row by row.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "expect_rows.hpp"
#include "reference_statistics.hpp"
#include "shock_worlds.hpp"

namespace calsweep::test {
namespace {

using reference::normal_critical;
using reference::student_critical;
using reference::student_tails;
using OfRow = std::function<double(std::size_t)>;

double square(double value) { return value * value; }
double normal_tails(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

/// A figure of each row of a sample, summed by question.
struct ByQuestion {
  std::map<std::int64_t, double> sums;
  double total = 0, row_squares = 0, squares = 0;

  ByQuestion(const Sample& sample, const OfRow& term) {
    for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
      sums[sample.question[row]] += term(row);
      total += term(row);
      row_squares += square(term(row));
    }
    for (const auto& [question, sum] : sums) squares += sum * sum;
  }
  [[nodiscard]] double implied(double rho) const { return std::lerp(row_squares, squares, rho); }
  [[nodiscard]] double even_count() const { return total * total / squares; }
};

/// What is left of `values` once each of the columns is regressed out, by Gram and Schmidt.
std::vector<double> without(std::vector<double> values, std::vector<std::vector<double>> columns) {
  const auto take_out = [](std::vector<double>& from, const std::vector<double>& column) {
    const double times = std::inner_product(from.begin(), from.end(), column.begin(), 0.0) /
                         std::inner_product(column.begin(), column.end(), column.begin(), 0.0);
    for (std::size_t row = 0; row < from.size(); ++row) from[row] -= times * column[row];
  };
  for (std::size_t at = 0; at < columns.size(); ++at) {
    take_out(values, columns[at]);
    for (std::size_t later = at + 1; later < columns.size(); ++later)
      take_out(columns[later], columns[at]);
  }
  return values;
}

Plan bare_plan() {
  Plan plan = only_rule("width:10");
  plan.replicates = 0;
  return plan;
}

/// Uneven questions with no times, whose forecasts and prices are both noisy.
Sample priced_sample() {
  Dice dice(3);
  const markets::Rows rows = markets::uneven(300)(dice);
  const auto noisy = [&](double chance) {
    return std::clamp(std::round(1000 * moved(chance, 1, 0.5 * dice.normal())), 1.0, 999.0) / 1000;
  };
  Sample sample = markets::archive_of(rows, noisy);
  sample.time.clear();
  for (const markets::MarketRow& row : rows) {
    sample.market.push_back(noisy(row.chance));
    sample.topic.push_back(row.cluster % 3);
  }
  return sample;
}

TEST(Oracle, TheBlendAndWhatTheForecastsAdd) {
  const Sample sample = priced_sample();
  const std::vector<double>&said = sample.probability, &price = sample.market;
  const double rho = reference::cluster_correlation(reference::rows_of(sample, true));
  std::vector<double> steps, surprises;
  std::vector<std::vector<double>> controls(4);
  for (std::size_t row = 0; row < said.size(); ++row) {
    const double m = price[row];
    steps.push_back(said[row] - m);
    surprises.push_back(sample.outcome[row] - m);
    std::size_t at = 0;
    for (const double control : {1.0, m, m * (1 - m), m * (1 - m) * std::log(m / (1 - m))})
      controls[at++].push_back(control);
  }
  const auto deviation = [](double p) { return std::sqrt(p * (1 - p)); };
  const ByQuestion sizes(sample, [&](std::size_t row) { return square(steps[row]); });
  const ByQuestion gains(sample, [&](std::size_t row) { return steps[row] * surprises[row]; });
  const double blend = gains.total / sizes.total, freedom = sizes.even_count();
  double jackknife = 0;
  for (const auto& [question, size] : sizes.sums)
    jackknife += square((gains.total - gains.sums.at(question)) / (sizes.total - size) - blend);
  const auto implied = [&](const OfRow& factor) {
    return ByQuestion(sample, [&](std::size_t row) { return steps[row] * factor(row); })
        .implied(rho);
  };
  const double of_mix =
      blend * implied([&](std::size_t row) { return deviation(said[row]); }) +
      (1 - blend) * implied([&](std::size_t row) { return deviation(price[row]); }) +
      blend * (1 - blend) * implied([&](std::size_t row) { return steps[row]; });
  const double reach = std::max(student_critical(0.05, freedom) * std::sqrt(jackknife),
                                normal_critical(0.05) * std::sqrt(of_mix) / sizes.total);

  const std::vector<double> own = without(steps, controls), news = without(surprises, controls);
  const ByQuestion added(sample, [&](std::size_t row) { return own[row] * news[row]; });
  const ByQuestion spreads(sample,
                           [&](std::size_t row) { return own[row] * deviation(price[row]); });
  const double adds_p = std::max(student_tails(added.total / std::sqrt(added.squares), freedom),
                                 normal_tails(added.total / std::sqrt(spreads.implied(rho))));

  Plan plan = bare_plan();
  plan.baseline = "market";
  const Table skill = analyze_sample(sample, plan).tables.at("skill");
  ASSERT_TRUE(blend > 0 && blend < 1 && added.total > 0);
  expect_columns(skill, {{"blend_low", {blend - reach}}, {"blend_high", {blend + reach}}}, 1e-6);
  expect_column(skill, "adds_p", {adds_p}, {0, 1e-4});
}

TEST(Oracle, TheSubgroupsIntervals) {
  const Sample sample = priced_sample();
  const std::vector<reference::Row> rows = reference::rows_of(sample, true);
  const double rho = std::max(reference::cluster_correlation(rows),
                              reference::correlation(rows, {{"width", 10}, rows}));
  Plan plan = bare_plan();
  plan.search = {"topic"};
  const Table found = analyze_sample(sample, plan).tables.at("subgroups");
  for (int topic = 0; topic < 3; ++topic) {
    const Sample own = sample.subset([&](std::size_t row) { return sample.topic[row] == topic; });
    const auto residual = [&](std::size_t row) { return own.outcome[row] - own.probability[row]; };
    const ByQuestion sizes(own, [](std::size_t) { return 1; });
    const double gap = ByQuestion(own, residual).total / sizes.total, count = sizes.even_count();
    const ByQuestion centred(own, [&](std::size_t row) { return residual(row) - gap; });
    const ByQuestion spreads(own, [&](std::size_t row) {
      return std::sqrt(own.probability[row] * (1 - own.probability[row]));
    });
    const double seen = std::sqrt(centred.squares * count / (count - 1)) / sizes.total;
    const double implied = std::sqrt(spreads.implied(rho)) / sizes.total;
    const double reach =
        std::max(student_critical(0.05 / 3, count - 1) * seen, normal_critical(0.05 / 3) * implied);
    const double p_value =
        std::max(student_tails(gap / seen, count - 1), normal_tails(gap / implied));
    expect_columns(rows_where(found, "subgroup", fmt::format("topic={}", topic)),
                   {{"low", {gap - reach}},
                    {"high", {gap + reach}},
                    {"p_adjusted", {std::min(1.0, 3 * p_value)}}},
                   1e-6);
  }
}

TEST(Oracle, TheMeanGapUnderShocks) {
  constexpr int kDays = 50, kInDay = 40, kWaves = 12;
  Dice dice(1);
  Sample sample;
  std::vector<double> residuals(kDays);
  for (int day = 0; day < kDays; ++day) {
    const double chance = 0.2 + 0.6 * dice.uniform();
    for (int at = 0; at < kInDay; ++at) {
      sample.probability.push_back(0.5);
      sample.outcome.push_back(static_cast<std::int8_t>(dice.uniform() < chance));
      sample.time.push_back(1.7e9 + 86'400 * day);
      residuals[day] += sample.outcome.back() - 0.5;
    }
  }
  double variance = 0;
  for (int wave = 1; wave <= kWaves; ++wave) {
    double amplitude = 0;
    for (int day = 0; day < kDays; ++day)
      amplitude += std::cos(std::numbers::pi * wave * (day + 0.5) / kDays) * residuals[day];
    variance += 2 * square(amplitude) / kWaves;
  }
  const double gap = reference::mean(residuals) / kInDay;
  const double reach = student_critical(0.05, kWaves) * std::sqrt(variance) / (kDays * kInDay);
  Plan plan = bare_plan();
  expect_columns(
      analyze_sample(sample, plan).tables.at("slices"),
      {{"shared_shocks", {1}}, {"mean_gap_low", {gap - reach}}, {"mean_gap_high", {gap + reach}}},
      1e-6);
  plan.shocks = "none";
  expect_columns(analyze_sample(sample, plan).tables.at("slices"),
                 {{"shared_shocks", {0}}, {"mean_gap_high", {gap + 1.96 * 0.5 / std::sqrt(2000)}}},
                 1e-4);
}

TEST(Oracle, TheBoundOnTheError) {
  Dice dice(2);
  Sample sample =
      markets::archive_of(markets::between(2000, 0.05, 0.95)(dice), markets::with_slope(0.7));
  sample.time.clear();
  const std::vector<reference::Row> rows = reference::rows_of(sample, true);
  const auto implied = [](const reference::Row& row) { return row.p() * (1 - row.p()); };
  double whole = 0, before = 0;
  for (const reference::Row& row : rows) whole += implied(row);
  std::array<double, 20> sums = {}, seen = {}, calibrated = {};
  for (const reference::Row& row : rows) {
    const auto zone =
        static_cast<std::size_t>(20 * std::exchange(before, before + implied(row)) / whole);
    sums[zone] += row.outcome - row.p();
    seen[zone] += square(row.outcome - row.p());
    calibrated[zone] += implied(row);
  }
  double bound = 0;
  for (std::size_t first = 0; first < sums.size(); ++first) {
    double sum = 0, squares = 0, variance = 0;
    for (std::size_t last = first; last < sums.size(); ++last) {
      sum += sums[last];
      const double error = std::sqrt(std::max(squares += seen[last], variance += calibrated[last]));
      bound = std::max(bound, (std::abs(sum) + student_critical(0.1, 1999) * error) / 2000);
    }
  }
  // The product centres its variances, and shares a zone's between its halves.
  expect_column(analyze_sample(sample, bare_plan()).tables.at("slices"), "error_bound", {bound},
                {0, 0.02});
}

TEST(Oracle, ConfidentErrorsAreCountedOnceForEachQuestion) {
  Sample sample;
  for (int row = 0; row < 4000; ++row) {
    const int question = row / 2;
    sample.question.push_back(question);
    sample.probability.push_back(question < 1000 ? 0.5 : 0.9999);
    sample.outcome.push_back(
        static_cast<std::int8_t>(question < 1000 ? question % 2 : question >= 1006));
  }
  const double mean = 2 * 2000 * 0.0001;
  double fewer = 0;
  for (int count = 0; count < 6; ++count)
    fewer += std::exp(-mean) * std::pow(mean, count) / std::tgamma(count + 1);
  expect_column(analyze_sample(sample, bare_plan()).tables.at("slices"), "calibration_p",
                {84 * (1 - fewer)}, {0, 1e-5});
}

TEST(Oracle, AHeadStartIsTakenOutAlongItsLine) {
  // The first side says a half, and the second's Brier score is lower by 0.02 + 0.2 x.
  Sample sample;
  constexpr int kQuestions = 400;
  for (int row = 0; row < 2 * kQuestions; ++row) {
    const int question = row / 2;
    const double head_start = row % 2 * (question % 5) / 10.0;
    const double miss = row % 2 == 0 ? 0.5 : std::sqrt(0.25 - 0.02 - 0.2 * head_start);
    sample.question.push_back(question);
    sample.model.emplace_back(row % 2 == 0 ? "a" : "b");
    sample.outcome.push_back(static_cast<std::int8_t>(question % 2));
    sample.probability.push_back(question % 2 == 1 ? 1 - miss : miss);
    sample.deadline.push_back(86'400.0 * (20'000 + question) + 40'000);
    sample.time.push_back(sample.deadline.back() - 10'000 * (1 - head_start));
  }
  Plan plan = bare_plan();
  plan.compare = "model";
  plan.deadline = "deadline";
  plan.as_of = "2040-01-01";
  expect_columns(analyze_sample(sample, plan).tables.at("comparisons"),
                 {{"head_start", {0.2}}, {"difference", {0.02}}}, 1e-6);
  plan.pair_by = {"question"};
  expect_columns(analyze_sample(sample, plan).tables.at("comparisons"),
                 {{"head_start", {0.2}}, {"difference", {0.06}}}, 1e-6);
}

}  // namespace
}  // namespace calsweep::test
