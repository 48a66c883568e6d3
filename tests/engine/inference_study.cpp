#include "inference_study.hpp"

#include <algorithm>
#include <numeric>

namespace calsweep::test {
namespace {

using markets::archive_of;
using markets::MarketRow;

Plan plan_for(bool names_deadlines, int replicates = 0) {
  Plan plan = only_rule("width:10");
  plan.replicates = replicates;
  plan.deadline = names_deadlines ? "deadline" : "none";
  if (names_deadlines) plan.as_of = "2040-01-01";
  return plan;
}

double bull(double chance) { return moved(chance, 1, 0.25); }
double bear(double chance) { return moved(chance, 1, -0.25); }
double expected_brier(double chance, double said) {
  return chance * (1 - chance) + (said - chance) * (said - chance);
}

Sample two_sides(markets::Rows rows, const std::vector<double>& first,
                 const std::vector<double>& second) {
  const std::size_t size = rows.size();
  rows.resize(2 * size);
  std::copy_n(rows.begin(), size, rows.begin() + std::ssize(first));
  Sample sample = archive_of(rows, markets::honest);
  std::ranges::copy(second, std::ranges::copy(first, sample.probability.begin()).out);
  sample.model.assign(size, "a");
  sample.model.resize(2 * size, "b");
  return sample;
}

/// Intervals are held against the mean, over all archives, of what each archive should have shown.
class Intervals {
 public:
  void add(const std::string& name, const Estimate& estimate, double expected,
           std::size_t bin = 0) {
    if (!std::isnan(expected)) kept_[{name, bin}].emplace_back(estimate, expected);
  }
  [[nodiscard]] double truth(const std::string& name, std::size_t bin) const {
    double sum = 0;
    for (const auto& [estimate, expected] : kept_.at({name, bin})) sum += expected;
    return sum / static_cast<double>(kept_.at({name, bin}).size());
  }
  void score(Scorecard& card) const {
    for (const auto& [key, kept] : kept_) {
      const double mean = truth(key.first, key.second);
      for (const auto& [estimate, expected] : kept)
        card.add_interval(key.first, estimate, mean, key.second);
    }
  }

 private:
  std::map<std::pair<std::string, std::size_t>, std::vector<std::pair<Estimate, double>>> kept_;
};

double mean_over(const markets::Rows& rows, const std::function<double(double)>& of_chance) {
  double sum = 0;
  for (const MarketRow& row : rows) sum += of_chance(row.chance);
  return sum / static_cast<double>(rows.size());
}

double bull_less_bear(double chance) {
  return expected_brier(chance, bull(chance)) - expected_brier(chance, bear(chance));
}

bool has_verdict(const Results& results, const char* verdict) {
  return results.tables.at("slices").texts("verdict")[0] == verdict;
}

bool any_is_miscalibrated(const Results& results) {
  return std::ranges::count(results.tables.at("slices").texts("verdict"), "miscalibrated") > 0;
}

/// The largest mean gap over any run of 20 zones with equal shares of p (1 - p).
double true_error(markets::Rows rows, const markets::Distortion& say) {
  constexpr int kZones = 20;
  std::ranges::sort(rows, {}, &MarketRow::chance);
  const auto variance = [&](double chance) { return say(chance) * (1 - say(chance)); };
  const double each = mean_over(rows, variance) * static_cast<double>(rows.size()) / kZones;
  std::vector<double> gap_before = {0};
  double gap = 0, so_far = 0, last = -1;
  for (const MarketRow& row : rows) {
    const double said = say(row.chance);
    if (std::exchange(last, said) != said &&
        so_far >= each * static_cast<double>(gap_before.size()))
      gap_before.push_back(gap);
    gap += row.chance - said;
    so_far += variance(row.chance);
  }
  gap_before.push_back(gap);
  const auto [least, most] = std::ranges::minmax(gap_before);
  return (most - least) / static_cast<double>(rows.size());
}

}  // namespace

Plan plan_for(const ShockWorld& world, int replicates) {
  Plan plan = plan_for(world.names_deadlines, replicates);
  plan.shocks = world.shocks;
  return plan;
}

std::string verdict_of(const Results& results, const char* method) {
  const Table& table = results.tables.at("recalibration");
  const auto& methods = table.texts("method");
  return table.texts("verdict").at(std::ranges::find(methods, method) - methods.begin());
}

Sample drifting(const markets::Rows& rows, const Drift& drift) {
  Sample sample = archive_of(rows, drift.before);
  const auto first = static_cast<std::size_t>(drift.change * static_cast<double>(rows.size()));
  for (std::size_t row = first; row < rows.size(); ++row)
    sample.probability[row] = drift.after(rows[row].chance);
  return sample;
}

Measured measure_shocks(const ShockWorld& world, int archives) {
  Scorecard card;
  Intervals intervals;
  std::vector<Table> bins_of_archives;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = world.market(dice);
    Sample sample = archive_of(rows, markets::honest);
    if (!world.has_questions) sample.question.clear();
    const Results results = analyze_sample(sample, plan_for(world, 256));
    const Table& slices = results.tables.at("slices");
    card.add("miscalibrated", true, has_verdict(results, "miscalibrated"));
    card.add("shared_shocks", true, slices.integers("shared_shocks")[0] == 1);
    card.add("dependent_clusters", has_verdict(results, "miscalibrated"),
             has_finding(results, "dependent_clusters"));
    intervals.add("mean_gap", estimate_in(slices, "mean_gap", "mean_gap_"), 0);
    intervals.add("slope", estimate_in(slices, "slope", "slope_"), 1);
    intervals.add("brier", estimate_in(slices, "brier", "brier_"),
                  mean_over(rows, [](double chance) { return expected_brier(chance, chance); }));
    const Table& bins = bins_of_archives.emplace_back(results.tables.at("bins"));
    for (std::size_t bin = 0; bin < bins.rows(); ++bin) {
      intervals.add("rate", estimate_in(bins, "event_rate", "rate_", bin),
                    bins.numbers("mean_probability")[bin], bin);
    }
    if (!world.has_questions) continue;

    Plan paired = plan_for(world, 0);
    paired.compare = "model";
    const Results race = analyze_sample(
        two_sides(rows, archive_of(rows, bull).probability, archive_of(rows, bear).probability),
        paired);
    intervals.add("paired", estimate_in(race.tables.at("comparisons"), "difference", ""),
                  mean_over(rows, bull_less_bear));
    card.add("ruled out", true, race.tables.at("leaderboard").integers("may_be_best")[1] == 0);
  }
  intervals.score(card);
  for (const Table& bins : bins_of_archives) {
    bool holds = true;
    for (std::size_t bin = 0; bin < bins.rows(); ++bin) {
      if (bins.integers("count")[bin] == 0) continue;
      holds &= !estimate_in(bins, "event_rate", "band_", bin).misses(intervals.truth("rate", bin));
    }
    card.add("band", true, holds);
  }
  return card.measured();
}

