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

constexpr std::size_t kBinsShown = 101;
constexpr std::size_t kBriefWorst = 3;
constexpr double kBarWidth = 12;

std::string opening(const VerdictText& verdict) {
  std::string text = labelled("Verdict", verdict.headline);
  for (const std::string& doubt : verdict.doubts) text += labelled("But", doubt);
  for (const std::string* part : {&verdict.figures, &verdict.slices}) {
    if (!part->empty()) text += labelled("", *part);
  }
  for (const std::string& slice : verdict.worst)
    text += paragraph_text(fmt::format("{:>13}", "- "), slice);
  for (const std::string& allowance : verdict.allowances) text += labelled("Allowed", allowance);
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
  Lines rows = {
      {"bin", "count", "clusters", "mean", "rate", interval_heading(plan.confidence), "support"}};
  for (const BinRow& bin : std::span(bins).first(std::min(bins.size(), kBinsShown))) {
    const auto bar = static_cast<std::size_t>(
        std::ceil(kBarWidth * static_cast<double>(bin.count) / static_cast<double>(largest)));
    rows.push_back({bin.interval, count_text(bin.count), count_text(bin.clusters),
                    figure_text(bin.mean_probability, places), figure_text(bin.event_rate, places),
                    interval_text(bin.rate_low, bin.rate_high, places), std::string(bin.support),
                    std::string(bar, '#')});
  }
  return fmt::format("All forecasts, under the primary rule {}{}\n", printable(bins[0].rule),
                     plan.weight.empty() ? "" : ", weighted by " + printable(plan.weight)) +
         table_text("lrrrrlll", rows) + more_rows(kBinsShown, bins.size(), "bins") + '\n';
}

std::string scores(const SliceRow& whole, const RuleRow& primary) {
  const std::string text = labelled(
      "Scores",
      fmt::format("Brier {}, log score {}.",
                  estimate_text(whole.brier, whole.brier_low, whole.brier_high, 4),
                  estimate_text(whole.log_score, whole.log_score_low, whole.log_score_high, 4)));
  std::string error = estimate_text(primary.ece, primary.ece_low, primary.ece_high, 4) + ".";
  if (!std::isnan(primary.ece_noise))
    error += fmt::format(" Noise alone would give {}.", figure_text(primary.ece_noise, 4));
  return text + labelled("ECE", error);
}

std::string sweep(const Summary& summary) {
  const std::vector<RuleRow>& rules = summary.whole.rules;
  if (rules.size() < 2 || std::isnan(rules[0].ece)) return "";
  const auto others = std::span(rules).subspan(1);
  const auto [least, most] = std::ranges::minmax(others, {}, &RuleRow::ece);
  const std::string text =
      others.size() == 1
          ? fmt::format("{} gives an ECE of {}", least.rule, figure_text(least.ece, 4))
          : fmt::format("{} other rules give ECEs from {} ({}) to {} ({})", others.size(),
                        figure_text(least.ece, 4), least.rule, figure_text(most.ece, 4), most.rule);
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
    if (whole.overdue > 0) text += fmt::format(" Overdue: {}.", count_text(whole.overdue));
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

}  // namespace

std::string summary_text(const Summary& summary, const plan::Instructions& instructions,
                         const std::optional<plan::Lock>& lock, const RunRecord& record) {
  const Plan& plan = instructions.plan;
  return opening(verdict_text(summary, plan, record,
                              instructions.verbose ? kEveryWorst : kBriefWorst)) +
         primary_table(summary, plan) + scores(summary.whole.slice, summary.whole.primary()) +
         sweep(summary) + answers_text(summary, plan, record) +
         coverage(summary.whole.slice, record) +
         labelled("Policy",
                  fmt::format("{} {} Values changed: {}.", boundary_policy(plan),
                              rounding_policy(plan.input), count_text(record.rounded_values))) +
         plan_status(lock) + study_text(summary, instructions) +
         findings_text(summary, instructions, record);
}

}  // namespace calsweep::results
