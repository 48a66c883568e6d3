#include "analyses/compare/pair_estimates.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace calsweep::analyses {
namespace {

/// A cluster's term is at most the sizes of both sides' residuals, and its share of the difference.
constexpr double kMostEceTerms = 3;

}  // namespace

PairEstimates::PairEstimates(const ComparedSlice& slice, std::array<std::uint32_t, 2> sides,
                             std::span<const PairTotals> totals,
                             std::span<const std::uint64_t> residuals)
    : pair(slice.layout.pair_of(sides[0], sides[1])),
      slice_(slice),
      sides_(sides),
      totals_(totals[slice.layout.first_pair + pair]),
      scores_(totals_.scores, slice.layout.units, totals_.counts[PairTotals::kPairs]) {
  const PairSlice& layout = slice.layout;
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<std::int64_t>& before = residuals_before_[side];
    before.resize(layout.cells + 1);
    for (std::uint32_t cell = 0; cell < layout.cells; ++cell) {
      const std::uint64_t* against = &residuals[layout.first_residual_of(sides[side], cell)];
      before[cell + 1] = before[cell] + static_cast<std::int64_t>(against[sides[1 - side]] +
                                                                  against[layout.sides]);
      rows_[side] += against[sides[side]];
    }
  }
}

void PairEstimates::for_each_bin(std::size_t side, std::size_t rule, const auto& visit) const {
  std::uint32_t bin = 0, first = 0;
  for (const std::uint32_t end : slice_.bin_ends[rule])
    visit(bin++, residuals_before_[side][end] - residuals_before_[side][std::exchange(first, end)]);
}

std::int64_t PairEstimates::ece_difference(std::size_t rule) const {
  std::int64_t difference = 0;
  for_each_bin(0, rule, [&](std::uint32_t, std::int64_t own) { difference += std::abs(own); });
  for_each_bin(1, rule, [&](std::uint32_t, std::int64_t own) { difference -= std::abs(own); });
  return difference;
}

double PairEstimates::weight() const {
  constexpr double kLeastWeight = 1e-3;
  const double weight = scores_.mass() * slice_.layout.weight_of_mass;
  return weight < kLeastWeight ? 0 : weight;
}

PairCentre PairEstimates::centre(std::span<std::int8_t> signs) const {
  if (weight() == 0) return {};
  for (std::size_t side = 0; side < 2; ++side) {
    for_each_bin(side, 0, [&](std::uint32_t bin, std::int64_t residual) {
      signs[slice_.layout.first_bin_of(sides_[side], bin) + sides_[1 - side]] =
          static_cast<std::int8_t>(std::clamp<std::int64_t>(residual, -1, 1));
    });
  }
  return {scores_.centre(), static_cast<double>(ece_difference(0)) / scores_.mass(),
          1e-9 / (kMostEceTerms * weight())};
}

HeadStart PairEstimates::head_start(const HeadStartTotals& totals) const {
  if (weight() == 0) return {};
  return {totals, scores_, slice_.layout.units, *slice_.slice.bins.profile};
}

PairFigures PairEstimates::figures(const PairSpread& spread, const HeadStart& head_start,
                                   const Level& level) const {
  PairFigures figures;
  figures.head_start = head_start.mean;
  figures.clusters = totals_.clusters;
  figures.pairs = totals_.counts[PairTotals::kPairs];
  figures.pairs_apart = totals_.counts[PairTotals::kPairsApart];
  figures.rows = rows_;
  for (std::size_t side = 0; side < 2; ++side)
    figures.matched[side] = ratio(totals_.counts[PairTotals::kMatchedRows + side], rows_[side]);
  if (weight() == 0) return figures;
  const std::int64_t primary = ece_difference(0);
  figures.differences = {{{scores_.difference(0)},
                          {scores_.difference(1)},
                          {static_cast<double>(primary) / (weight() * 1e9)}}};
  figures.rules_agreeing = 0;
  for (std::size_t rule = 0; rule < slice_.bin_ends.size(); ++rule) {
    if ((ece_difference(rule) <=> 0) == (primary <=> 0)) ++figures.rules_agreeing;
  }
  if (figures.clusters < kLeastClusters) return figures;
  for (std::size_t score = 0; score < kScores; ++score) {
    ScoreSpread own = scores_.spread(score, spread.sums, slice_.slice.support.cluster_correlation,
                                     spread.over_time);
    double difference = scores_.difference(score);
    if (spread.head_starts != nullptr) {
      const Estimate gain = head_start.gain(score, *spread.head_starts);
      figures.with_head_start[score] = std::exchange(difference, difference - gain.value);
      own.squares += gain.seen;
    }
    if (score == 0) figures.freedom = own.freedom();
    figures.widening[score] = own.widening(level);
    figures.differences[score] = paired_score(difference, own, score, level);
  }
  // Edges that were chosen from the outcomes would make the interval too narrow.
  if (slice_.slice.bins.binnings[0].rule->has_intervals()) add_ece_interval(spread, level, figures);
  return figures;
}

/// Noise raises an ECE: by 0.8 standard errors in a bin with no gap, and less the larger the gap.
/// This is a side's possible rise, with its gaps taken one standard error smaller.
double PairEstimates::rise_from_noise(std::size_t side,
                                      std::span<const kernels::Exact<double>> bin_squares,
                                      double size_squares) const {
  const double unit = 1 / (SumBinSpread::unit(slice_.layout) * weight() * 1e9);
  double rise = 0;
  for_each_bin(side, 0, [&](std::uint32_t bin, std::int64_t residual) {
    const double mean = static_cast<double>(residual) / (weight() * 1e9);
    const auto* against = &bin_squares[slice_.layout.first_bin_of(sides_[side], bin)];
    const double squares = against[sides_[1 - side]].value() + against[slice_.layout.sides].value();
    const double variance = squares * unit * unit - mean * mean * size_squares;
    if (variance <= 0) return;
    const double error = std::sqrt(variance);
    const double nearness = std::clamp(1.5 - std::fabs(mean) / error / 2, 0.0, 1.0);
    rise += 0.8 * error * nearness * nearness;
  });
  return rise;
}

void PairEstimates::add_ece_interval(const PairSpread& spread, const Level& level,
                                     PairFigures& figures) const {
  Difference& difference = figures.differences[kEceMeasure];
  const double size_squares = spread.sums.others[0];
  const std::array rise = {rise_from_noise(0, spread.bin_squares, size_squares),
                           rise_from_noise(1, spread.bin_squares, size_squares)};
  // The part of the difference that noise cannot have made.
  const double least = difference.estimate - rise[0], most = difference.estimate + rise[1];
  Estimate beyond_noise = Estimate::of_clusters(
      std::clamp(0.0, least, most), spread.sums.others[1] * kMostEceTerms * kMostEceTerms,
      even_clusters(1, size_squares), 0);
  // However alike the clusters are, one independent forecast could have come out otherwise.
  const double one_forecast =
      std::lerp(ratio(1, figures.pairs), size_squares, slice_.slice.support.cluster_correlation);
  beyond_noise.seen = std::max(beyond_noise.seen, one_forecast * one_forecast);
  beyond_noise.shock = spread.over_time.shock(kEceMeasure, beyond_noise.seen, kMostEceTerms);
  difference.low = least - beyond_noise.reach(level);
  difference.high = most + beyond_noise.reach(level);
  difference.p_value = beyond_noise.p_value();
  hold_in_range(kEceMeasure, difference);
}

}  // namespace calsweep::analyses
