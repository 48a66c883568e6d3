// Prints tables of weights, skill, searches, rankings, monitors and plans, for docs/validation.md.
// Usage: decision_study [ARCHIVES [weights|skill|search|leaderboard|monitor|plans]]
#include "tests/engine/decision_study.hpp"

#include <cstdlib>

#include "bench/study_table.hpp"

namespace {

using namespace calsweep::test;
using namespace calsweep::test::markets;
using Measures = std::vector<std::pair<std::string, std::function<Measured()>>>;

StudyTable table_of(const Measures& measures) {
  return {measures, [](const auto& measure) { return measure(); }};
}

void print_weights(int archives) {
  const auto in = [=](const Market& market, double deviation, bool by_cluster) {
    return [=] { return measure_weights(market, deviation, by_cluster, archives); };
  };
  const StudyTable table =
      table_of({{"2,000 questions, σ = 1", in(single(2000), 1, false)},
                {"2,000 questions, σ = 2", in(single(2000), 2, false)},
                {"500 uneven questions, σ = 1 by row", in(uneven(500), 1, false)},
                {"300 daily paths, σ = 1 by question", in(hazards(300), 1, true)},
                {"150 events of 6 contracts, σ = 1 by row", in(rivals(150, 6, 1), 1, false)},
                {"40 topics, σ = 1.5 by row", in(topics(), 1.5, false)}});
  table.print_shares({"rate", "mean_gap", "calibration_p", "power"});
  table.print_widths({"rate", "mean_gap"});
}

void print_skill(int archives) {
  const auto in = [=](const Market& market, double noise, double baseline_noise) {
    return [=] { return measure_skill(market, noise, baseline_noise, archives); };
  };
  const StudyTable table =
      table_of({{"500 questions", in(single(500), 0.5, 0.4)},
                {"60 questions", in(single(60), 0.5, 0.4)},
                {"500 uneven questions", in(uneven(500), 0.5, 0.4)},
                {"300 daily paths", in(hazards(300), 0.5, 0.4)},
                {"60 events, 4 contracts, 20 days", in(rivals(60, 4, 20), 0.5, 0.4)},
                {"500 questions, the baseline is the truth", in(single(500), 0.5, 0)}});
  table.print_shares({"brier", "log_score", "blend", "adds_to_baseline"});
  table.print_widths({"brier", "log_score", "blend"});
}

void print_search(int archives) {
  const auto in = [=](const Market& market, double shift) {
    return [=] { return measure_search(market, shift, archives); };
  };
  table_of({{"3,000 questions", in(single(3000), 0)},
            {"600 uneven questions", in(uneven(600), 0)},
            {"300 daily paths", in(hazards(300), 0)},
            {"5,000 rare events x 4", in(rare(5000, 4), 0)},
            {"3,000 questions, one pair shifted by 0.6", in(single(3000), 0.6)}})
      .print_shares({"subgroups", "subgroup_gap", "found"});
}

void print_leaderboard(int archives) {
  const auto in = [=](const Market& market, double step, Answers answers) {
    return [=] { return measure_leaderboard(market, step, answers, archives); };
  };
  table_of({{"500 questions, sides nearly equal", in(single(500), 0.001, Answers::all)},
            {"the same, each answers half", in(single(500), 0.001, Answers::half_at_random)},
            {"100 daily paths, sides nearly equal", in(hazards(100), 0.001, Answers::all)},
            {"500 questions, sides apart", in(single(500), 0.2, Answers::all)},
            {"the same, each answers half", in(single(500), 0.2, Answers::half_at_random)},
            {"the same, the worst picks easy questions",
             in(single(500), 0.2, Answers::worst_picks_easy)},
            {"the same, the best gets hard ones", in(single(500), 0.2, Answers::best_gets_hard)}})
      .print_shares({"may_be_best", "first", "worst ruled out", "worst first"});
}

void print_monitor(int archives) {
  const auto in = [=](const Market& week, const Distortion& say) {
    return [=] { return measure_monitor(week, say, 1, archives / 2); };
  };
  table_of({{"10 questions a week", in(single(10), honest)},
            {"3 uneven questions a week", in(uneven(3), honest)},
            {"10 questions a week, slope 0.7", in(single(10), with_slope(0.7))},
            {"10 questions a week, shift 0.3", in(single(10), with_shift(0.3))}})
      .print_shares({"alarm", "plain test"});
}

void print_plans(int archives) {
  const auto in = [=](Market (*market)(int)) {
    return [=] { return measure_plans(market, archives / 2); };
  };
  table_of({{"Single questions", in(single)},
            {"Uneven questions", in(uneven)},
            {"Daily paths", in(hazards)}})
      .print_shares({"mean gap", "two sides"});
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const int archives = argc > 1 ? std::atoi(argv[1]) : 1000;
  fmt::print("Percentages of {} archives, and of half as many for monitors and plans.\n", archives);
  for (const auto& [name, print] : {std::pair("weights", &print_weights),
                                    {"skill", &print_skill},
                                    {"search", &print_search},
                                    {"leaderboard", &print_leaderboard},
                                    {"monitor", &print_monitor},
                                    {"plans", &print_plans}}) {
    if (argc < 3 || argv[2] == std::string_view(name)) print(archives);
  }
}
