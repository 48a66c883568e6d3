// Prints tables of shocks, errors, drift, maps, head starts and dates, for docs/validation.md.
// Usage: inference_study [ARCHIVES [shocks|answers|edges|changes|alarms|errors|maps|races|dates]]
#include "tests/engine/inference_study.hpp"

#include <cstdlib>

#include "bench/study_table.hpp"
#include "tests/engine/answers_study.hpp"
#include "tests/engine/snapshot_study.hpp"

namespace {

using namespace calsweep::test;
using namespace calsweep::test::markets;
template <class World>
using Worlds = std::vector<std::pair<std::string, World>>;
using Trial = std::function<Measured()>;

Worlds<ShockWorld> shock_worlds() {
  return {{"Independent 30-day questions", {assets({.share = 0})}},
          {"30% of their variance is one market's", {assets({})}},
          {"the same, under `--shocks none`", {.market = assets({}), .shocks = "none"}},
          {"the same, deadlines not named", {assets({}), false}},
          {"5% is", {assets({.share = 0.05})}},
          {"all is", {assets({.share = 1})}},
          {"Mixed horizons", {assets({.has_mixed_horizons = true})}},
          {"90-day horizons", {assets({.horizon = 90})}},
          {"Repeated forecasts", {assets({.questions = 300, .days_between_forecasts = 3})}},
          {"A growing archive", {assets({.grows = true})}},
          {"Both directions are asked", {assets({.share = 0.6, .has_both_signs = true})}},
          {"Crashes", {assets({.has_crashes = true})}},
          {"Four markets", {assets({.markets = 4})}},
          {"Long shots", {assets({.questions = 5000, .least_z = -3.1, .most_z = -2.3})}},
          {"Ladders, with only the contract's id", {loose_ladders()}},
          {"15-minute markets on six coins", {quarter_hours()}},
          {"Coin flips among independent questions", {coin_flips_among_others()}},
          {"A daily shock, no question column",
           {assets({.questions = 8000, .horizon = 1}), false, false}},
          {"Four elections", {elections(4)}},
          {"One election", {elections(1)}},
          {"Long regimes", {long_regimes()}}};
}

void print_trials(const Worlds<Trial>& trials, const std::vector<std::string>& columns) {
  StudyTable(trials, [](const Trial& trial) { return trial(); }).print_shares(columns);
}

void print_shocks(int archives) {
  const StudyTable table(shock_worlds(),
                         [&](const ShockWorld& world) { return measure_shocks(world, archives); });
  table.print_shares({"shared_shocks", "miscalibrated", "dependent_clusters", "band", "rate",
                      "mean_gap", "slope", "brier", "paired", "ruled out"});
  table.print_widths({"rate", "mean_gap", "slope", "brier", "paired"});
}

void print_answers(int archives) {
  StudyTable(
      shock_worlds(),
      [&](const ShockWorld& world) { return measure_answers_under_shocks(world, archives / 2); })
      .print_shares({"skill", "blend", "adds_to_baseline", "subgroup_gap", "map", "gap finding",
                     "any quarter", "any group"});
}

Worlds<ShockWorld> with_independent_worlds() {
  Worlds<ShockWorld> worlds = {{"200 independent questions", {stream(200)}},
                               {"Uneven questions", {uneven(600), false}},
                               {"Daily quotes of rival contracts", {rivals(60, 5, 10), false}},
                               {"Daily quotes until a barrier is touched", {barriers(300), false}}};
  std::ranges::copy(shock_worlds(), std::back_inserter(worlds));
  return worlds;
}

void print_edges(int archives) {
  const StudyTable table(with_independent_worlds(), [&](const ShockWorld& world) {
    return measure_edges(world, archives / 2);
  });
  table.print_shares({"noisy", "bull", "real", "bins", "blend ships"});
  table.print_widths({"noisy", "bull", "real"});
}

void print_changes(int archives) {
  Worlds<Trial> trials;
  const auto add = [&](const std::string& name, const ShockWorld& world, const Drift& drift) {
    trials.emplace_back(name, [=] { return measure_changes(world, drift, archives); });
  };
  for (const auto& [name, world] : with_independent_worlds()) add(name, world, {});
  add("Open questions, deadlines not named", {unfinished(1500, 120), false}, {});
  add("Slope 0.6 throughout", {stream(3000)}, {with_slope(0.6)});
  add("A shift of 0.6 in the last fifth of 20,000", {stream(20'000)},
      {honest, with_shift(0.6), 0.8});
  add("the same, of 2,000", {stream(2000)}, {honest, with_shift(0.6), 0.8});
  add("the same, of 20,000 with 5% of their variance shared",
      {assets({.questions = 20'000, .share = 0.05})}, {honest, with_shift(0.6), 0.8});
  add("A slope of 0.6 in the first half of 5,000", {stream(5000)}, {with_slope(0.6), honest, 0.5});
  print_trials(trials, {"changed", "dated", "mean_gap"});
}

void print_alarms(int archives) {
  Worlds<Trial> trials;
  const auto add = [&](const std::string& name, const Market& market, const Drift& drift,
                       double days) {
    trials.emplace_back(name, [=] { return measure_alarms(market, drift, days, archives / 4); });
  };
  for (const auto& [name, world] : shock_worlds()) {
    if (!world.names_deadlines || world.shocks == "none" || name == "Long shots") continue;
    add(name, world.market, {},
        name.starts_with("15-minute") ? 1.0 / 24
        : name == "Four elections"    ? 730
                                      : 7);
  }
  const Drift late = {honest, with_shift(-0.4), 10'000.0 / 11'500};
  add("A shift of 0.4 in 1,500 questions, after 10,000 good ones", stream(11'500), late, 7);
  add("the same, with 30-day horizons", stream(11'500, 30), late, 7);
  add("A shift of 0.25 from the start", assets({.share = 0}), {with_shift(-0.25)}, 7);
  print_trials(trials, {"alarm"});
}

Distortion rounded_to(double step) {
  return [=](double chance) { return std::round(chance / step) * step; };
}

void print_errors(int archives) {
  const auto in = [=](const Market& market, const Distortion& say) -> Trial {
    return [=] { return measure_errors(market, say, archives); };
  };
  const Distortion too_sure = [](double chance) { return chance > 0.99 ? 0.99999 : chance; };
  print_trials(
      {{"3,000 questions", in(stream(3000), honest)},
       {"10,000 questions", in(stream(10'000), honest)},
       {"10,000, shift 0.1: on the tolerance", in(stream(10'000), with_shift(0.1))},
       {"1,000, shift 0.4", in(stream(1000), with_shift(0.4))},
       {"1,000, slope 0.7", in(stream(1000), with_slope(0.7))},
       {"One market, shift 0.4", in(assets({}), with_shift(0.4))},
       {"Rare events, odds three times too low", in(between(5000, 0.001, 0.03), with_shift(-1.1))},
       {"Rounded to 5%", in(polarised(2000), rounded_to(0.05))},
       {"Rounded to 1%", in(polarised(2000), rounded_to(0.01))},
       {"Half are 0.99999, and wrong once in 500",
        in(with_tails(between(20'000, 0.3, 0.95), 0.5, 0.002, false), too_sure)}},
      {"error_bound", "within_tolerance", "miscalibrated", "confident_errors"});
  print_trials(
      {{"Slope 0.75, mostly low forecasts", in(between(2000, 0.01, 0.55), with_slope(0.75))},
       {"Shift -0.3, mostly low forecasts", in(between(2000, 0.01, 0.7), with_shift(-0.3))},
       {"Shift 0.3, all above a half", in(between(2000, 0.5, 0.99), with_shift(0.3))},
       {"A small true edge", in(between(500, 0.45, 0.55), honest)},
       {"The same, said as 0.3 to 0.7", in(between(2000, 0.45, 0.55), with_slope(0.24))}},
      {"overconfident", "leans_yes", "leans_no", "local_gap", "no_skill"});
}

void print_maps(int archives) {
  const auto in = [=](const Market& market, const Drift& drift) -> Trial {
    return [=] { return measure_maps(market, drift, archives); };
  };
  const Distortion in_the_middle = [](double chance) {
    return std::abs(chance - 0.5) < 0.48 ? with_slope(0.5)(chance) : chance;
  };
  print_trials({{"Slope 0.5, mended at 88%", in(stream(4000), {with_slope(0.5), honest, 0.88})},
                {"Slope 0.5, mended at 75%", in(stream(4000), {with_slope(0.5), honest, 0.75})},
                {"Slope 0.5", in(stream(4000), {with_slope(0.5)})},
                {"Slope 0.75", in(stream(4000), {with_slope(0.75)})},
                {"Slope 0.5, but right at 0.01 and 0.99",
                 in(with_tails(between(6000, 0.19, 0.81), 0.3, 0.01, true), {in_the_middle})}},
               {"ships", "stale", "at 0.01"});
}

void print_races(int archives) {
  StudyTable(Worlds<Race>{{"Later and noisier", {0.25, 0.2}},
                          {"Only later", {0, 0.2}},
                          {"the same, deadlines not named", {0, 0.2, 1, false}},
                          {"the same, always by the same time", {0, 0.2, 0}},
                          {"Later and much noisier", {0.8, 0.2}},
                          {"Asked alike", {0, 0}},
                          {"Asked alike, much noisier", {0.8, 0}}},
             [&](const Race& race) { return measure_race(race, archives); })
      .print_shares({"head_start", "first wins", "second wins"});
}

void print_dates(int archives) {
  StudyTable(Worlds<Snapshot>{{"Collected with the last forecast", {}},
                              {"Collected three months before it", {.collected = 270}},
                              {"the same, open questions not listed",
                               {.collected = 270, .lists_open_questions = false}},
                              {"One mistyped year", {.has_mistyped_year = true}},
                              {"the same, open questions not listed",
                               {.lists_open_questions = false, .has_mistyped_year = true}},
                              {"A finished tournament", {.collected = 999}},
                              {"the same, a tenth void", {.collected = 999, .voided = 0.1}},
                              {"Some NO comes early, open questions not listed",
                               {.lists_open_questions = false, .early_no = 0.3}},
                              {"the same, 300 questions",
                               {.questions = 300, .lists_open_questions = false, .early_no = 0.3}}},
             [&](const Snapshot& world) { return measure_snapshots(world, archives); })
      .print_shares({"miscalibrated", "scored"});
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const int archives = argc > 1 ? std::atoi(argv[1]) : 1000;
  fmt::print(
      "Percentages of {} archives: half as many for answers and edges, and a quarter for alarms.\n",
      archives);
  for (const auto& [name, print] : {std::pair("shocks", &print_shocks),
                                    {"answers", &print_answers},
                                    {"edges", &print_edges},
                                    {"changes", &print_changes},
                                    {"alarms", &print_alarms},
                                    {"errors", &print_errors},
                                    {"maps", &print_maps},
                                    {"races", &print_races},
                                    {"dates", &print_dates}}) {
    if (argc < 3 || argv[2] == std::string_view(name)) print(archives);
  }
}
