#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/policy_text.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr std::size_t kBinsShown = 101;
constexpr double kBarWidth = 12;

std::string labelled(std::string_view label, std::string_view text) {
  return paragraph_text(fmt::format("{:<11}", label), text);
}

std::string more_rows(std::size_t shown, std::size_t total, std::string_view table) {
  if (shown >= total) return "";
  return fmt::format("  and {} more in {}.csv\n", count_text(total - shown), table);
}

std::string interval_heading(const Plan& plan) {
  return fmt::format("{:.6g}% interval", 100 * plan.confidence);
}

std::string opening(const VerdictText& verdict) {
  std::string text = labelled("Verdict", verdict.headline);
  for (const std::string& doubt : verdict.doubts) text += labelled("But", doubt);
  for (const std::string* part : {&verdict.figures, &verdict.slices}) {
    if (!part->empty()) text += labelled("", *part);
  }
  for (const std::string& slice : verdict.worst)
    text += paragraph_text(fmt::format("{:>13}", "- "), slice);
  return text + '\n';
}

std::string primary_table(const Summary& summary, const Plan& plan) {
  const std::vector<BinRow>& bins = summary.whole.bins;
  if (bins.empty()) return "";
  std::int64_t largest = 1;
  int places = 3;  // Enough for the narrowest interval.
  for (const BinRow& bin : bins) {
    largest = std::max(largest, bin.count);
    const double width = bin.rate_high - bin.rate_low;
    while (places < 9 && width < 2 * std::pow(10, -places)) ++places;
  }
  Lines rows = {{"bin", "count", "clusters", "mean", "rate", interval_heading(plan), "support"}};
  for (const BinRow& bin : std::span(bins).first(std::min(bins.size(), kBinsShown))) {
    const auto bar = static_cast<std::size_t>(
        std::ceil(kBarWidth * static_cast<double>(bin.count) / static_cast<double>(largest)));
    rows.push_back({bin.interval, count_text(bin.count), count_text(bin.clusters),
                    figure_text(bin.mean_probability, places), figure_text(bin.event_rate, places),
                    interval_text(bin.rate_low, bin.rate_high, places), std::string(bin.support),
                    std::string(bar, '#')});
  }
  return fmt::format("All forecasts, under the primary rule {}\n", printable(bins[0].rule)) +
         table_text("lrrrrlll", rows) + more_rows(kBinsShown, bins.size(), "bins") + '\n';
}

std::string scores(const SliceRow& whole, const RuleRow& primary) {
  const std::string text = labelled(
      "Scores",
      fmt::format("Brier {}, log score {}.",
                  estimate_text(whole.brier, whole.brier_low, whole.brier_high, 4),
                  estimate_text(whole.log_score, whole.log_score_low, whole.log_score_high, 4)));
  std::string error = estimate_text(primary.ece, primary.ece_low, primary.ece_high, 4) + ".";
  if (!std::isnan(primary.p_value)) {
    error += fmt::format(" Noise alone would give {}. For these bins only, {}.",
                         figure_text(primary.ece_noise, 4), p_value_statement(primary.p_value));
  }
  return text + labelled("ECE", error);
}

std::string sweep(const Summary& summary, const Plan& plan) {
  const std::vector<RuleRow>& rules = summary.whole.rules;
  if (rules.size() < 2 || std::isnan(rules[0].ece)) return "";
  const auto others = std::span(rules).subspan(1);
  const auto [least, most] = std::ranges::minmax(others, {}, &RuleRow::ece);
  std::string text =
      others.size() == 1
          ? fmt::format("{} gives an ECE of {}", least.rule, figure_text(least.ece, 4))
          : fmt::format("{} other rules give ECEs from {} ({}) to {} ({})", others.size(),
                        figure_text(least.ece, 4), least.rule, figure_text(most.ece, 4), most.rule);
  if (!std::isnan(rules[0].p_value)) {
    const auto gaps = std::ranges::count_if(
        others, [&](const RuleRow& rule) { return rule.p_value <= 1 - plan.confidence; });
    text += fmt::format("; {} {} beyond noise", gaps == 0 ? "none" : std::to_string(gaps),
                        gaps > 1 ? "are" : "is");
  }
  return labelled("Sweep", text + ".");
}

std::string coverage(const SliceRow& whole, const RunRecord& record) {
  std::string text =
      fmt::format("{} of {} rows are resolved ({}%)", count_text(whole.resolved),
                  count_text(whole.rows), figure_text(std::floor(1000 * whole.coverage) / 10, 1));
  for (const auto& [count, kind] : {std::pair{whole.unresolved, "unresolved"},
                                    {whole.missing, "missing"},
                                    {whole.invalid, "invalid"}}) {
    if (count > 0) text += fmt::format(", {} {}", count_text(count), kind);
  }
  text += record.cluster == "none"
              ? ". Rows are taken to be independent."
              : fmt::format(". Clusters ({}): {}.", record.cluster, count_text(whole.clusters));
  if (!record.as_of.empty()) {
    text += fmt::format(" As of {}, {} of the unresolved have an outcome but are not due.",
                        record.as_of, count_text(whole.not_due));
  }
  return labelled("Coverage", text);
}

