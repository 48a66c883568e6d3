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

using Rows = std::vector<std::vector<std::string>>;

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

std::string estimate_text(const SummaryRow& row, const std::string& column) {
  const std::string interval =
      interval_text(row.number(column + "_low"), row.number(column + "_high"), 4);
  return figure_text(row.number(column), 4) + (interval == "-" ? "" : " " + interval);
}

std::string primary_table(const Summary& summary, const Plan& plan) {
  const std::vector<SummaryRow>& bins = summary.bins.rows;
  if (bins.empty()) return "";
  double largest = 1;
  int places = 3;  // More if an interval would look as if it had no width.
  for (const SummaryRow& bin : bins) {
    largest = std::max(largest, bin.number("count"));
    const double width = bin.number("rate_high") - bin.number("rate_low");
    while (places < 9 && width < 2 * std::pow(10, -places)) ++places;
  }
  Rows rows = {{"bin", "count", "clusters", "mean", "rate", interval_heading(plan), "support"}};
  for (const SummaryRow& bin : std::span(bins).first(std::min(bins.size(), kBinsShown))) {
    const auto bar = static_cast<std::size_t>(std::ceil(kBarWidth * bin.number("count") / largest));
    rows.push_back({std::string(bin.text("interval")), count_text(bin.number("count")),
                    count_text(bin.number("clusters")),
                    figure_text(bin.number("mean_probability"), places),
                    figure_text(bin.number("event_rate"), places),
                    interval_text(bin.number("rate_low"), bin.number("rate_high"), places),
                    std::string(bin.text("support")), std::string(bar, '#')});
  }
  return fmt::format("All forecasts, under the primary rule {}\n",
                     printable(bins[0].text("rule"))) +
         table_text("lrrrrlll", rows) + more_rows(kBinsShown, bins.size(), "bins") + '\n';
}

std::string scores(const Summary& summary) {
  std::string text =
      labelled("Scores", "Brier " + estimate_text(summary.whole, "brier") + ", log score " +
                             estimate_text(summary.whole, "log_score") + ".");
  if (summary.rules.rows.empty()) return text;
  const SummaryRow& primary = summary.rules.rows[0];
  std::string error = estimate_text(primary, "ece") + ".";
  if (!std::isnan(primary.number("p_value"))) {
    error += fmt::format(" Noise alone would give {}; P = {} against calibration.",
                         figure_text(primary.number("ece_noise"), 4),
                         p_value_text(primary.number("p_value")));
  }
  return text + labelled("ECE", error);
}

std::string sweep(const Summary& summary, const Plan& plan) {
  const std::vector<SummaryRow>& rules = summary.rules.rows;
  if (rules.size() < 2 || std::isnan(rules[0].number("ece"))) return "";
  const auto others = std::span(rules).subspan(1);
  const auto [least, most] =
      std::ranges::minmax(others, {}, [](const SummaryRow& rule) { return rule.number("ece"); });
  std::string text =
      others.size() == 1
          ? fmt::format("{} gives an ECE of {:.4f}", least.text("rule"), least.number("ece"))
          : fmt::format("{} other rules give ECEs from {:.4f} ({}) to {:.4f} ({})", others.size(),
                        least.number("ece"), least.text("rule"), most.number("ece"),
                        most.text("rule"));
  if (!std::isnan(rules[0].number("p_value"))) {
    const auto gaps = std::ranges::count_if(others, [&](const SummaryRow& rule) {
      return rule.number("p_value") <= 1 - plan.confidence;
    });
    text += fmt::format("; {} {} a gap", gaps == 0 ? "none" : std::to_string(gaps),
                        gaps > 1 ? "show" : "shows");
  }
  return labelled("Sweep", text + ".");
}

