#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kBriefRows = 8;

template <class Row>
std::span<const NamedRow<Row>> shown_rows(const Excerpt<Row>& excerpt, bool verbose) {
  return std::span(excerpt.rows)
      .first(std::min(excerpt.rows.size(), verbose ? SIZE_MAX : kBriefRows));
}

std::string value_of(const std::string& side) { return side.substr(side.find('=') + 1); }

/// `first` is shown above the others, if it is given.
std::string overview_table(const char* column, const Overview& overview, const WholeArchive* first,
                           bool verbose) {
  if (overview.slices.total == 0) return "";
  Lines rows = {{column, "rows", "resolved", "clusters", "Brier", "ECE", "P", "verdict",
                 "could miss", "tolerance"}};
  const auto add_row = [&](const std::string& label, const SliceRow& slice, const RuleRow& rule) {
    rows.push_back({label, count_text(slice.rows), count_text(slice.resolved),
                    count_text(slice.clusters), figure_text(slice.brier, 4),
                    figure_text(rule.ece, 4), p_value_text(slice.calibration_p_adjusted),
                    std::string(slice.verdict),
                    slice.verdict == verdicts::kNoGapShown ? figure_text(slice.detectable_gap) : "",
                    slice.within_tolerance != 0 ? "within" : ""});
  };
  if (first != nullptr) add_row("all", first->slice, first->primary());
  // A population is never shown without its complement.
  const std::size_t shown = shown_rows(overview.slices, verbose || first != nullptr).size();
  for (std::size_t at = 0; at < shown; ++at) {
    const NamedRow<SliceRow>& row = overview.slices.rows[at];
    add_row(row.slice.text(""), row, overview.rules.rows.at(at));
  }
  return '\n' + table_text("lrrrrrrlrl", rows) + more_rows(shown, overview.slices.total, "slices");
}

std::string overviews(const Summary& summary, const plan::Instructions& instructions) {
  if (summary.slices < 2) return "";
  std::string text =
      '\n' + paragraph_text("", fmt::format("{} slices. P is the verdict's, adjusted for their "
                                            "number. A mean gap smaller than \"could "
                                            "miss\" would go unseen more than one time in five.",
                                            count_text(summary.slices)));
  text += overview_table("population", summary.populations, &summary.whole, instructions.verbose);
  for (const std::string& population : instructions.plan.population)
    text += paragraph_text("  ", population);
  return text + overview_table("group", summary.groups, nullptr, instructions.verbose) +
         overview_table("period", summary.periods, nullptr, instructions.verbose);
}

/// What it would take to tell the first two apart, if that has not been done.
std::string runner_up_text(const Summary& summary) {
  const std::vector<NamedRow<LeaderboardRow>>& sides = summary.leaderboard.rows;
  if (sides[1].may_be_best == 0) return "";
  const auto pair = std::ranges::find_if(summary.brier_pairs, [&](const ComparisonRow& own) {
    return std::minmax(own.first, own.second) == std::minmax(sides[0].side, sides[1].side);
  });
  if (pair == summary.brier_pairs.end() || !std::isfinite(pair->clusters_needed)) return "";
  return paragraph_text("  ",
                        fmt::format("If their difference is real, telling {} from {} takes about "
                                    "{} shared clusters. They have {}.",
                                    value_of(sides[0].side), value_of(sides[1].side),
                                    count_text(static_cast<std::uint64_t>(pair->clusters_needed)),
                                    count_text(pair->shared_clusters)));
}

/// Why the table of groups may seem to name another winner.
std::string own_scores_text(const Summary& summary) {
  const std::vector<NamedRow<SliceRow>>& groups = summary.groups.slices.rows;
  const auto leader = std::ranges::find_if(groups, [&](const NamedRow<SliceRow>& own) {
    return own.slice.group == summary.leaderboard.rows[0].side;
  });
  if (leader == groups.end() ||
      std::ranges::none_of(groups, [&](const SliceRow& own) { return own.brier < leader->brier; }))
    return "";
  return paragraph_text(
      "  ", "Another side's own Brier score is lower, but that is on another mix of questions.");
}

std::string leaderboard(const Summary& summary, const plan::Instructions& instructions) {
  if (summary.leaderboard.total < 2 || summary.leaderboard.rows[0].rank == 0) return "";
  Lines rows = {{"rank", instructions.plan.compare, "rows", "behind best",
                 interval_heading(instructions.plan.confidence), ""}};
  for (const LeaderboardRow& side : shown_rows(summary.leaderboard, instructions.verbose)) {
    rows.push_back({side.rank > 0 ? count_text(side.rank) : "-", value_of(side.side),
                    count_text(side.rows), figure_text(side.behind_best, 4),
                    interval_text(side.low, side.high, 4),
                    side.rank == 0          ? "not placed"
                    : side.may_be_best != 0 ? "may be the best"
                                            : ""});
  }
  return fmt::format(
             "\nLeaderboard, by Brier score on matched forecasts. {} of {} may be the best.\n",
             summary.may_be_best, summary.leaderboard.total) +
         table_text("rlrrll", rows) +
         more_rows(rows.size() - 1, summary.leaderboard.total, "leaderboard") +
         own_scores_text(summary) + runner_up_text(summary);
}

