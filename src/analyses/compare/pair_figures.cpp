// A pair's replicates, and its three rows in the table of comparisons.
#include <algorithm>
#include <cmath>

#include "analyses/compare/pairs.hpp"
#include "analyses/reliability/figures.hpp"
#include "analyses/reliability/score_interval.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::array<std::string_view, 3> kMeasures = {"brier", "log_score", "ece"};

/// A pair's figures in `Lanes` replicates. Those with no shared cluster are NaN.
template <std::size_t Lanes>
struct PairValues {
  using Values = std::array<double, Lanes>;
  std::array<Values, 2> scores;
  Values ece;
  std::vector<Values> residuals;

  PairValues(const SlicePairs& slice, const std::int64_t* totals) {
    const auto mean = [&](std::size_t sum, std::size_t count, double scale) {
      Values values;
      for (std::size_t lane = 0; lane < Lanes; ++lane) {
        values[lane] = ratio(totals[sum * Lanes + lane], totals[count * Lanes + lane], scale);
      }
      return values;
    };
    scores = {mean(kBrierTotal, kSharedTotal, kDifferenceScale),
              mean(kLogLossTotal, kSharedTotal, kDifferenceScale)};
    std::array<Values, 2> errors = {};
    for (std::uint32_t side = 0; side < 2; ++side) {
      for (std::size_t bin = 1; bin <= slice.bins; ++bin) {
        const std::size_t count = slice.side_total(side);
        residuals.push_back(mean(count + bin, count, kResidualScale));
        for (std::size_t lane = 0; lane < Lanes; ++lane) {
          errors[side][lane] += std::fabs(residuals.back()[lane]);
        }
      }
    }
    std::ranges::transform(errors[0], errors[1], ece.begin(), std::minus());
  }
};

double ece_difference(const SlicePairs& slice, std::size_t pair, const engine::Binning& binning) {
  std::array<double, 2> errors = {};
  for (std::size_t side = 0; side < 2; ++side) {
    const Int128* cells = &slice.cell_residuals[(2 * pair + side) * slice.cells()];
    Int128 error = 0;
    for (const engine::Bin& bin : binning.bins) {
      if (bin.empty()) continue;
      const kernels::Span& span = slice.slice->layout.plan.spans[bin.span];
      const Int128 residual = std::accumulate(cells + span.from, cells + span.to, Int128{0});
      error += residual < 0 ? -residual : residual;
    }
    errors[side] = mean_of_ticks(error, static_cast<std::uint64_t>(slice.sums[pair].counts[side]));
  }
  return errors[0] - errors[1];
}

double p_value_of(double difference, double standard_error, double clusters) {
  return difference == 0 ? 1 : student_p_value(difference / standard_error, clusters - 1);
}

void add_score_interval(const engine::Spread& deviations, Int128 implied_variances,
                        const Level& level, ComparisonRow& row) {
  const auto clusters = static_cast<double>(row.shared_clusters);
  const double least =
      ratio(implied_variances, row.shared_clusters, clusters * kExactDifferenceScale);
  const Interval interval = score_interval(row.difference, deviations, clusters, least, level);
  row.low = interval.low;
  row.high = interval.high;
  // The standard error that the end nearer to zero implies, so that the two agree.
  const double reach = row.difference > 0 ? row.difference - row.low : row.high - row.difference;
  row.p_value = p_value_of(row.difference, reach / level.t(clusters - 1), clusters);
}

/// Noise raises an ECE: by 0.8 standard errors in a bin with no gap, and less the larger the gap.
/// Each side's possible rise, with its gaps taken one standard error smaller, widens the interval.
void add_ece_interval(const SlicePairs& slice, std::size_t pair, const Level& level,
                      ComparisonRow& row) {
  const PairReplicates& replicates = slice.replicates[pair];
  const PairValues<1> sample(slice, &slice.sample_totals[pair * slice.totals_in_pair()]);
  std::array<double, 2> rise = {};
  auto clusters = static_cast<double>(row.shared_clusters);
  for (std::size_t side = 0; side < 2; ++side) {
    const auto count = static_cast<double>(slice.sums[pair].counts[side]);
    clusters = std::clamp(count * count / static_cast<double>(slice.sums[pair].size_squares[side]),
                          2.0, clusters);
    for (std::size_t at = side * slice.bins; at < (side + 1) * slice.bins; ++at) {
      const double error = std::sqrt(engine::variance_of(replicates.residuals[at]));
      if (error == 0) continue;
      const double nearness =
          std::clamp(1.5 - std::fabs(sample.residuals[at][0]) / error / 2, 0.0, 1.0);
      rise[side] += 0.8 * error * nearness * nearness;
    }
  }
  const double error =
      std::sqrt(engine::variance_of(replicates.ece)) * small_sample_factor(clusters);
  row.low = row.difference - rise[0] - level.t(clusters - 1) * error;
  row.high = row.difference + rise[1] + level.t(clusters - 1) * error;
  const double beyond = std::fabs(row.difference) - rise[row.difference > 0 ? 0 : 1];
  row.p_value = p_value_of(std::max(0.0, beyond), error, clusters);
}

