#include "results/summary/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyses/verdict/verdict.hpp"
#include "core/figure_text.hpp"

namespace calsweep::results {
namespace {

std::string could_have_missed(const SliceRow& row) {
  std::string text = fmt::format(
      "That is no evidence of calibration: this much data could well have missed a mean gap of {}.",
      row.detectable_gap < 1 ? "up to " + figure_text(row.detectable_gap) : "any size");
  const bool mean_leans = row.mean_gap_low > 0 || row.mean_gap_high < 0;
  const char* hint = row.slope_high < 1  ? "slope hints at overconfidence"
                     : row.slope_low > 1 ? "slope hints at underconfidence"
                     : !mean_leans       ? nullptr
                     : row.mean_gap < 0  ? "mean gap hints at a lean to YES"
                                         : "mean gap hints at a lean to NO";
  if (hint == nullptr) return text;
  return text + fmt::format(" The {}, but not beyond chance among all that was tested.", hint);
}

/// As the findings name them. A pooled slope has none if it only comes from its groups' leans.
std::string faults_of_whole(const Summary& summary, bool pooled) {
  std::vector<std::string> phrases;
  for (const auto& [place, alike] : summary.findings) {
    const FindingRow* own = summary.finding_of_whole(alike.kind.name);
    if (own != nullptr && !own->phrase.empty()) phrases.push_back(own->phrase);
  }
  if (phrases.empty()) return "The groups lean opposite ways.";
  return fmt::format("{} {}.", pooled ? "Taken together, the forecaster" : "The forecaster",
                     fmt::join(phrases, ", and "));
}

std::string bound_text(const SliceRow& row) {
  return fmt::format("at most {}, where {} is tolerated", figure_text(row.error_bound),
                     figure_text(row.tolerated_error));
}

std::string within_tolerance(const Summary& summary, bool pooled) {
  const SliceRow& row = summary.whole.slice;
  const std::string test = p_value_statement(row.calibration_p_adjusted);
  std::string text = fmt::format("Within tolerance{}: the error is {}. ",
                                 pooled ? " in all forecasts together" : "", bound_text(row));
  if (row.verdict == verdicts::kNoGapShown) return text + fmt::format("No gap shown ({}).", test);
  if (row.verdict == verdicts::kUnfinished)
    return text + fmt::format("Unfinished: open questions could explain its small gap ({}).", test);
  return text + fmt::format("Miscalibrated ({}), but only by {}. {}", test, figure_text(row.error),
                            faults_of_whole(summary, pooled));
}

std::string headline_of(const Summary& summary, const Plan& plan, bool clustered) {
  const SliceRow& row = summary.whole.slice;
  const bool pooled = !plan.by.empty() || !plan.compare.empty();
  const std::string test = p_value_statement(row.calibration_p_adjusted);
  const bool is_wrong_in_part =
      std::ranges::count(summary.miscalibrated.rows, 0, &SliceRow::within_tolerance) > 0;
  const bool has_changed = summary.finding_of_whole("changed") != nullptr;
  if (row.within_tolerance != 0) {
    return within_tolerance(summary, pooled) + (is_wrong_in_part
                                                    ? " But some narrower slices are miscalibrated."
                                                : has_changed ? " But it changed over time."
                                                              : "");
  }
  if (row.verdict == verdicts::kMiscalibrated) {
    // Confident errors can fail a forecaster whose error is small.
    const std::string size =
        row.error_bound <= row.tolerated_error
            ? ""
            : fmt::format(" The error is {}, and {}.", figure_text(row.error), bound_text(row));
    return fmt::format("Miscalibrated ({}). {}{}", test, faults_of_whole(summary, pooled), size);
  }
  if (row.verdict == verdicts::kUnfinished) {
    return fmt::format(
        "Unfinished. On the resolved questions the forecaster {} ({}), but the {} open forecasts "
        "could explain that. Name each question's scheduled end with --deadline, or wait.",
        row.faults, test, count_text(row.unresolved));
  }
  if (row.verdict == verdicts::kNoGapShown && summary.miscalibrated.total > 0) {
    return fmt::format(
        "Miscalibrated in part: {} {} a gap, although all forecasts together show none ({}).",
        shortened(summary.miscalibrated.rows[0].slice.text(", ")),
        summary.miscalibrated.total == 1
            ? "has"
            : fmt::format("and {} more each have", count_text(summary.miscalibrated.total - 1)),
        test);
  }
  if (row.verdict == verdicts::kNoGapShown && has_changed)
    return fmt::format("Calibration changed, although the whole time shows no gap ({}).", test);
  if (row.verdict == verdicts::kNoGapShown) {
    return fmt::format("No gap shown{} ({}). {}", pooled ? " in all forecasts together" : "", test,
                       could_have_missed(row));
  }
  if (row.resolved == 0) {
    return row.not_due > 0
               ? "Too few clusters. Nothing was tested: no resolved question is due yet."
               : "Too few clusters. Nothing was tested: no forecast is resolved.";
  }
  return fmt::format(
      "Too few clusters. Nothing was tested: that takes {} resolved {}, and the archive has {}.",
      analyses::kLeastClusters, clustered ? "clusters" : "forecasts", row.clusters);
}

std::string figures_of(const SliceRow& row) {
  if (row.resolved == 0) return "";
  std::string text;
  if (row.verdict == verdicts::kNoGapShown && row.within_tolerance == 0)
    text = fmt::format("The error is {}. ", bound_text(row));
  text += fmt::format("Forecasts averaged {} and came true at {}: a mean gap of {}.",
                      figure_text(row.mean_probability), figure_text(row.base_rate),
                      estimate_text(row.mean_gap, row.mean_gap_low, row.mean_gap_high));
  if (std::isnan(row.slope)) return text;
  return text + fmt::format(" Slope {}, where 1 is calibrated.",
                            estimate_text(row.slope, row.slope_low, row.slope_high, 2));
}

/// A difference of scores can meet shocks that the verdict's figures do not.
std::string shocks_in_differences(const Summary& summary) {
  std::vector<std::string> widened;
  if (summary.skill && summary.skill->widening > 1) {
    widened.push_back(
        fmt::format("the baseline's interval {:.1f} times as wide", summary.skill->widening));
  }
  double widest = 1;
  for (const ComparisonRow& pair : summary.brier_pairs) widest = std::max(widest, pair.widening);
  if (widest > 1)
    widened.push_back(fmt::format("a comparison's up to {:.1f} times as wide", widest));
  return widened.empty() ? "" : fmt::format("Shared shocks make {}.", fmt::join(widened, ", and "));
}

/// What was left out of the verdict for its time, or may be missing from it.
void add_rows_out_of_time(const SliceRow& whole, const RunRecord& record, VerdictText& text) {
  if (whole.late > 0) {
    text.allowances.push_back(
        {"Allowed",
         fmt::format("Forecasts made after their deadline are not scored: {} of {}.",
                     count_text(whole.late), count_text(whole.rows)),
         "--late keep scores them."});
  }
  // So few could not move the mean gap by a tenth of its interval.
  const double margin =
      (whole.mean_gap_high - whole.mean_gap_low) * static_cast<double>(whole.resolved);
  if (static_cast<double>(whole.overdue) > margin / 10) {
    text.doubts.push_back({"But",
                           fmt::format("{} forecasts were due by {} and have no outcome.",
                                       count_text(whole.overdue), record.as_of),
                           "If one outcome is recorded less often than the other, the figures "
                           "lean. Find out why they are open."});
  }
}

}  // namespace

VerdictText verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record) {
  const SliceRow& whole = summary.whole.slice;
  VerdictText text = {headline_of(summary, plan, record.cluster != "none"), figures_of(whole)};
  if (record.found_question) {
    text.allowances.push_back(
        {"Allowed",
         fmt::format(
             "Rows with the same \"{}\" come out alike, so that column is taken for the question.",
             shortened(record.cluster))});
  }
  for (const auto& [place, alike] : summary.findings) {
    const NamedRow<FindingRow>& row = alike.rows[0];
    if (row.slice.depth() > 0) continue;
    if (row.kind.role == FindingKind::Role::doubt)
      text.doubts.push_back(in_two_parts("But", row.evidence + " " + row.next_step));
    if (row.kind.role == FindingKind::Role::allowance)
      text.allowances.push_back(in_two_parts("Allowed", row.evidence));
  }
  add_rows_out_of_time(whole, record, text);
  if (const std::string more = shocks_in_differences(summary); !more.empty())
    text.allowances.push_back({"Allowed", more});
  return text;
}

}  // namespace calsweep::results
