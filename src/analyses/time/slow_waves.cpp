#include "analyses/time/slow_waves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/distributions.hpp"
#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kMostFreedom = 24, kFreedomWithoutDeadlines = 12;
constexpr double kLeastTestedWaves = 6, kLeastWavesInThird = 4;
constexpr std::ptrdiff_t kLeastCells = 6;

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// With a mean of 0 and a variance of 1 under the shares.
std::vector<double> standardised(std::vector<double> wave, std::span<const double> shares) {
  const double mean = dot(wave, shares);
  double variance = 0;
  for (std::size_t cell = 0; cell < wave.size(); ++cell)
    variance += shares[cell] * (wave[cell] - mean) * (wave[cell] - mean);
  const double scale = variance > 1e-9 ? 1 / std::sqrt(variance) : 0;
  for (double& value : wave) value = (value - mean) * scale;
  return wave;
}

}  // namespace

SlowWaves::SlowWaves(std::span<const double> all_shares, double overlap, double clusters)
    : all_waves_(clusters - 1) {
  std::vector<double> shares(all_shares.begin() + 1, all_shares.end());
  const double timed = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (!(timed > 0)) return;
  for (double& share : shares) share /= timed;
  timed_share_ = timed / (timed + all_shares[0]);
  is_bunched_ = std::ranges::count_if(shares, [](double own) { return own > 0; }) < kLeastCells;

  // The slow waves are held against the others, so they may be a third of all that the clusters
  // have.
  const double third = std::floor(all_waves_ / 3);
  if (third < kLeastWavesInThird) return;
  // Uneven cells count as fewer, and n cells hold n - 1 waves.
  const double most = std::min(third, std::round(1 / dot(shares, shares)) - 1);
  const double wanted = std::isnan(overlap)
                            ? kFreedomWithoutDeadlines
                            : std::clamp(std::round(1 / overlap) - 1, 1.0, kMostFreedom);
  const double tested = std::min(most, std::max(2 * wanted, kLeastTestedWaves));
  if (tested < 1) return;
  freedom_ = static_cast<std::size_t>(std::min(most, wanted));
  // A cell with more than one wave's share moves several waves at once.
  double lumps = 0;
  for (const double share : shares) lumps += share * std::max(share, 1 / tested);
  test_freedom_ = 1 / lumps;

  // Wave j is cos(pi j r) at each cell's mid-rank r, by Chebyshev's recurrence.
  std::vector<double> first;
  double before = 0;
  for (const double share : shares) {
    first.push_back(portable_cos_pi(before + share / 2));
    before += share;
  }
  std::vector<double> wave = first, last(first.size(), 1);
  while (static_cast<double>(waves_.size()) < tested) {
    waves_.push_back(standardised(wave, shares));
    for (std::size_t cell = 0; cell < wave.size(); ++cell)
      last[cell] = 2 * first[cell] * wave[cell] - last[cell];
    wave.swap(last);
  }
}

std::vector<double> SlowWaves::amplitudes(std::span<const double> sums) const {
  std::vector<double> sizes;
  sizes.reserve(waves_.size());
  for (const std::vector<double>& wave : waves_) sizes.push_back(dot(wave, sums.subspan(1)));
  return sizes;
}

double SlowWaves::p_value(std::span<const double> amplitudes, double variance) const {
  const double ratio = dot(amplitudes, amplitudes) /
                       (static_cast<double>(amplitudes.size()) * variance * timed_share_);
  if (!(ratio > 1 && variance > 0)) return 1;
  const double tested_share = static_cast<double>(amplitudes.size()) / all_waves_;
  return beta_p_value(ratio * tested_share, test_freedom_ / 2,
                      test_freedom_ / 2 * (1 / tested_share - 1));
}

Shock SlowWaves::shock(std::span<const double> amplitudes, double variance) const {
  const std::span<const double> slowest = amplitudes.first(freedom_);
  const auto freedom = static_cast<double>(freedom_);
  const double ratio =
      variance > 0 ? dot(slowest, slowest) / (freedom * variance) + untimed_share() : 1;
  return {std::max(1.0, ratio), freedom};
}

}  // namespace calsweep::analyses
