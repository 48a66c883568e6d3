#include <fmt/format.h>

#include <cmath>

#include "analyses/monitor/e_values.hpp"
#include "analyses/subgroups/search.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {
namespace {

std::string baseline_line(const Summary& summary, const SkillRow& brier, const Plan& plan) {
  if (brier.rows == 0)
    return labelled("Baseline",
                    fmt::format("No resolved forecast has a value of {}.", plan.baseline));
  const bool is_better = summary.finding_of_whole("beats_baseline") != nullptr;
  const bool is_worse = summary.finding_of_whole("behind_baseline") != nullptr;
  const char* standing = std::isnan(brier.low) ? "Too few clusters to test against"
                         : is_better           ? "Better than"
                         : is_worse            ? "Worse than"
                                               : "No difference shown from";
  std::string text = fmt::format("{} {}: Brier {} against {} on {} forecasts, a difference of {}.",
                                 standing, plan.baseline, figure_text(brier.score, 4),
                                 figure_text(brier.baseline_score, 4), count_text(brier.rows),
                                 estimate_text(brier.difference, brier.low, brier.high, 4));
  if (!is_better && !is_worse && (brier.high < 0 || brier.low > 0))
    text += " That is within chance, once the other slices' tests are allowed for.";
  if (!std::isnan(brier.blend)) {
    text += fmt::format(" The forecasts' share in the best mix is {}.",
                        estimate_text(brier.blend, brier.blend_low, brier.blend_high, 2));
  }
  return labelled("Baseline", text);
}

std::string search_line(const Summary& summary, const Plan& plan) {
  if (summary.subgroups.rows.empty())
    return labelled("Search", "No subgroup has enough clusters for a test.");
  const SubgroupRow& worst = summary.subgroups.rows[0];
  const char* standing =
      summary.finding_of_whole(analyses::SubgroupGap::kKind.name) != nullptr ? "the worst is"
      : worst.p_adjusted <= 1 - plan.confidence
          ? "none shows a gap that open questions could not explain. The nearest is"
          : "none shows a gap beyond chance. The nearest is";
  return labelled("Search",
                  fmt::format("Of {} subgroups tested, {} {}, with a mean gap of {} ({}).",
                              count_text(summary.subgroups.total), standing, worst.subgroup,
                              estimate_text(worst.gap, worst.low, worst.high),
                              p_value_statement(worst.p_adjusted)));
}

std::string monitor_line(const Summary& summary, const Plan& plan) {
  const double e_value = summary.whole.slice.e_value;
  const double threshold = analyses::alarm_threshold(0, summary.slices, plan.confidence);
  std::string standing = "No alarm";
  for (const auto& [place, alike] : summary.findings) {
    if (alike.kind != analyses::Alarm::kKind) continue;
    standing = fmt::format("ALARM for {}", alike.rows[0].slice.text(", "));
    if (alike.total > 1) standing += fmt::format(" and {} more", count_text(alike.total - 1));
  }
  return labelled(
      "Monitor",
      fmt::format(
          "{}. All forecasts together have the e-value {:.3g}, and their alarm is at {:.4g}.",
          standing, e_value, threshold));
}

}  // namespace

std::string answers_text(const Summary& summary, const Plan& plan, const RunRecord& record) {
  const SliceRow& whole = summary.whole.slice;
  std::string text;
  if (!std::isnan(whole.brier_skill)) {
    text += labelled(
        "Skill",
        fmt::format("{} against always saying the base rate: 0 is no better, and 1 is perfect.",
                    figure_text(whole.brier_skill)));
  }
  if (summary.skill) text += baseline_line(summary, *summary.skill, plan);
  if (!plan.search.empty()) text += search_line(summary, plan);
  if (!std::isnan(whole.e_value)) text += monitor_line(summary, plan);
  if (whole.verdict == verdicts::kNoGapShown && whole.within_tolerance == 0 &&
      whole.clusters_needed > static_cast<double>(whole.clusters)) {
    text += labelled(
        "More data",
        fmt::format("To see a mean gap of {} four times in five takes about {} resolved {}.",
                    plan.detect, count_text(static_cast<std::uint64_t>(whole.clusters_needed)),
                    record.cluster == "none" ? "forecasts" : "clusters"));
  }
  return text;
}

}  // namespace calsweep::results
