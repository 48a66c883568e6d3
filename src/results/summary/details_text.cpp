#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "results/summary/answers.hpp"
#include "results/summary/screen.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kFindingsOfAKind = 3;

/// Nothing, if there are no rows.
template <class Row>
std::string titled_table(std::string_view title, std::string_view alignment,
                         std::vector<std::string> heading, const std::vector<Row>& rows,
                         const auto& cells_of) {
  if (rows.empty()) return "";
  Lines lines = {std::move(heading)};
  for (const Row& row : rows) lines.push_back(cells_of(row));
  return fmt::format("\n{}\n{}", printable(title), table_text(alignment, std::move(lines)));
}

using Cells = std::vector<std::string>;

std::string scores(const WholeArchive& archive) {
  const SliceRow& whole = archive.slice;
  const RuleRow& primary = archive.primary();
  std::string text =
      fmt::format("Brier {}, log score {}, ECE {}. Skill against always saying the base rate: {}.",
                  estimate_text(whole.brier, whole.brier_low, whole.brier_high, 4),
                  estimate_text(whole.log_score, whole.log_score_low, whole.log_score_high, 4),
                  estimate_text(primary.ece, primary.ece_low, primary.ece_high, 4),
                  figure_text(whole.brier_skill));
  if (archive.rules.size() > 1 && !std::isnan(primary.ece)) {
    const auto [least, most] =
        std::ranges::minmax(std::span(archive.rules).subspan(1), {}, &RuleRow::ece);
    text += fmt::format(" The sweep gives ECEs from {} ({}) to {} ({}).", figure_text(least.ece, 4),
                        least.rule, figure_text(most.ece, 4), most.rule);
  }
  return '\n' + labelled("Scores", text);
}

std::string edges_and_timeline(const Summary& summary, const std::string& interval) {
  return titled_table("Observed edge, by the size of the claim", "lrrrrll",
                      {"edge", "count", "clusters", "claimed", "observed", interval, "support"},
                      summary.edges,
                      [](const EdgeRow& bin) -> Cells {
                        return {fmt::format("{} to {}", bin.lower, bin.upper),
                                count_text(bin.count),
                                count_text(bin.clusters),
                                signed_text(bin.claimed),
                                signed_text(bin.observed),
                                interval_text(bin.low, bin.high),
                                std::string(bin.support)};
                      }) +
         titled_table("Timeline", "lrrll",
                      {"from", "count", "clusters", "mean gap", "overconfidence"}, summary.timeline,
                      [](const TimelineRow& span) -> Cells {
                        return {span.from, count_text(span.count), count_text(span.clusters),
                                estimate_text(span.mean_gap, span.mean_gap_low, span.mean_gap_high),
                                estimate_text(span.overconfidence, span.overconfidence_low,
                                              span.overconfidence_high)};
                      });
}

std::string sides(const Summary& summary, const std::string& interval) {
  const auto side_cells = [](const LeaderboardRow& side) -> Cells {
    return {side.rank > 0 ? count_text(side.rank) : "-",
            side_label(side.side),
            count_text(side.rows),
            figure_text(side.behind_best, 4),
            interval_text(side.low, side.high, 4),
            side.rank == 0          ? "not placed"
            : side.may_be_best != 0 ? "may be the best"
                                    : ""};
  };
  const auto pair_cells = [](const ComparisonRow& pair) -> Cells {
    return {side_label(pair.first),
            side_label(pair.second),
            count_text(pair.pairs),
            std::string(pair.measure),
            figure_text(pair.difference, 4),
            interval_text(pair.low, pair.high, 4),
            p_value_text(pair.p_adjusted),
            pair.rules > 0 ? fmt::format("{} of {}", pair.rules_agreeing, pair.rules) : ""};
  };
  return titled_table("Leaderboard, by Brier score on matched forecasts", "rlrrll",
                      {"rank", "side", "rows", "behind best", interval}, summary.leaderboard.rows,
                      side_cells) +
         more_rows(summary.leaderboard.rows.size(), summary.leaderboard.total, "leaderboard") +
         titled_table("Comparisons on matched forecasts. Below 0, the first is better.", "llrlrlrl",
                      {"first", "second", "pairs", "measure", "difference", interval, "P adjusted",
                       "rules agreeing"},
                      summary.comparisons.rows, pair_cells) +
         more_rows(summary.comparisons.rows.size(), summary.comparisons.total, "comparisons");
}

std::string recalibration(const Excerpt<RecalibrationRow>& tests, const std::string& interval) {
  return titled_table(
             "Recalibration, on held-out clusters", "lllrrrll",
             {"", "map", "measure", "baseline", "before", "after", interval + " of change"},
             tests.rows,
             [](const NamedRow<RecalibrationRow>& test) -> Cells {
               return {test.slice.text(", "),
                       std::string(test.method),
                       std::string(test.measure),
                       figure_text(test.baseline, 4),
                       figure_text(test.before, 4),
                       figure_text(test.after, 4),
                       interval_text(test.low, test.high, 4),
                       std::string(test.verdict)};
             }) +
         more_rows(tests.rows.size(), tests.total, "recalibration");
}

std::string findings(const Summary& summary) {
  std::string text;
  for (const auto& [place, alike] : summary.findings) {
    text += fmt::format("\n{} ({})\n", alike.kind.title, alike.kind.name);
    for (const auto& row : std::span(alike.rows).first(std::min(alike.total, kFindingsOfAKind)))
      text += paragraph_text("  - ", fmt::format("{}: {}", row.slice.text(", "), row.evidence));
    text += more_rows(kFindingsOfAKind, alike.total, "findings") +
            paragraph_text("  Next: ", alike.rows[0].next_step);
  }
  return text;
}

}  // namespace

std::string details_text(const Summary& summary, const Plan& plan) {
  const std::string interval = interval_heading(plan.confidence);
  std::string text = scores(summary.whole);
  for (const std::string& population : plan.population) text += labelled("Selection", population);
  return text + edges_and_timeline(summary, interval) + sides(summary, interval) +
         recalibration(summary.recalibration, interval) + findings(summary);
}

}  // namespace calsweep::results