/// Empty if nearly all forecasts of both sides are matched on their own days.
std::string matching_text(const std::string& first, const std::string& second,
                          const ComparisonRow& pair) {
  constexpr double kNearlyAll = 0.95;
  const double apart = ratio(pair.pairs_apart, pair.pairs);
  if (pair.pairs == 0) {
    return paragraph_text("  ", fmt::format("No forecasts of {} and {} match.", first, second));
  }
  if (std::min({pair.first_matched, pair.second_matched, 1 - apart}) >= kNearlyAll) return "";
  return paragraph_text(
      "  ", fmt::format(
                "Matched: {:.1f}% of {} and {:.1f}% of {}{}.", 100 * pair.first_matched, first,
                100 * pair.second_matched, second,
                apart > 0 ? fmt::format(", in {:.1f}% of the pairs on different days", 100 * apart)
                          : ""));
}

std::string comparisons(const Excerpt<ComparisonRow>& comparisons, const Plan& plan) {
  if (plan.compare.empty()) return "";
  if (comparisons.total == 0) return "\nComparisons: no two values have forecasts.\n";
  Lines rows = {{"first", "second", "pairs", "measure", "difference",
                 interval_heading(plan.confidence), "P adjusted", "rules agreeing"}};
  std::string partial;
  for (const ComparisonRow& pair : comparisons.rows) {
    rows.push_back(
        {value_of(pair.first), value_of(pair.second), count_text(pair.pairs),
         std::string(pair.measure), figure_text(pair.difference, 4),
         interval_text(pair.low, pair.high, 4), p_value_text(pair.p_adjusted),
         pair.rules > 0 ? fmt::format("{} of {}", pair.rules_agreeing, pair.rules) : ""});
    if (pair.measure == "brier") {
      partial += matching_text(value_of(pair.first), value_of(pair.second), pair);
    }
  }
  return fmt::format("\nComparisons by {}, on matched forecasts. Below 0, the first is better.\n",
                     printable(plan.compare)) +
         table_text("llrlrlrl", rows) +
         more_rows(comparisons.rows.size(), comparisons.total, "comparisons") + partial;
}

std::string recalibration(const Summary& summary, const plan::Instructions& instructions) {
  std::vector<NamedRow<RecalibrationRow>> tests = summary.recalibration.rows;
  if (tests.empty()) return "";
  if (!instructions.verbose) {
    std::erase_if(tests, [](const NamedRow<RecalibrationRow>& test) {
      return test.measure != "brier" || test.slice.population != "all";
    });
    tests.resize(std::min(tests.size(), kBriefRows + 1));
  }
  Lines rows = {{"", "map", "measure", "before", "after", "difference",
                 interval_heading(instructions.plan.confidence)}};
  for (const NamedRow<RecalibrationRow>& test : tests) {
    rows.push_back({test.slice.text(", "), std::string(test.method), std::string(test.measure),
                    figure_text(test.before, 4), figure_text(test.after, 4),
                    figure_text(test.difference, 4), interval_text(test.low, test.high, 4),
                    std::string(test.verdict)});
  }
  const RecalibrationRow& whole = tests[0];
  return (whole.held_out_from.empty()
              ? fmt::format("\nRecalibration, with each fifth of {} clusters judged by a map of "
                            "the others\n",
                            count_text(whole.test_clusters))
              : fmt::format(
                    "\nRecalibration, fitted on {} clusters and judged on {} later ones, from {}\n",
                    count_text(whole.train_clusters), count_text(whole.test_clusters),
                    whole.held_out_from)) +
         table_text("lllrrrll", rows) +
         more_rows(tests.size(), summary.recalibration.total, "recalibration") +
         (std::ranges::count(tests, verdicts::kUnfinished, &RecalibrationRow::verdict) > 0
              ? "  Where it is unfinished, the map may only have learnt which questions resolve "
                "early.\n"
              : "") +
         (std::ranges::count(tests, "stale", &RecalibrationRow::verdict) > 0
              ? "  A stale map gained on earlier questions, but does harm on the latest.\n"
              : "");
}

}  // namespace

std::string study_text(const Summary& summary, const plan::Instructions& instructions) {
  const bool lists_pairs = instructions.verbose || summary.leaderboard.total <= 2;
  return overviews(summary, instructions) + leaderboard(summary, instructions) +
         (lists_pairs ? comparisons(summary.comparisons, instructions.plan) : "") +
         recalibration(summary, instructions);
}

}  // namespace calsweep::results
