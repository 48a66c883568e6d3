#include "analyses/findings/unpaired_finding.hpp"

#include <algorithm>

namespace calsweep::analyses {
namespace {

constexpr double kLeastWellMatched = 0.8;

/// The least of each side's matched share, and of the share of pairs that have a day in common.
double well_matched(const ComparisonRow& row) {
  if (row.pairs == 0) return 0;
  return std::min(
      {row.first_matched, row.second_matched, ratio(row.pairs - row.pairs_apart, row.pairs)});
}

}  // namespace

std::optional<Unpaired> unpaired_finding(std::span<const ComparisonRow> comparisons) {
  Unpaired finding = {};
  for (const ComparisonRow& row : comparisons) {
    if (row.measure != "brier" || std::isnan(row.first_matched + row.second_matched)) continue;
    ++finding.comparisons;
    if (well_matched(row) >= kLeastWellMatched) continue;
    if (++finding.affected == 1 || well_matched(row) < well_matched(finding.worst)) {
      finding.worst = row;
    }
  }
  return finding.affected > 0 ? std::optional(finding) : std::nullopt;
}

}  // namespace calsweep::analyses