Measured measure_answers_under_shocks(const ShockWorld& world, int archives) {
  Scorecard card;
  Intervals intervals;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = world.market(dice);
    Sample sample = archive_of(rows, markets::honest);
    for (const MarketRow& row : rows) {
      sample.market.push_back(bear(row.chance));
      sample.topic.push_back(row.cluster % 3);
      sample.venue.push_back(row.cluster / 3 % 4);
    }
    if (!world.has_questions) sample.question.clear();
    Plan plan = plan_for(world, 0);
    plan.baseline = "market";
    plan.search = {"topic", "venue"};
    plan.recalibrate = true;
    const Results results = analyze_sample(sample, plan);
    const Table& skill = results.tables.at("skill");
    intervals.add("skill", estimate_in(skill, "difference", ""), mean_over(rows, [](double chance) {
                    return expected_brier(chance, chance) - expected_brier(chance, bear(chance));
                  }));
    intervals.add("blend", estimate_in(skill, "blend", "blend_"), 1);
    card.add("subgroup_gap", true, has_finding(results, "subgroup_gap"));
    card.add("map", true, verdict_of(results, "spline") == "better");

    // A forecaster that knows nothing, but is a bull for months and then a bear.
    sample.market = sample.probability;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const bool is_early = std::fmod(rows[row].day, 180) < 90;
      sample.probability[row] = is_early ? bull(rows[row].chance) : bear(rows[row].chance);
    }
    plan = plan_for(world, 0);
    plan.baseline = "market";
    card.add("adds_to_baseline", true,
             has_finding(analyze_sample(sample, plan), "adds_to_baseline"));

    sample.probability = sample.market;
    plan = plan_for(world, 128);
    plan.period = "quarter";
    const Results by_quarter = analyze_sample(sample, plan);
    card.add("gap finding", true,
             has_finding(by_quarter, "period_gap") || has_finding(by_quarter, "repeated_gap"));
    card.add("any quarter", true, any_is_miscalibrated(by_quarter));
    for (const MarketRow& row : rows) sample.model.push_back(std::to_string(row.cluster % 12));
    plan = plan_for(world, 0);
    plan.by = {"model"};
    card.add("any group", true, any_is_miscalibrated(analyze_sample(sample, plan)));
  }
  intervals.score(card);
  return card.measured();
}