void describe_pair(const SlicePairs& slice, std::size_t pair, const Level& level,
                   std::span<ComparisonRow> rows) {
  const engine::SliceBins& bins = slice.slice->bins;
  const auto shared = static_cast<std::uint64_t>(slice.sums[pair].shared);
  for (ComparisonRow& row : rows) row.shared_clusters = static_cast<std::int64_t>(shared);
  if (shared == 0) return;
  const bool resampled =
      shared >= kLeastClusters && !slice.replicates.empty() && slice.replicates[pair].ece.count > 1;
  for (std::size_t score = 0; score < 2; ++score) {
    rows[score].difference =
        ratio(slice.sums[pair].differences[score], shared, kExactDifferenceScale);
    if (!resampled) continue;
    add_score_interval(slice.replicates[pair].scores[score],
                       slice.sums[pair].implied_variances[score], level, rows[score]);
  }
  ComparisonRow& ece = rows[2];
  ece.difference = ece_difference(slice, pair, bins.binnings[0]);
  ece.rules = static_cast<double>(bins.reported);
  ece.rules_agreeing = 0;
  for (const engine::Binning& binning : std::span(bins.binnings).first(bins.reported)) {
    if ((ece_difference(slice, pair, binning) <=> 0) == (ece.difference <=> 0))
      ++ece.rules_agreeing;
  }
  if (resampled && bins.binnings[0].rule->has_intervals())
    add_ece_interval(slice, pair, level, ece);
}

/// Holm's step-down adjustment, over the pairs.
void adjust(std::vector<ComparisonRow>& rows, std::string_view measure) {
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

}  // namespace

void fold_pairs(SlicePairs& slice, std::uint32_t tile, const std::int64_t* totals,
                const Plan& plan) {
  if (tile < slice.next_tile) return;
  slice.next_tile = tile + 1;
  const engine::Spread empty(
      engine::tail_size((1 - plan.confidence) / 2, static_cast<std::uint32_t>(plan.replicates)));
  slice.replicates.resize(slice.pairs(),
                          {{empty, empty}, {}, std::vector<kernels::Moments>(2 * slice.bins)});
  const auto lanes =
      std::min<std::size_t>(kernels::kTile, plan.replicates - std::int64_t{tile} * kernels::kTile);
  const auto deviations = [&](const engine::TileValues& values,
                              const std::array<double, 1>& sample) {
    return engine::tile_values(
        [&](std::size_t at) { return at < lanes ? values[at] - sample[0] : kNoValue; });
  };
  for (std::size_t pair = 0; pair < slice.pairs(); ++pair) {
    const std::size_t first = pair * slice.totals_in_pair();
    const PairValues<1> sample(slice, &slice.sample_totals[first]);
    const PairValues<kernels::kTile> values(slice, totals + first * kernels::kTile);
    PairReplicates& kept = slice.replicates[pair];
    for (std::size_t i = 0; i < 2; ++i)
      kept.scores[i].add(deviations(values.scores[i], sample.scores[i]));
    engine::add_values(kept.ece, deviations(values.ece, sample.ece));
    for (std::size_t at = 0; at < values.residuals.size(); ++at) {
      engine::add_values(kept.residuals[at],
                         deviations(values.residuals[at], sample.residuals[at]));
    }
  }
}

std::vector<ComparisonRow> describe_pairs(const SlicePairs& slice,
                                          const slicing::SliceCatalog& catalog, const Plan& plan) {
  const Level level(1 - plan.confidence);
  std::vector<ComparisonRow> rows;
  for (std::size_t first = 0; first < slice.sides.size(); ++first) {
    for (std::size_t second = first + 1; second < slice.sides.size(); ++second) {
      for (const std::string_view measure : kMeasures) {
        rows.push_back(
            {catalog.sides[slice.sides[first]], catalog.sides[slice.sides[second]], 0, measure});
      }
      describe_pair(slice, slice.pair_of(first, second), level,
                    std::span(rows).last(kMeasures.size()));
    }
  }
  for (const std::string_view measure : kMeasures) adjust(rows, measure);
  return rows;
}

}  // namespace calsweep::analyses
