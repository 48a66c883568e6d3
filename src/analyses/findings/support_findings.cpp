#include "analyses/findings/support_findings.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyses/findings/gap_scan.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kMarkedCoverageDifference = 0.2;
constexpr std::size_t kMaxSparseRuns = 4;  ///< More than these become one finding.
constexpr std::size_t kRulesNamed = 5;

void add_binning_sensitive(const Plan& plan, std::span<const RuleRow> rules,
                           std::vector<Finding>& findings) {
  if (rules.empty() || std::isnan(rules[0].p_value)) return;
  const auto shows_gap = [&](const RuleRow& rule) { return rule.p_value <= 1 - plan.confidence; };
  const RuleRow& primary = rules[0];
  std::size_t judged = 0;
  std::vector<std::string> dissenting;
  for (const RuleRow& rule : rules.subspan(1)) {
    if (std::isnan(rule.p_value)) continue;
    ++judged;
    if (shows_gap(rule) != shows_gap(primary)) dissenting.push_back(rule.rule);
  }
  const std::size_t count = dissenting.size();
  if (count == 0) return;
  dissenting.resize(std::min(count, kRulesNamed));
  findings.emplace_back(
      BinningSensitive{{}, shows_gap(primary), judged, count, std::move(dissenting)});
}

/// Clusters tend to resolve whole, so a bin's rows are worth as few as its resolved ones are.
void add_uneven_coverage(const Plan& plan, const engine::SliceEvidence& evidence,
                         std::vector<Finding>& findings) {
  double resolved = 0;
  double worth = 0;
  for (const engine::BinEvidence& bin : evidence.bins) {
    resolved += bin.sizes.rows;
    worth += bin.design_count;
  }
  struct Coverage {
    const engine::BinEvidence* bin;
    double share;
    double worth;
  };
  std::vector<Coverage> bins;
  for (const engine::BinEvidence& bin : evidence.bins) {
    const double rows = bin.sizes.rows + bin.sizes.open_rows;
    const double each = bin.sizes.rows > 0 ? bin.design_count / bin.sizes.rows : worth / resolved;
    if (rows * each >= 10) bins.push_back({&bin, bin.sizes.rows / rows, rows * each});
  }
  if (bins.size() < 2) return;
  const auto [least, most] = std::ranges::minmax(bins, {}, &Coverage::share);
  const double difference = most.share - least.share;
  if (difference < kMarkedCoverageDifference) return;
  const double pooled = std::lerp(least.share, most.share, most.worth / (least.worth + most.worth));
  const double error = std::sqrt(pooled * (1 - pooled) * (1 / least.worth + 1 / most.worth));
  const double level = (1 - plan.confidence) / static_cast<double>(bins.size());
  if (difference < critical_score(level, 0) * error) return;
  findings.emplace_back(UnevenCoverage{{least.bin->lower, least.bin->upper},
                                       {most.bin->lower, most.bin->upper},
                                       least.share,
                                       most.share});
}

using Run = std::span<const BinRow>;

ForecastRange range_of(Run run) {
  const auto tick_at = [](double edge) {
    return static_cast<Tick>(std::lround(edge * kTicksInOne));
  };
  return {tick_at(run.front().lower), tick_at(run.back().upper)};
}

template <class Holds>
std::vector<Run> runs_where(Run bins, const Holds& holds) {
  std::vector<Run> runs;
  for (auto end = bins.begin();;) {
    const auto first = std::find_if(end, bins.end(), holds);
    if (first == bins.end()) return runs;
    end = std::find_if_not(first, bins.end(), holds);
    runs.emplace_back(first, end);
  }
}

void add_sparse(const Plan& plan, const SliceFigures& figures, bool clustered,
                std::vector<Finding>& findings) {
  const auto needed = static_cast<double>(plan.min_support);
  const auto is_thin = [&](const BinRow& bin) {
    return bin.count == 0 || bin.effective_count < needed;
  };
  const Run primary(figures.bins.begin(), std::ranges::find(figures.bins, 0, &BinRow::primary));
  std::vector<Run> thin = runs_where(primary, is_thin);
  if (thin.size() > kMaxSparseRuns) thin = {Run(thin.front().begin(), thin.back().end())};

  for (const Run run : thin) {
    double thinnest = needed;
    for (const BinRow& bin : run) {
      if (bin.effective_count > 0) thinnest = std::min(thinnest, bin.effective_count);
    }
    const auto empty = std::ranges::count(run, 0, &BinRow::count);
    const auto sparse = std::ranges::count_if(run, is_thin) - empty;
    const double lacking = static_cast<double>(figures.slice.clusters) * (needed / thinnest - 1);
    findings.emplace_back(SparseBins{range_of(run), sparse, empty, thinnest, plan.min_support,
                                     std::ceil(lacking), clustered});
  }
}

}  // namespace

std::vector<Finding> support_findings(const Plan& plan, const SliceFigures& figures,
                                      const engine::SliceEvidence& evidence) {
  std::vector<Finding> findings;
  add_binning_sensitive(plan, figures.rules, findings);
  add_uneven_coverage(plan, evidence, findings);
  add_sparse(plan, figures, evidence.clustered, findings);
  return findings;
}

}  // namespace calsweep::analyses
