#include "analyses/timeline/change.hpp"

#include <algorithm>
#include <numeric>

namespace calsweep::analyses {

using kernels::square;

Series::Series(std::span<const MeanGap> spans, double design_effect, const SliceTimes& times)
    : spans_(spans), times_(times) {
  double least = 0;
  for (const MeanGap& span : spans) {
    variances_.push_back(span.gap.variance_if_independent() * square(span.mass));
    least += design_effect * span.variance_of_rows * square(span.mass);
  }
  const double sum = std::accumulate(variances_.begin(), variances_.end(), 0.0);
  for (double& variance : variances_) variance *= least > sum ? least / sum : 1;
}

double Series::clusters_in(std::size_t first, std::size_t end) const {
  double clusters = 0;
  for (std::size_t at = first; at < end; ++at) clusters += spans_[at].even_clusters;
  return clusters;
}

Estimate Series::mean_of(std::size_t first, std::size_t end) const {
  double mass = 0, sum = 0, variance = 0;
  for (std::size_t at = first; at < end; ++at) {
    if (spans_[at].mass == 0) continue;
    mass += spans_[at].mass;
    sum += spans_[at].mass * spans_[at].gap.value;
    variance += variances_[at];
  }
  return {sum / mass, variance / square(mass), clusters_in(first, end) - 1};
}

Shock Series::shock(std::size_t first_after, double level) const {
  if (times_.cells == nullptr) return {};
  std::vector<double> shares = {0}, sums = {0};  // None has no time.
  const double before = mean_of(0, first_after).value;
  const double after = mean_of(first_after, spans_.size()).value;
  for (std::size_t at = 0; at < spans_.size(); ++at) {
    const MeanGap& span = spans_[at];
    shares.push_back(variances_[at]);
    sums.push_back(
        span.mass > 0 ? span.mass * (span.gap.value - (at < first_after ? before : after)) : 0);
  }
  const SlowWaves waves(shares, times_.overlap, clusters_in(0, spans_.size()));
  if (waves.is_bunched() || waves.freedom() == 0) return times_.worst;
  const std::vector<double> amplitudes = waves.amplitudes(sums);
  const double variance = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (waves.p_value(amplitudes, variance) > level) return {};
  const Shock found = waves.shock(amplitudes, variance);
  if (first_after == 0) return found;
  const double freedom = std::max(1.0, found.freedom - 1);
  return {found.ratio * found.freedom / freedom, freedom};
}

Step Series::step(const Series& other) const {
  Step best;
  double tried = 0;
  for (std::size_t at = 1; at < spans_.size(); ++at) {
    if (spans_[at].mass == 0 ||
        std::min(clusters_in(0, at), clusters_in(at, spans_.size())) < kLeastClusters)
      continue;
    const Estimate before = mean_of(0, at), after = mean_of(at, spans_.size());
    const Estimate difference = {after.value - before.value, before.seen + after.seen,
                                 std::min(before.freedom, after.freedom)};
    if (!(difference.seen > 0)) continue;
    if (++tried == 1 || std::abs(difference.score()) > std::abs(best.difference.score()))
      best = {at, before, after, difference};
  }
  if (tried == 0) return best;
  // A step takes the slowest part of any shock with it, so less is asked of what it leaves.
  constexpr double kLevelBesideStep = 0.25, kLevelInOther = 0.01;
  const bool is_known = other.shock(best.first_after, kLevelInOther).is_found();
  best.before.shock = best.after.shock = best.difference.shock =
      shock(best.first_after, is_known ? 1 : kLevelBesideStep);
  best.p_value = tried * best.difference.p_value();
  return best;
}

}  // namespace calsweep::analyses
