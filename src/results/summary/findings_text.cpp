#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "analyses/findings/finding.hpp"
#include "analyses/findings/findings.hpp"
#include "core/words.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {
namespace {

constexpr std::string_view kBullet = "  - ";

/// The widest run of supported bins whose band holds their mean forecast. The band holds for all
/// bins at once, so its far end bounds every gap in the run.
std::string supported_range(std::span<const BinRow> bins, const Plan& plan) {
  struct Range {
    double lower = 0;
    double upper = 0;
    double within = 0;
  };
  Range widest;
  Range run;
  for (const BinRow& bin : bins) {
    const double below = bin.mean_probability - bin.band_low;
    const double above = bin.band_high - bin.mean_probability;
    if (bin.support == "ok" && below >= 0 && above >= 0) {
      run = {run.lower, bin.upper, std::max({run.within, below, above})};
    } else {
      run = {bin.upper, bin.upper, 0};
    }
    if (run.upper - run.lower > widest.upper - widest.lower) widest = run;
  }
  if (widest.within == 0) return "The data supports a claim of calibration for no range.";
  const double scale = widest.within < 0.01 ? 1e5 : 1e3;
  return fmt::format(
      "From {} to {} the data supports calibration to within {} in every bin, at {:.6g}% "
      "confidence.",
      widest.lower, widest.upper, std::ceil(widest.within * scale) / scale, 100 * plan.confidence);
}

}  // namespace

std::string verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record) {
  bool has_gaps = false;
  for (const auto& [precedence, alike] : summary.findings) {
    if (alike.kind == analyses::RepeatedGap::kKind && alike.rows[0].slice.depth() == 0) return "";
    has_gaps |= alike.kind.is_gap;
  }
  if (summary.whole.slice.resolved == 0) return "Nothing was tested: no forecast is resolved.";
  if (folded_name(plan.bins).starts_with("isotonic")) {
    return "Gaps were not tested, since the primary rule's edges follow the outcomes. Choose "
           "another primary rule.";
  }
  if (record.cluster != "none" && plan.replicates < std::int64_t{analyses::kFindingReplicates}) {
    return fmt::format("Gaps were not tested: with clusters that takes {} replicates or more.",
                       analyses::kFindingReplicates);
  }
  const double p_value = summary.whole.primary().p_value;
  if (p_value <= 1 - plan.confidence) {
    return fmt::format(
        "All forecasts together have a larger ECE than noise explains (P = {}), but no range of "
        "them has a gap that is shown to repeat.",
        p_value_text(p_value));
  }
  return (has_gaps ? "All forecasts together show no repeated gap. " : "No gap was found. ") +
         supported_range(summary.whole.bins, plan);
}

std::string findings_text(const Summary& summary, const Plan& plan, const RunRecord& record) {
  std::string text;
  std::vector<std::string> left_out;
  for (const auto& [precedence, alike] : summary.findings) {
    const std::string_view kind = alike.kind.name;
    const std::vector<NamedRow<FindingRow>>& rows = alike.rows;
    if (const std::size_t more = alike.total - rows.size(); more > 0) {
      left_out.push_back(fmt::format("{} {}", count_text(more), kind));
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      text += paragraph_text(kBullet, fmt::format("{} in {}. {}", kind, rows[row].slice.text(", "),
                                                  rows[row].evidence));
      const std::string_view next_step = rows[row].next_step;
      if (row + 1 == rows.size() || rows[row + 1].next_step != next_step) {
        text += paragraph_text("    Next: ", next_step);
      }
    }
  }
  const std::string verdict = verdict_text(summary, plan, record);
  if (!verdict.empty()) text = paragraph_text(kBullet, verdict) + text;
  if (!left_out.empty()) {
    text +=
        paragraph_text("  ", fmt::format("More in findings.csv: {}.", fmt::join(left_out, ", ")));
  }
  return "\nFindings\n" + text + "Calibration shows nothing about execution or profit.\n";
}

}  // namespace calsweep::results