Measured measure_alarms(const markets::Market& market, const Drift& drift,
                        double days_between_looks, int runs) {
  Plan plan = plan_for(true);
  plan.bins = "width:2";
  plan.monitor = true;
  Scorecard card;
  for (int run = 1; run <= runs; ++run) {
    Dice dice(run);
    const markets::Rows rows = market(dice);
    const Sample sample = drifting(rows, drift);
    const auto [first, last] = std::ranges::minmax(rows, {}, &MarketRow::deadline);
    const double start =
        drift.change < 1 ? std::lerp(first.deadline, last.deadline, drift.change) : first.deadline;
    bool alarm = false;
    // From the last look backwards, so that the whole archive is among them.
    for (int look = 0; !alarm && last.deadline - look * days_between_looks >= start; ++look) {
      const double day = last.deadline - look * days_between_looks;
      const Sample due = sample.subset([&](std::size_t row) { return rows[row].deadline <= day; });
      alarm = has_finding(analyze_sample(due, plan), "alarm");
    }
    card.add("alarm", true, alarm);
  }
  return card.measured();
}

Measured measure_errors(const markets::Market& market, const markets::Distortion& say,
                        int archives) {
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = market(dice);
    const Results results = analyze_sample(archive_of(rows, say), plan_for(true));
    const Table& slices = results.tables.at("slices");
    card.add("error_bound", true, slices.numbers("error_bound")[0] >= true_error(rows, say));
    card.add("within_tolerance", true, slices.integers("within_tolerance")[0] == 1);
    card.add("miscalibrated", true, has_verdict(results, "miscalibrated"));
    for (const char* kind : {"confident_errors", "no_skill", "overconfident", "underconfident",
                             "leans_yes", "leans_no", "local_gap"})
      card.add(kind, true, has_finding(results, kind));
  }
  return card.measured();
}

Measured measure_maps(const markets::Market& market, const Drift& drift, int archives) {
  Plan plan = plan_for(true);
  plan.recalibrate = true;
  Scorecard card;
  double at_one_percent = 0;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const Results results = analyze_sample(drifting(market(dice), drift), plan);
    card.add("ships", true, verdict_of(results, "spline") == "better");
    card.add("stale", true, verdict_of(results, "spline") == "stale");
    const Table& maps = results.tables.at("recalibration_final");
    const std::size_t lower_tail = maps.rows() - 3;
    at_one_percent +=
        moved(0.01, maps.numbers("slope")[lower_tail], maps.numbers("intercept")[lower_tail]);
  }
  Measured measured = card.measured();
  measured.shares["at 0.01"] = at_one_percent / archives;
  return measured;
}

Measured measure_race(const Race& race, int archives) {
  constexpr int kQuestions = 1000;
  constexpr double kTradingDay = 0.3;
  Plan plan = plan_for(race.names_deadlines);
  plan.compare = "model";
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    markets::Rows rows;
    std::array<std::vector<double>, 2> said, days;
    for (int at = 0; at < kQuestions; ++at) {
      // A random walk has this much of its variance left when each side is asked.
      const auto left_at = [&](double mean) {
        return mean + race.jitter * 0.7 * (dice.uniform() - 0.5);
      };
      const std::array left = {left_at(0.65), left_at(0.65 - race.lag)};
      const std::size_t earlier = left[0] > left[1] ? 0 : 1, later = 1 - earlier;
      std::array<double, 2> level = {};
      level[earlier] = dice.normal() * std::sqrt(1.5 - left[earlier]);
      level[later] = level[earlier] + dice.normal() * std::sqrt(left[earlier] - left[later]);
      const double close = std::floor(at / 3.0) + 0.4;
      rows.push_back({0, level[later] + dice.normal() * std::sqrt(left[later]) > 0, at, 0, close});
      for (const std::size_t side : {0, 1}) {
        const double chance =
            std::clamp(normal_below(level[side] / std::sqrt(left[side])), 1e-4, 1 - 1e-4);
        said[side].push_back(moved(chance, 1, side == 1 ? race.noise * dice.normal() : 0));
        days[side].push_back(kTradingDay * left[side]);
      }
    }
    Sample sample = two_sides(rows, said[0], said[1]);
    for (std::size_t row = 0; row < sample.time.size(); ++row)
      sample.time[row] = sample.deadline[row] - 86'400 * days[row / kQuestions][row % kQuestions];
    const Results results = analyze_sample(sample, plan);
    const Estimate brier = estimate_in(results.tables.at("comparisons"), "difference", "");
    card.add("head_start", true, has_finding(results, "head_start"));
    card.add("first wins", true, brier.high < 0);
    card.add("second wins", true, brier.low > 0);
  }
  return card.measured();
}

}  // namespace calsweep::test
