// Prints tables of coverage, widths and rejections, for docs/validation.md.
// Usage: coverage_study [ARCHIVES]
#include <cstdlib>

#include "bench/study_table.hpp"
#include "tests/engine/coverage_worlds.hpp"
#include "tests/engine/rival_worlds.hpp"

namespace {

using namespace calsweep::test;

const std::vector<std::pair<std::string, World>> kWorlds = {
    {"50 rows", {Forecaster::same, 50, 1}},
    {"5,000 rows", {Forecaster::fine, 5000, 1}},
    {"500 rows in 200 bins", {Forecaster::fine, 500, 1, false, 1, 200}},
    {"200 questions x 25", {Forecaster::same, 200, 25}},
    {"40 uneven questions", {Forecaster::same, 40, 10, true}},
    {"200 uneven questions", {Forecaster::same, 200, 10, true}},
    {"300 uneven questions in 100 bins", {Forecaster::fine, 300, 10, true, 1, 100}},
    {"200 uneven questions, differing forecasts", {Forecaster::spread, 200, 10, true}},
    {"3 time blocks", {Forecaster::blocks, 3, 500}},
    {"12 time blocks", {Forecaster::blocks, 12, 500}},
    {"100 uneven time blocks", {Forecaster::blocks, 100, 50, true}},
    {"500 rows, one event expected", {Forecaster::rare, 500, 1}},
    {"500 uneven questions, one event expected", {Forecaster::rare, 500, 10, true}},
    {"slope 0.6, 500 rows", {Forecaster::fine, 500, 1, false, 0.6}},
    {"slope 0.6, 500 uneven questions", {Forecaster::same, 500, 5, true, 0.6}},
    {"slope 0.6, 2,000 uneven questions", {Forecaster::same, 2000, 5, true, 0.6}},
    {"slope 0.9, 2,000 uneven questions", {Forecaster::same, 2000, 5, true, 0.9}},
    {"slope 0.6, 12 time blocks", {Forecaster::blocks, 12, 500, false, 0.6}},
};

void print_rivals(int archives) {
  using enum Rival;
  const std::vector<std::pair<std::string, RivalWorld>> worlds = {
      {"logit + 0.5, 300 questions x 30 days", {biased, 300, 30}},
      {"logit + 0.5, 30 questions x 30 days", {biased, 30, 30}},
      {"logit x 4, 300 questions x 30 days", {extreme, 300, 30}},
      {"logit x 4, 500 questions", {extreme, 500}},
      {"0.9 for one question in ten, 500 questions", {reckless, 500}}};
  fmt::print("\n| rival | measure | coverage | width | the truth loses |\n|---|---|--:|--:|--:|\n");
  for (const auto& [name, world] : worlds) {
    for (const auto& [measure, record] : measure_rival(world, archives)) {
      fmt::print("| {} | `{}` | {} | {} | {} |\n", name, measure, percent_text(record.coverage),
                 ratio_text(record.width), percent_text(record.truth_loses));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const int archives = argc > 1 ? std::atoi(argv[1]) : 1000;
  const StudyTable table(
      kWorlds, [&](const World& world) { return measure_coverage(world, archives, 512); });
  fmt::print("Coverage, widths and rejections in {} archives, each with 512 replicates.\n",
             archives);
  const std::vector<std::string> intervals = {
      "rate",      "band", "ece", "brier", "log_score", "paired brier", "paired log_score",
      "paired ece"};
  table.print_shares(intervals);
  table.print_widths(intervals);
  table.print_shares({"p_value", "ks_p", "kuiper_p", "z"});
  print_rivals(archives);
}
