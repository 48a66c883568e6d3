// Prints tables of verdicts and intervals in market worlds, for docs/validation.md.
// Usage: market_study [ARCHIVES [level|power|open|dependent]]
#include <cstdlib>

#include "bench/study_table.hpp"
#include "tests/engine/verdict_study.hpp"

namespace {

using namespace calsweep::test;
using namespace calsweep::test::markets;
using Worlds = std::vector<std::pair<std::string, VerdictWorld>>;

void print_level(int archives) {
  const std::vector<std::pair<std::string, Market>> markets = {
      {"500 questions", single(500)},
      {"15 questions", single(15)},
      {"500 uneven questions", uneven(500)},
      {"Round values, with 0 and 1", round_values(500)},
      {"300 daily paths, early YES", hazards(300)},
      {"200 barrier paths", barriers(200)},
      {"150 events, 6 rival contracts", rivals(150, 6, 1)},
      {"60 events, 4 contracts, 20 days", rivals(60, 4, 20)},
      {"100 events, YES and NO rows, 20 days", rivals(100, 2, 20)},
      {"100 ladders of 8 strikes", ladders(100)},
      {"40 topics of like forecasts", topics()},
      {"36 months", months(36, 60, 0)},
      {"12 months", months(12, 200, 0)},
      {"One giant question, half of the rows", giants(1, 1000)},
      {"Five giant questions", giants(5, 200)},
      {"One giant topic", giant_topic()},
      {"20,000 rare events", rare(20'000)},
      {"5,000 rare events x 4", rare(5000, 4)}};
  const StudyTable table(markets, [&](const Market& market) {
    Measured measured = measure_intervals(market, 1, 0, archives);
    measured.shares.merge(measure_verdicts({market}, archives).shares);
    return measured;
  });
  table.print_shares({"calibration_p", "band", "rate", "mean_gap", "slope", "intercept",
                      "paired brier", "paired log_score"});
  table.print_widths(
      {"rate", "mean_gap", "slope", "intercept", "paired brier", "paired log_score"});
  fmt::print("\nWith a slope of 0.7 and an intercept of 0.3:\n");
  StudyTable(markets,
             [&](const Market& market) { return measure_intervals(market, 0.7, 0.3, archives); })
      .print_shares(
          {"band", "rate", "mean_gap", "slope", "intercept", "paired brier", "paired log_score"});
}

void print_verdicts(const Worlds& worlds, const std::vector<std::string>& columns, int archives) {
  StudyTable(worlds, [&](const VerdictWorld& world) {
    return measure_verdicts(world, archives);
  }).print_shares(columns);
}

void print_power(int archives) {
  print_verdicts({{"500 questions, slope 0.7", {single(500), with_slope(0.7)}},
                  {"500 questions, shift 0.3", {single(500), with_shift(0.3)}},
                  {"1,000 questions, a local gap", {single(1000), with_local_gap}},
                  {"500 uneven questions, slope 0.6", {uneven(500), with_slope(0.6)}},
                  {"500 uneven questions, shift 0.4", {uneven(500), with_shift(0.4)}},
                  {"300 daily paths, slope 0.7", {hazards(300), with_slope(0.7)}},
                  {"Five giant questions, slope 0.6", {giants(5, 200), with_slope(0.6)}},
                  {"One giant topic, slope 0.6", {giant_topic(), with_slope(0.6)}},
                  {"12 months, slope 0.8", {months(12, 200, 0), with_slope(0.8)}},
                  {"36 months, shift 0.3", {months(36, 60, 0), with_shift(0.3)}},
                  {"YES and NO rows, slope 0.5", {rivals(100, 2, 20), with_slope(0.5)}},
                  {"40 topics, slope 0.8", {topics(), with_slope(0.8)}},
                  {"100 ladders, slope 0.6", {ladders(100), with_slope(0.6)}},
                  {"20,000 rare events, slope 0.9", {rare(20'000), with_slope(0.9)}}},
                 {"calibration_p", "overconfident", "leans_yes", "local_gap"}, archives);
}

void print_open(int archives) {
  Worlds worlds;
  for (const auto& [name, market] :
       {std::pair("1,000 paths over 60 days", unfinished(1000, 60)),
        {"400 paths over 60 days, early NO", mirrored(unfinished(400, 60))},
        {"3,000 paths over 120 days", unfinished(3000, 120)}}) {
    worlds.push_back({name, {market}});
    worlds.push_back({"with `--deadline`", {market, honest, true}});
    worlds.push_back({"slope 0.6", {market, with_slope(0.6)}});
    worlds.push_back({"slope 0.6, with `--deadline`", {market, with_slope(0.6), true}});
  }
  print_verdicts(worlds, {"calibration_p", "unfinished", "miscalibrated", "repeated_gap", "claim"},
                 archives);
}

void print_dependent(int archives) {
  print_verdicts({{"36 months, autocorrelation 0.7", {months(36, 60, 0.7)}},
                  {"25 days, each with a shock of 0.05", {daily_shocks(25, 0.05)}},
                  {"25 days, each with a shock of 0.2", {daily_shocks(25, 0.2)}},
                  {"25 days, no shock", {daily_shocks(25, 0)}}},
                 {"calibration_p", "dependent_clusters"}, archives);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const int archives = argc > 1 ? std::atoi(argv[1]) : 1000;
  fmt::print("Percentages of {} archives, each with 512 replicates.\n", archives);
  for (const auto& [name, print] : {std::pair("level", &print_level),
                                    {"power", &print_power},
                                    {"open", &print_open},
                                    {"dependent", &print_dependent}}) {
    if (argc < 3 || argv[2] == std::string_view(name)) print(archives);
  }
}