std::string coverage(const SummaryRow& whole, const RunRecord& record) {
  std::string text =
      fmt::format("{} of {} rows are resolved ({}%)", count_text(whole.number("resolved")),
                  count_text(whole.number("rows")),
                  figure_text(std::floor(1000 * whole.number("coverage")) / 10, 1));
  for (const char* kind : {"unresolved", "missing", "invalid"}) {
    if (whole.number(kind) > 0)
      text += fmt::format(", {} {}", count_text(whole.number(kind)), kind);
  }
  text += record.cluster == "none" ? ". Rows are taken to be independent."
                                   : fmt::format(". Clusters ({}): {}.", record.cluster,
                                                 count_text(whole.number("clusters")));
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
std::string overview_table(const char* column, const Overview& overview, const Summary* first) {
  if (overview.slices.total == 0) return "";
  Rows rows = {{column, "rows", "resolved", "clusters", "Brier", "ECE", "noise", "P"}};
  const auto add_row = [&](const SummaryRow& slice, const Excerpt& rules) {
    const auto found = std::ranges::find(rules.rows, slice.text(column),
                                         [&](const SummaryRow& rule) { return rule.text(column); });
    const SummaryRow rule = found == rules.rows.end() ? SummaryRow() : *found;
    rows.push_back({std::string(slice.text(column)), count_text(slice.number("rows")),
                    count_text(slice.number("resolved")), count_text(slice.number("clusters")),
                    figure_text(slice.number("brier"), 4), figure_text(rule.number("ece"), 4),
                    figure_text(rule.number("ece_noise"), 4),
                    p_value_text(rule.number("p_value"))});
  };
  if (first != nullptr) add_row(first->whole, first->rules);
  for (const SummaryRow& slice : overview.slices.rows) add_row(slice, overview.rules);
  return '\n' + table_text("lrrrrrrr", rows) +
         more_rows(overview.slices.rows.size(), overview.slices.total, "slices");
}

std::string overviews(const Summary& summary, const Plan& plan) {
  if (summary.slices < 2) return "";
  std::string text = fmt::format(
      "\n{} slices. These P-values are not adjusted for their number; "
      "the findings are.\n",
      count_text(summary.slices));
  text += overview_table("population", summary.populations, &summary);
  for (const std::string& population : plan.population) text += paragraph_text("  ", population);
  return text + overview_table("group", summary.groups, nullptr) +
         overview_table("period", summary.periods, nullptr);
}

std::string comparisons(const Excerpt& comparisons, const Plan& plan) {
  if (plan.compare.empty()) return "";
  if (comparisons.total == 0) return "\nComparisons: no two values share a resolved cluster.\n";
  Rows rows = {{"first", "second", "shared", "measure", "difference", interval_heading(plan),
                "P adjusted", "rules agreeing"}};
  for (const SummaryRow& pair : comparisons.rows) {
    const auto value_of = [&](const char* side) {
      return std::string(pair.text(side).substr(pair.text(side).find('=') + 1));
    };
    rows.push_back(
        {value_of("first"), value_of("second"), count_text(pair.number("shared_clusters")),
         std::string(pair.text("measure")), figure_text(pair.number("difference"), 4),
         interval_text(pair.number("low"), pair.number("high"), 4),
         p_value_text(pair.number("p_adjusted")),
         pair.number("rules") > 0
             ? fmt::format("{} of {}", pair.number("rules_agreeing"), pair.number("rules"))
             : ""});
  }
  return fmt::format("\nComparisons by {}, on shared clusters. Below 0, the first is better.\n",
                     printable(plan.compare)) +
         table_text("llrlrlrl", rows) +
         more_rows(comparisons.rows.size(), comparisons.total, "comparisons");
}

std::string recalibration(const Summary& summary, const Plan& plan) {
  const std::vector<SummaryRow>& tests = summary.recalibration.rows;
  if (tests.empty()) return "";
  Rows rows = {{"", "map", "measure", "before", "after", "difference", interval_heading(plan)}};
  for (const SummaryRow& test : tests) {
    rows.push_back({slice_text(test), std::string(test.text("method")),
                    std::string(test.text("measure")), figure_text(test.number("before"), 4),
                    figure_text(test.number("after"), 4), figure_text(test.number("difference"), 4),
                    interval_text(test.number("low"), test.number("high"), 4),
                    std::string(test.text("verdict"))});
  }
  const std::string_view from = tests[0].text("held_out_from");
  return fmt::format("\nRecalibration, fitted on {} clusters and judged on {} {}\n",
                     count_text(tests[0].number("train_clusters")),
                     count_text(tests[0].number("test_clusters")),
                     from.empty() ? "others, split by the seed"
                                  : fmt::format("later ones, from {}", from)) +
         table_text("lllrrrll", rows) +
         more_rows(tests.size(), summary.recalibration_rows, "recalibration");
}

}  // namespace

std::string summary_text(const Summary& summary, const plan::Job& job,
                         const std::optional<plan::Lock>& lock, const RunRecord& record) {
  const Plan& plan = job.plan;
  return primary_table(summary, plan) + scores(summary) + sweep(summary, plan) +
         coverage(summary.whole, record) +
         labelled("Policy",
                  fmt::format("{} {} Values changed: {}.", boundary_policy(plan),
                              rounding_policy(plan.input), count_text(record.rounded_values))) +
         plan_status(lock) + overviews(summary, plan) + comparisons(summary.comparisons, plan) +
         recalibration(summary, plan) + findings_text(summary, plan, record) +
         fmt::format("\nThe results are in {}\n", printable(job.out));
}

}  // namespace calsweep::results
