#include "results/summary/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyses/findings/finding.hpp"
#include "analyses/recalibration/maps.hpp"

namespace calsweep::results {
namespace {

std::string claimed_and_shown(const SliceRow& row) {
  return fmt::format(
      "claims {} and shows {}", figure_text(row.claimed_edge),
      estimate_text(row.observed_edge, row.observed_edge_low, row.observed_edge_high));
}

Answer edge_of_whole(const Summary& summary, const Plan& plan) {
  const SliceRow& row = summary.whole.slice;
  const std::string baseline = shortened(plan.baseline);
  if (std::isnan(row.claimed_edge))
    return {"Edge", fmt::format("No resolved forecast differs from {}.", baseline)};
  const char* standing = std::isnan(row.edge_p_adjusted)             ? "Not tested"
                         : !summary.has_real_edge(row)               ? "None shown"
                         : row.observed_edge_high < row.claimed_edge ? "Real, but less than claimed"
                                                                     : "Real";
  return {"Edge",
          fmt::format(
              "{}{}. Over {}, it {}.", standing,
              summary.with_edge.total > 0 && !summary.has_real_edge(row) ? " in all together" : "",
              baseline, claimed_and_shown(row))};
}

Answer edge_of_slices(const Excerpt<SliceRow>& with_edge) {
  const NamedRow<SliceRow>& best = with_edge.rows[0];
  return {"Winner",
          fmt::format("{} has a real edge: it {}.", shortened(best.slice.text(", ")),
                      claimed_and_shown(best)),
          with_edge.total > 1 ? fmt::format("Slices with one: {}.", count_text(with_edge.total))
                              : "No other has.",
          best.slice};
}

Answer baseline_answer(const Summary& summary, const SkillRow& brier, const Plan& plan) {
  const std::string baseline = shortened(plan.baseline);
  if (brier.rows == 0)
    return {"Baseline", fmt::format("No resolved forecast has a value of {}.", baseline)};
  const bool is_better = summary.finding_of_whole("beats_baseline") != nullptr;
  const bool is_worse = summary.finding_of_whole("behind_baseline") != nullptr;
  const char* standing = std::isnan(brier.low) ? "Too few clusters to test against"
                         : is_better           ? "Better than"
                         : is_worse            ? "Worse than"
                                               : "No difference shown from";
  std::string detail = fmt::format("The difference is {}.",
                                   estimate_text(brier.difference, brier.low, brier.high, 4));
  if (!is_better && !is_worse && (brier.high < 0 || brier.low > 0))
    detail += " That is within chance, once the other slices' tests are allowed for.";
  if (!std::isnan(brier.blend)) {
    detail += fmt::format(" The forecasts' share in the best mix is {}.",
                          estimate_text(brier.blend, brier.blend_low, brier.blend_high, 2));
  }
  return {"Baseline",
          fmt::format("{} {}: Brier {} against {} on {} forecasts.", standing, baseline,
                      figure_text(brier.score, 4), figure_text(brier.baseline_score, 4),
                      count_text(brier.rows)),
          detail};
}

Answer change_answer(const Summary& summary) {
  const FindingsOfAKind* changes = summary.findings_of(analyses::Changed::kKind.name);
  if (changes == nullptr) return {"Changed", "No change over time is shown.", {}, {}, true};
  // If just one group changed, the whole archive's change is only its echo.
  const bool is_echo = changes->total == 2 && changes->rows[0].slice.depth() == 0 &&
                       changes->rows[1].slice.group != "all" &&
                       summary.best_scored_groups.total > 1;
  const NamedRow<FindingRow>& first = changes->rows[is_echo ? 1 : 0];
  Answer answer = in_two_parts("Changed", first.evidence);
  answer.slice = first.slice;
  if (first.slice.depth() > 0) answer.text.insert(0, shortened(first.slice.text(", ")) + ": ");
  if (changes->total > 1 && !is_echo)
    answer.detail += fmt::format(" Slices that changed: {}.", count_text(changes->total));
  return answer;
}

/// How the first two sides differ, on how much of their forecasts, and what would tell them apart.
std::string runner_up_text(const Summary& summary) {
  const std::vector<NamedRow<LeaderboardRow>>& sides = summary.leaderboard.rows;
  if (sides[1].rank == 0) return "";
  std::string text =
      fmt::format("{} is behind by {}.", side_label(sides[1].side),
                  estimate_text(sides[1].behind_best, sides[1].low, sides[1].high, 4));
  const auto pair = std::ranges::find_if(summary.brier_pairs, [&](const ComparisonRow& own) {
    return std::minmax(own.first, own.second) == std::minmax(sides[0].side, sides[1].side);
  });
  if (pair != summary.brier_pairs.end() && sides[1].may_be_best != 0 &&
      std::isfinite(pair->clusters_needed)) {
    text += fmt::format(" Telling them apart takes about {} shared clusters; they have {}.",
                        count_text(static_cast<std::uint64_t>(pair->clusters_needed)),
                        count_text(pair->shared_clusters));
  }
  const std::vector<NamedRow<SliceRow>>& own = summary.best_scored_groups.rows;
  if (!own.empty() && own[0].slice.group != sides[0].side &&
      std::ranges::count(sides, own[0].slice.group, &LeaderboardRow::side) > 0)
    text += " Another side's own Brier score is lower, but that is on another mix of questions.";
  return text;
}

Answer best_answer(const Summary& summary) {
  const Excerpt<LeaderboardRow>& sides = summary.leaderboard;
  if (sides.total < 2) return {"Best", "No two sides have forecasts."};
  if (sides.rows[0].rank == 0 || sides.rows[1].rank == 0)
    return {"Best", "Too few forecasts match to rank the sides."};
  const std::string leader = side_label(sides.rows[0].side);
  return {"Best",
          summary.may_be_best == 1
              ? fmt::format("{} has the best Brier score of {}, on matched forecasts.", leader,
                            sides.total)
              : fmt::format("{} leads on matched forecasts, but {} of {} may be the best.", leader,
                            summary.may_be_best, sides.total),
          runner_up_text(summary)};
}

Answer search_answer(const Summary& summary) {
  if (summary.subgroups.rows.empty())
    return {"Search", "No subgroup has enough clusters for a test."};
  const SubgroupRow& worst = summary.subgroups.rows[0];
  const std::string tested = count_text(summary.subgroups.total), name = shortened(worst.subgroup);
  const std::string gap = estimate_text(worst.gap, worst.low, worst.high);
  if (summary.finding_of_whole(analyses::SubgroupGap::kKind.name) != nullptr) {
    return {"Search",
            fmt::format("Of {} subgroups the worst is {}: a mean gap of {}.", tested, name, gap)};
  }
  return {"Search",
          fmt::format("Of {} subgroups, none shows a gap {}.", tested,
                      worst.p_adjusted <= summary.alpha ? "that open questions could not explain"
                                                        : "beyond chance"),
          fmt::format("The nearest is {}, with {}.", name, gap)};
}

Answer monitor_answer(const Summary& summary, const Plan& plan) {
  Answer answer = {
      "Monitor", "No alarm.",
      fmt::format("All forecasts together have the e-value {:.3g}, and their alarm is at {:.4g}.",
                  summary.whole.slice.e_value,
                  analyses::alarm_threshold(0, summary.slices, plan.confidence))};
  if (const FindingsOfAKind* alarms = summary.findings_of(analyses::Alarm::kKind.name))
    answer.text =
        fmt::format("ALARM for {}.", and_more(alarms->rows[0].slice.text(", "), alarms->total));
  return answer;
}

/// The whole archive's test of that method, on the score that judges it. Null if there is none.
const RecalibrationRow* test_of(const Summary& summary, std::string_view method) {
  const auto found = std::ranges::find_if(summary.recalibration.rows, [&](const auto& row) {
    return row.slice.depth() == 0 && row.method == method &&
           (row.measure == "brier" || method == analyses::kTemperature);
  });
  return found == summary.recalibration.rows.end() ? nullptr : &*found;
}

/// Held-out scores of a map and of the baseline can be compared only if they are of the same rows.
std::string beside_baseline(const Summary& summary, const RecalibrationRow& map, const Plan& plan) {
  if (std::isnan(map.baseline) || !summary.skill) return "";
  const std::string baseline = shortened(plan.baseline), score = figure_text(map.baseline, 4);
  if (summary.skill->rows < summary.whole.slice.resolved)
    return fmt::format(" {} scores {}, but on fewer rows.", baseline, score);
  return fmt::format(" Corrected, it {} {} ({}).",
                     map.after > map.baseline ? "still loses to" : "scores better than", baseline,
                     score);
}

Answer map_answer(const Summary& summary, const RecalibrationRow& spline, const Plan& plan) {
  const RecalibrationRow* map = &spline;
  for (const std::string_view method : analyses::kMethods) {
    if (map->verdict != "better" && test_of(summary, method)->verdict == "better")
      map = test_of(summary, method);
  }
  const std::string of_groups = summary.groups_tried == 0
                                    ? ""
                                    : fmt::format(" The spline passes in {} of {} groups.",
                                                  summary.groups_with_spline, summary.groups_tried);
  if (std::isnan(map->after)) return {"Map", "Too few clusters to test one." + of_groups};
  const std::string standing =
      map->verdict == "better"                ? fmt::format("The {} map passes", map->method)
      : map->verdict == "stale"               ? "Stale: it harms the latest questions"
      : map->verdict == verdicts::kUnfinished ? "Unfinished: open questions could explain its gain"
                                              : "None passes";
  return {"Map",
          fmt::format("{}: held-out Brier {}, from {}.{}", standing, figure_text(map->after, 4),
                      figure_text(map->before, 4), beside_baseline(summary, *map, plan)),
          (map->held_out_from.empty()
               ? "It is cross-fitted, since too few clusters differ in time."
               : fmt::format("It is judged from {:.10} on.", map->held_out_from)) +
              of_groups};
}

Answer blend_answer(const Summary& summary, const RecalibrationRow& blend, const Plan& plan) {
  if (std::isnan(blend.after)) return {"Blend", "Too few clusters to test it."};
  return {"Blend", fmt::format("{}: held-out Brier {}, against {} for {} alone.{}",
                               blend.verdict == "better" ? "It passes" : "It does not pass",
                               figure_text(blend.after, 4), figure_text(blend.before, 4),
                               shortened(plan.baseline),
                               summary.groups_tried == 0
                                   ? ""
                                   : fmt::format(" By group, it passes in {} of {}.",
                                                 summary.groups_with_blend, summary.groups_tried))};
}

Answer classes_answer(const Summary& summary) {
  const SliceRow& whole = summary.whole.slice;
  Answer answer = {"Classes", fmt::format("Over all classes, Brier {} and log score {}.",
                                          figure_text(whole.class_brier, 4),
                                          figure_text(whole.class_log_score, 4))};
  const RecalibrationRow* test = test_of(summary, analyses::kTemperature);
  if (test == nullptr || std::isnan(test->after)) return answer;
  answer.text += fmt::format(
      " A temperature of {:.3g} {}: held-out log score {}.", test->temperature,
      test->verdict == "better" ? "passes" : "does not pass", figure_text(test->after, 4));
  return answer;
}

}  // namespace

Answer in_two_parts(std::string_view label, const std::string& text) {
  const std::size_t end = std::min(text.find(". "), text.size() - 1) + 1;
  return {label, text.substr(0, end), text.substr(std::min(end + 1, text.size()))};
}

std::vector<Answer> answers_of(const Summary& summary, const Plan& plan) {
  std::vector<Answer> answers;
  if (summary.skill && summary.skill->rows > 0) answers.push_back(edge_of_whole(summary, plan));
  if (summary.has_winner()) answers.push_back(edge_of_slices(summary.with_edge));
  if (summary.skill) answers.push_back(baseline_answer(summary, *summary.skill, plan));
  if (!std::isnan(summary.whole.slice.class_brier)) answers.push_back(classes_answer(summary));
  if (!plan.compare.empty()) answers.push_back(best_answer(summary));
  if (!plan.search.empty()) answers.push_back(search_answer(summary));
  if (!std::isnan(summary.whole.slice.e_value)) answers.push_back(monitor_answer(summary, plan));
  if (summary.timeline.size() > 1) answers.push_back(change_answer(summary));
  if (const RecalibrationRow* spline = test_of(summary, "spline"))
    answers.push_back(map_answer(summary, *spline, plan));
  if (const RecalibrationRow* blend = test_of(summary, analyses::kBlend))
    answers.push_back(blend_answer(summary, *blend, plan));
  return answers;
}

}  // namespace calsweep::results
