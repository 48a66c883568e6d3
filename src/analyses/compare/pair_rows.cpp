#include "analyses/compare/pair_rows.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/multiplicity.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::array<std::string_view, 3> kComparedMeasures = {"brier", "log_score", "ece"};

/// Holm's step-down adjustment, over the pairs.
void adjust_for_pairs(std::vector<ComparisonRow>& rows, std::string_view measure) {
  std::vector<ComparisonRow*> tested;
  for (ComparisonRow& row : rows) {
    if (row.measure == measure && !std::isnan(row.p_value)) tested.push_back(&row);
  }
  std::ranges::sort(tested, {}, &ComparisonRow::p_value);
  double adjusted = 0;
  for (std::size_t at = 0; at < tested.size(); ++at) {
    adjusted = std::max(adjusted, static_cast<double>(tested.size() - at) * tested[at]->p_value);
    tested[at]->p_adjusted = ten_digits(std::min(1.0, adjusted));
  }
}

/// The shared clusters that would show the difference four times in five, if it is as it was seen.
double clusters_to_tell(const PairFigures& pair, const Difference& found, double confidence) {
  if (std::isnan(found.low) || found.estimate == 0) return kNoValue;
  const Level level(1 - confidence);
  // The test goes by the end that is nearer to zero.
  const double inwards =
      found.estimate > 0 ? found.estimate - found.low : found.high - found.estimate;
  const double error = std::max(inwards, (found.high - found.low) / 2) / level.t(pair.freedom);
  const double by_normal = (level.z() + kFourInFive) * error / found.estimate;
  // Fewer clusters than now would have fewer degrees of freedom.
  const double freedom = std::clamp((pair.freedom + 1) * by_normal * by_normal - 1, 3.0, 1e6);
  const double growth = (level.t(freedom) + kFourInFive) * error / found.estimate;
  return std::max<double>(kLeastClusters,
                          std::ceil(static_cast<double>(pair.clusters) * growth * growth));
}

}  // namespace

std::vector<ComparisonRow> comparison_rows(const ComparedSlice& slice,
                                           std::span<const PairFigures> pairs,
                                           const slicing::SliceCatalog& catalog,
                                           double confidence) {
  std::vector<ComparisonRow> rows;
  for (std::uint32_t first = 0; first < slice.sides.size(); ++first) {
    for (std::uint32_t second = first + 1; second < slice.sides.size(); ++second) {
      const PairFigures& pair = pairs[slice.layout.pair_of(first, second)];
      for (std::size_t measure = 0; measure < kComparedMeasures.size(); ++measure) {
        const Difference found = pair.differences[measure];
        const auto [estimate, low, high, p_value] = found;
        const bool has_rules = measure == kEceMeasure && !std::isnan(estimate);
        rows.push_back(
            {catalog.sides[slice.sides[first]], catalog.sides[slice.sides[second]],
             static_cast<std::int64_t>(pair.clusters), kComparedMeasures[measure], estimate, low,
             high, p_value, kNoValue, has_rules ? pair.rules_agreeing : kNoValue,
             has_rules ? static_cast<double>(slice.bin_ends.size()) : kNoValue,
             static_cast<std::int64_t>(pair.pairs), static_cast<std::int64_t>(pair.pairs_apart),
             pair.matched[0], pair.matched[1],
             measure == kEceMeasure ? kNoValue : clusters_to_tell(pair, found, confidence),
             pair.head_start});
        if (measure == kEceMeasure) continue;
        rows.back().with_head_start = pair.with_head_start[measure];
        rows.back().widening = pair.widening[measure];
      }
    }
  }
  for (const std::string_view measure : kComparedMeasures) adjust_for_pairs(rows, measure);
  return rows;
}

}  // namespace calsweep::analyses
