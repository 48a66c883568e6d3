#include "analyses/verdict/calibration_test.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/distributions.hpp"
#include "core/portable_math.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kSlopeWeight = 0.45, kShiftWeight = 0.25, kRunWeight = 0.015;
constexpr std::uint32_t kLongestRun = 5;
constexpr double kAllWeights = 1.3;

/// The null distribution is read from this many normal vectors, down to a P-value of `kFarTail`.
constexpr std::size_t kDraws = 4096;
constexpr double kFarTail = 0.01;

/// The slope, the shift, and the runs of zones.
std::vector<Contrast> contrasts_of(const Variances& variances) {
  std::vector<Contrast> contrasts = {{variances.of_slope(), kZones, kFeatures, kSlopeWeight},
                                     {variances.of_shift(), 0, kZones, kShiftWeight}};
  for (std::uint32_t first = 0; first < kZones; ++first) {
    for (std::uint32_t end = first + 1; end <= std::min(first + kLongestRun, kZones); ++end)
      contrasts.push_back({variances.of(run_of_zones(first, end)), first, end, kRunWeight});
  }
  return contrasts;
}

/// [feature][draw], by the polar method. They are the same in every run.
const std::vector<float>& normal_draws() {
  static const std::vector<float> draws = [] {
    std::vector<float> made;
    for (std::uint32_t attempt = 0; made.size() < kFeatures * kDraws; ++attempt) {
      const kernels::RandomBits bits =
          kernels::random_bits(0, kernels::RandomUse::verdict, 0, attempt);
      const double u = static_cast<double>(static_cast<std::int64_t>(bits.low)) * 0x1p-63;
      const double v = static_cast<double>(static_cast<std::int64_t>(bits.high)) * 0x1p-63;
      const double square = u * u + v * v;
      if (square >= 1) continue;
      const double stretch = std::sqrt(-2 * portable_log(square) / square);
      made.insert(made.end(), {static_cast<float>(u * stretch), static_cast<float>(v * stretch)});
    }
    return made;
  }();
  return draws;
}

/// Cholesky's factor. A feature that the earlier ones decide gets no column.
Covariance root_of(const Covariance& covariance) {
  Covariance root = {};
  for (std::size_t column = 0; column < kFeatures; ++column) {
    for (std::size_t row = column; row < kFeatures; ++row) {
      double rest = covariance[row][column];
      for (std::size_t at = 0; at < column; ++at) rest -= root[row][at] * root[column][at];
      if (row == column && rest <= 1e-6 * covariance[row][row]) break;
      root[row][column] = row == column ? std::sqrt(rest) : rest / root[column][column];
    }
  }
  return root;
}

/// The share of normal vectors in which some contrast's P, over its weight, is at most `least`.
double null_share(const Covariance& covariance, std::span<const Contrast> contrasts, double least) {
  constexpr std::size_t kBlock = 256;
  const Covariance root = root_of(covariance);
  std::vector<float> limits;
  double weight = 0, critical = 0;
  for (const Contrast& contrast : contrasts) {
    if (std::exchange(weight, contrast.weight) != contrast.weight) {
      critical = least * weight < 1 ? Level(least * weight).z() : 0;
    }
    // A contrast with no variance never passes its limit.
    const double deviation =
        std::sqrt(variance_along(covariance, run_of_zones(contrast.first, contrast.end)));
    limits.push_back(static_cast<float>(deviation > 1e-6 ? critical * deviation : 1e30));
  }
  std::size_t hits = 0;
  for (std::size_t start = 0; start < kDraws; start += kBlock) {
    float sums_before[kFeatures + 1][kBlock] = {};
    for (std::size_t row = 0; row < kFeatures; ++row) {
      std::ranges::copy(sums_before[row], sums_before[row + 1]);
      for (std::size_t column = 0; column <= row; ++column) {
        const auto factor = static_cast<float>(root[row][column]);
        const float* draws = &normal_draws()[column * kDraws + start];
        CALSWEEP_LANES
        for (std::size_t at = 0; at < kBlock; ++at) sums_before[row + 1][at] += factor * draws[at];
      }
    }
    int passed[kBlock] = {};
    for (std::size_t number = 0; number < contrasts.size(); ++number) {
      const float* from = sums_before[contrasts[number].first];
      const float* to = sums_before[contrasts[number].end];
      const float limit = limits[number];
      CALSWEEP_LANES
      for (std::size_t at = 0; at < kBlock; ++at)
        passed[at] |= std::abs(to[at] - from[at]) >= limit ? 1 : 0;
    }
    hits += std::ranges::count(passed, 1);
  }
  return static_cast<double>(hits + 1) / (kDraws + 1);
}

}  // namespace

CalibrationTest test_calibration(const Variances& variances) {
  const std::vector<Contrast> contrasts = contrasts_of(variances);
  CalibrationTest test = {1, contrasts[1], contrasts[1]};
  double least = 1 / kRunWeight;
  double its_score = 0;
  for (const Contrast& contrast : contrasts) {
    // A sum with no variance may be rounding error alone.
    Estimate rounded = contrast;
    rounded.seen += 1e-12;
    const double score = std::abs(rounded.score());
    if (normal_p_value(score) / contrast.weight > least)
      continue;  // Student's is slow, and larger.
    const double own = rounded.p_value() / contrast.weight;
    // Far out, every P-value is 0.
    if (own > least || (own == least && score <= its_score)) continue;
    least = own;
    its_score = score;
    test.strongest = contrast;
  }

  test.p_value = std::min(1.0, kAllWeights * least);
  // Under shocks the contrasts are far from normal, and the bound stands.
  if (test.p_value <= kFarTail || its_score == 0 || variances.shocks.shift.is_found()) return test;
  Covariance both = variances.seen;
  for (std::size_t row = 0; row < kFeatures; ++row)
    std::ranges::transform(both[row], variances.implied[row], both[row].begin(), std::plus());
  test.p_value = std::clamp(null_share(both, contrasts, least), kFarTail, test.p_value);
  return test;
}

}  // namespace calsweep::analyses