std::string plan_status(const std::optional<plan::Lock>& lock) {
  if (!lock) return labelled("Plan", "Not locked.");
  std::string text =
      fmt::format("Locked at {} (SHA-256 {:.16}...).", lock->locked_at, lock->plan_sha256);
  if (!lock->rules_added.empty()) {
    text += fmt::format(" Sweep rules added afterwards: {}.", lock->rules_added.size());
  }
  if (!lock->settings_changed.empty()) {
    text += fmt::format(" Changed afterwards: {}.", fmt::join(lock->settings_changed, ", "));
  }
  return labelled("Plan", text);
}

/// `first` is shown above the others, if it is given.
std::string overview_table(const char* column, const Overview& overview,
                           const WholeArchive* first) {
  if (overview.slices.total == 0) return "";
  Lines rows = {
      {column, "rows", "resolved", "clusters", "Brier", "ECE", "P", "verdict", "could miss"}};
  const auto add_row = [&](const std::string& label, const SliceRow& slice, const RuleRow& rule) {
    rows.push_back(
        {label, count_text(slice.rows), count_text(slice.resolved), count_text(slice.clusters),
         figure_text(slice.brier, 4), figure_text(rule.ece, 4),
         p_value_text(slice.calibration_p_adjusted),
         fmt::format("{}{}", slice.verdict,
                     slice.is_only_certain_and_wrong() ? ": wrong 0 or 1" : ""),
         slice.verdict == verdicts::kNoGapShown ? figure_text(slice.detectable_gap) : ""});
  };
  if (first != nullptr) add_row("all", first->slice, first->primary());
  for (std::size_t at = 0; at < overview.slices.rows.size(); ++at) {
    const NamedRow<SliceRow>& row = overview.slices.rows[at];
    add_row(row.slice.text(""), row, overview.rules.rows.at(at));
  }
  return '\n' + table_text("lrrrrrrlr", rows) +
         more_rows(overview.slices.rows.size(), overview.slices.total, "slices");
}

std::string overviews(const Summary& summary, const Plan& plan) {
  if (summary.slices < 2) return "";
  std::string text =
      '\n' + paragraph_text("", fmt::format("{} slices. P is the verdict's, adjusted for their "
                                            "number. A mean gap smaller than \"could "
                                            "miss\" would go unseen more than one time in five.",
                                            count_text(summary.slices)));
  text += overview_table("population", summary.populations, &summary.whole);
  for (const std::string& population : plan.population) text += paragraph_text("  ", population);
  return text + overview_table("group", summary.groups, nullptr) +
         overview_table("period", summary.periods, nullptr);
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
  Lines rows = {{"first", "second", "pairs", "measure", "difference", interval_heading(plan),
                 "P adjusted", "rules agreeing"}};
  std::string partial;
  for (const ComparisonRow& pair : comparisons.rows) {
    const auto value_of = [](const std::string& side) { return side.substr(side.find('=') + 1); };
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

std::string recalibration(const Summary& summary, const Plan& plan) {
  const std::vector<NamedRow<RecalibrationRow>>& tests = summary.recalibration.rows;
  if (tests.empty()) return "";
  Lines rows = {{"", "map", "measure", "before", "after", "difference", interval_heading(plan)}};
  for (const NamedRow<RecalibrationRow>& test : tests) {
    rows.push_back({test.slice.text(", "), std::string(test.method), std::string(test.measure),
                    figure_text(test.before, 4), figure_text(test.after, 4),
                    figure_text(test.difference, 4), interval_text(test.low, test.high, 4),
                    std::string(test.verdict)});
  }
  const std::string_view from = tests[0].held_out_from;
  return fmt::format("\nRecalibration, fitted on {} clusters and judged on {} {}\n",
                     count_text(tests[0].train_clusters), count_text(tests[0].test_clusters),
                     from.empty() ? "others, split by the seed"
                                  : fmt::format("later ones, from {}", from)) +
         table_text("lllrrrll", rows) +
         more_rows(tests.size(), summary.recalibration.total, "recalibration") +
         (std::ranges::count(tests, verdicts::kUnfinished, &RecalibrationRow::verdict) > 0
              ? "  Where it is unfinished, the map may only have learnt which questions resolve "
                "early.\n"
              : "");
}

}  // namespace

std::string summary_text(const Summary& summary, const plan::Job& job,
                         const std::optional<plan::Lock>& lock, const RunRecord& record) {
  const Plan& plan = job.plan;
  return opening(verdict_text(summary, plan, record)) + primary_table(summary, plan) +
         scores(summary.whole.slice, summary.whole.primary()) + sweep(summary, plan) +
         coverage(summary.whole.slice, record) +
         labelled("Policy",
                  fmt::format("{} {} Values changed: {}.", boundary_policy(plan),
                              rounding_policy(plan.input), count_text(record.rounded_values))) +
         plan_status(lock) + overviews(summary, plan) + comparisons(summary.comparisons, plan) +
         recalibration(summary, plan) + findings_text(summary, plan, record) +
         fmt::format("\nThe results are in {}\n", printable(job.out));
}

}  // namespace calsweep::results
