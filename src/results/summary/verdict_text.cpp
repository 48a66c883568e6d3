#include "results/summary/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyses/verdict/verdict.hpp"
#include "core/figure_text.hpp"
#include "results/summary/summary.hpp"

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
      std::ranges::count(summary.worst.rows, 0, &SliceRow::within_tolerance) > 0;
  if (row.within_tolerance != 0) {
    return within_tolerance(summary, pooled) +
           (is_wrong_in_part ? " But some narrower slices are miscalibrated." : "");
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
  if (row.verdict == verdicts::kNoGapShown && summary.worst.total > 0) {
    return fmt::format(
        "Miscalibrated in part: {} {} a gap, although all forecasts together show none ({}).",
        summary.worst.rows[0].slice.text(", "),
        summary.worst.total == 1
            ? "has"
            : fmt::format("and {} more each have", count_text(summary.worst.total - 1)),
        test);
  }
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

std::string figures_of(const SliceRow& row, const Plan& plan) {
  if (row.resolved == 0) return "";
  std::string text = fmt::format("Forecasts averaged {} and came true at {}: a mean gap of {}.",
                                 figure_text(row.mean_probability), figure_text(row.base_rate),
                                 estimate_text(row.mean_gap, row.mean_gap_low, row.mean_gap_high));
  if (!std::isnan(row.slope)) {
    text += fmt::format(" Slope {} (1 is calibrated, less is overconfident), intercept {}.",
                        estimate_text(row.slope, row.slope_low, row.slope_high, 2),
                        estimate_text(row.intercept, row.intercept_low, row.intercept_high, 2));
  }
  if (std::isnan(row.mean_gap_low)) return text;
  if (row.verdict == verdicts::kNoGapShown && row.within_tolerance == 0)
    text += fmt::format(" The error is {}.", bound_text(row));
  return text + fmt::format(" Intervals are at {:.6g}%.", 100 * plan.confidence);
}

std::string slices_text(const Summary& summary) {
  if (summary.slices < 2) return "";
  std::vector<std::string> counts;
  for (const auto& [verdict, count] : summary.narrower_verdicts) {
    counts.push_back(fmt::format("{} {}", count_text(count), verdict));
  }
  const std::string shocks = summary.narrower_with_shocks == 0
                                 ? ""
                                 : fmt::format(" Shared shocks are allowed for in {}.",
                                               count_text(summary.narrower_with_shocks));
  return fmt::format("Of {} narrower {}: {}.{}{}", count_text(summary.slices - 1),
                     summary.slices == 2 ? "slice" : "slices", fmt::join(counts, ", "), shocks,
                     summary.worst.rows.size() > 1 ? " The miscalibrated, worst first:" : "");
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
    text.allowances.push_back(fmt::format(
        "Forecasts made after their deadline are not scored: {} of {}. --late keep scores them.",
        count_text(whole.late), count_text(whole.rows)));
  }
  // So few could not move the mean gap by a tenth of its interval.
  const double margin =
      (whole.mean_gap_high - whole.mean_gap_low) * static_cast<double>(whole.resolved);
  if (static_cast<double>(whole.overdue) > margin / 10) {
    text.doubts.push_back(fmt::format(
        "{} forecasts were due by {} and have no outcome. If one outcome is recorded less often "
        "than the other, the figures lean. Find out why they are open.",
        count_text(whole.overdue), record.as_of));
  }
}

}  // namespace

VerdictText verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record,
                         std::size_t most_worst) {
  const SliceRow& whole = summary.whole.slice;
  VerdictText text = {headline_of(summary, plan, record.cluster != "none"),
                      {},
                      {},
                      figures_of(whole, plan),
                      slices_text(summary),
                      {}};
  for (const auto& [place, alike] : summary.findings) {
    for (const FindingRow& row : alike.rows) {
      if (row.kind.role == FindingKind::Role::doubt)
        text.doubts.push_back(row.evidence + " " + row.next_step);
      if (row.kind.role == FindingKind::Role::allowance) text.allowances.push_back(row.evidence);
    }
  }
  if (record.found_question) {
    text.allowances.insert(
        text.allowances.begin(),
        fmt::format(
            "Rows with the same \"{}\" come out alike, so that column is taken for the question.",
            record.cluster));
  }
  add_rows_out_of_time(whole, record, text);
  if (const std::string more = shocks_in_differences(summary); !more.empty())
    text.allowances.push_back(more);
  for (const NamedRow<SliceRow>& row : summary.worst.rows) {
    if (text.worst.size() == most_worst) break;
    text.worst.push_back(fmt::format("{} {}: error {}{}, mean gap {}, slope {}.",
                                     row.slice.text(", "), row.faults, figure_text(row.error),
                                     row.within_tolerance != 0 ? " (within tolerance)" : "",
                                     signed_text(row.mean_gap), figure_text(row.slope, 2)));
  }
  if (const std::size_t more = summary.worst.total - text.worst.size(); more > 0) {
    text.worst.push_back(fmt::format("{} more are in slices.csv.", count_text(more)));
  }
  return text;
}

}  // namespace calsweep::results
