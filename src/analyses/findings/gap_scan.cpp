#include "analyses/findings/gap_scan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analyses/estimate.hpp"

namespace calsweep::analyses {
namespace {

void add_to(engine::BinSums& total, const engine::BinSums& part, double sign = 1) {
  total.weight += sign * part.weight;
  total.events += sign * part.events;
  total.probability += sign * part.probability;
}

void add_to(engine::BinSizes& total, const engine::BinSizes& part, double sign = 1) {
  total.rows += sign * part.rows;
  total.open_rows += sign * part.open_rows;
  total.squares += sign * part.squares;
  total.event_squares += sign * part.event_squares;
}

/// The sum over the rows of (outcome - expected)^2, each times its squared weight.
double squares_about(const engine::BinSizes& sizes, double expected) {
  return sizes.event_squares * (1 - expected) * (1 - expected) +
         (sizes.squares - sizes.event_squares) * expected * expected;
}

/// A figure as it was observed, and as it would be were a cluster one calibrated outcome.
struct ObservedAndImplied {
  double observed = 0;
  double implied = 0;
};

/// What one zone adds to a test.
struct ZoneTerm {
  explicit ZoneTerm(std::size_t replicates) : deviations(replicates) {}

  /// Adds `weight` times the residuals of `rows` about the gap `gap`. `variance` is one outcome's.
  void add(const ZoneSums& rows, std::size_t zone, double weight, double gap, double variance) {
    const engine::BinSums& sums = rows.zones[zone];
    is_empty = false;
    value += weight * (sums.events - sums.probability - gap * sums.weight);
    observed_if_independent +=
        weight * weight * squares_about(rows.sizes[zone], sums.probability / sums.weight + gap);
    implied_if_independent += weight * weight * rows.sizes[zone].squares * variance;
    negligible += 1e-9 * rows.sizes[zone].squares / rows.sizes[zone].rows;
    const double spread = weight * std::sqrt(variance);
    for (std::size_t replicate = 0; replicate < deviations.size(); ++replicate) {
      const auto [count, residual] = rows.deviations[zone * rows.replicates + replicate];
      deviations[replicate].observed += weight * (residual - gap * count);
      deviations[replicate].implied += spread * count;
    }
  }

  bool is_empty = true;
  double value = 0;
  double observed_if_independent = 0;
  double implied_if_independent = 0;
  double negligible = 0;                       ///< A variance.
  std::vector<ObservedAndImplied> deviations;  ///< Of `value`, in each replicate.
};

/// The mean products of all pairs of zones, from which any range's variance follows.
std::vector<ObservedAndImplied> covariances(std::span<const ZoneTerm> terms) {
  constexpr std::size_t kPairsAtOnce = 4;  // One sum alone would wait for each addition.
  std::vector<ObservedAndImplied> products(terms.size() * terms.size());
  for (std::size_t first = 0; first < terms.size(); ++first) {
    const std::vector<ObservedAndImplied>& own = terms[first].deviations;
    for (std::size_t second = 0; second <= first && !own.empty(); second += kPairsAtOnce) {
      const auto partner = [&](std::size_t pair) { return std::min(second + pair, first); };
      std::array<ObservedAndImplied, kPairsAtOnce> sums{};
      for (std::size_t replicate = 0; replicate < own.size(); ++replicate) {
        for (std::size_t pair = 0; pair < kPairsAtOnce; ++pair) {
          const ObservedAndImplied& other = terms[partner(pair)].deviations[replicate];
          sums[pair].observed += own[replicate].observed * other.observed;
          sums[pair].implied += own[replicate].implied * other.implied;
        }
      }
      const auto count = static_cast<double>(own.size());
      for (std::size_t pair = 0; pair < kPairsAtOnce; ++pair) {
        products[first * terms.size() + partner(pair)] = {sums[pair].observed / count,
                                                          sums[pair].implied / count};
      }
    }
  }
  return products;
}

std::vector<double> scores_of(std::span<const ZoneTerm> terms, double correlation) {
  const std::vector<ObservedAndImplied> pairs = covariances(terms);
  std::vector<double> scores;
  scores.reserve(terms.size() * (terms.size() + 1) / 2);
  for (std::size_t first = 0; first < terms.size(); ++first) {
    double value = 0;
    double observed = 0;
    double implied = 0;
    for (std::size_t last = first; last < terms.size(); ++last) {
      const ZoneTerm& term = terms[last];
      value += term.value;
      if (term.deviations.empty()) observed += term.observed_if_independent;
      implied += (1 - correlation) * term.implied_if_independent;
      for (std::size_t other = first; other <= last; ++other) {
        const double times = other == last ? 1 : 2;
        observed += times * pairs[last * terms.size() + other].observed;
        implied += times * correlation * pairs[last * terms.size() + other].implied;
      }
      const Estimate estimate = {.value = value, .seen = observed, .implied = implied};
      const bool is_void =
          terms[first].is_empty || term.is_empty ||
          !(estimate.error() > std::sqrt(std::max(terms[first].negligible, term.negligible)));
      scores.push_back(is_void ? 0 : estimate.score());
    }
  }
  return scores;
}

double outcome_variance(double chance) { return std::max(0.0, chance * (1 - chance)); }

}  // namespace

std::vector<std::size_t> zone_starts(std::span<const engine::BinEvidence> bins) {
  double total = 0;
  for (const engine::BinEvidence& bin : bins) total += bin.sizes.rows;
  std::vector<std::size_t> starts;
  double before = 0;
  double next_share = 0;
  for (std::size_t bin = 0; bin < bins.size(); before += bins[bin++].sizes.rows) {
    const double share = std::floor(before / (total + 1) * kMaxZones);
    if (bins.size() <= kMaxZones || share >= next_share) starts.push_back(bin);
    next_share = share + 1;
  }
  starts.push_back(bins.size());
  return starts;
}

std::vector<ZoneRange> zone_ranges(std::size_t zones) {
  std::vector<ZoneRange> ranges;
  for (std::size_t first = 0; first < zones; ++first) {
    for (std::size_t end = first + 1; end <= zones; ++end) ranges.push_back({first, end});
  }
  return ranges;
}

ZoneSums::ZoneSums(const engine::SliceEvidence& evidence, std::span<const std::size_t> starts,
                   std::size_t max_replicates)
    : zones(starts.size() - 1), open(zones.size()), sizes(zones.size()) {
  const std::size_t bins = evidence.bins.size();
  if (evidence.clustered) {
    correlation = std::clamp(evidence.outcome_correlation, 0.0, 1.0);
    replicates = std::min(max_replicates, evidence.replicates.size() / bins);
  }
  deviations.resize(zones.size() * replicates);
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    for (std::size_t bin = starts[zone]; bin < starts[zone + 1]; ++bin) {
      const engine::BinEvidence& own = evidence.bins[bin];
      add_to(zones[zone], own.sums);
      add_to(open[zone], own.open);
      add_to(sizes[zone], own.sizes);
    }
    for (std::size_t replicate = 0; replicate < replicates; ++replicate) {
      engine::BinSums change = sum_over(std::span(evidence.replicates).subspan(replicate * bins),
                                        {starts[zone], starts[zone + 1]});
      add_to(change, zones[zone], -1);
      deviations[zone * replicates + replicate] = {
          static_cast<float>(change.weight),
          static_cast<float>(change.events - change.probability)};
    }
  }
}

ZoneSums ZoneSums::without(const ZoneSums& part) const {
  ZoneSums rest = *this;
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    add_to(rest.zones[zone], part.zones[zone], -1);
    add_to(rest.open[zone], part.open[zone], -1);
    add_to(rest.sizes[zone], part.sizes[zone], -1);
    // What is left may be rounding error alone.
    if (rest.sizes[zone].rows == 0 || rest.sizes[zone].squares <= 1e-12 * sizes[zone].squares)
      rest.zones[zone] = {};
  }
  for (std::size_t at = 0; at < deviations.size(); ++at) {
    rest.deviations[at].count -= part.deviations.at(at).count;
    rest.deviations[at].residual -= part.deviations.at(at).residual;
  }
  return rest;
}

engine::BinSums sum_over(std::span<const engine::BinSums> zones, ZoneRange range) {
  engine::BinSums total;
  for (std::size_t zone = range.first; zone < range.end; ++zone) add_to(total, zones[zone]);
  return total;
}

engine::BinSizes sum_over(std::span<const engine::BinSizes> zones, ZoneRange range) {
  engine::BinSizes total;
  for (std::size_t zone = range.first; zone < range.end; ++zone) add_to(total, zones[zone]);
  return total;
}

std::vector<double> gap_scores(const ZoneSums& rows) {
  std::vector<ZoneTerm> terms(rows.zones.size(), ZoneTerm(rows.replicates));
  for (std::size_t zone = 0; zone < terms.size(); ++zone) {
    const engine::BinSums& sums = rows.zones[zone];
    if (sums.weight == 0) continue;
    terms[zone].add(rows, zone, 1, 0, outcome_variance(sums.probability / sums.weight));
  }
  return scores_of(terms, rows.correlation);
}

std::vector<double> contrast_scores(const ZoneSums& first, const ZoneSums& second) {
  std::vector<ZoneTerm> terms(first.zones.size(),
                              ZoneTerm(std::min(first.replicates, second.replicates)));
  for (std::size_t zone = 0; zone < terms.size(); ++zone) {
    engine::BinSums both = first.zones[zone];
    add_to(both, second.zones[zone]);
    if (first.zones[zone].weight == 0 || second.zones[zone].weight == 0) continue;
    const double share = first.zones[zone].weight / both.weight;
    const double variance = std::max(outcome_variance(both.probability / both.weight),
                                     outcome_variance(both.events / both.weight));
    terms[zone].add(first, zone, 1 - share, gap_of(both), variance);
    terms[zone].add(second, zone, -share, gap_of(both), variance);
  }
  return scores_of(terms, std::max(first.correlation, second.correlation));
}

double critical_score(double level, std::size_t replicates) {
  return replicates > 0 ? Level(level).t(static_cast<double>(replicates)) : Level(level).z();
}

std::vector<std::size_t> strongest_ranges(std::span<const double> scores, std::size_t zones,
                                          double critical) {
  const std::vector<ZoneRange> ranges = zone_ranges(zones);
  std::vector<std::size_t> passing;
  for (std::size_t range = 0; range < scores.size(); ++range) {
    if (std::abs(scores[range]) > critical) passing.push_back(range);
  }
  std::ranges::stable_sort(passing, std::greater(),
                           [&](std::size_t range) { return std::abs(scores[range]); });
  std::vector<std::size_t> chosen;
  for (const std::size_t range : passing) {
    const auto overlaps = [&](std::size_t other) {
      return ranges[range].first < ranges[other].end && ranges[other].first < ranges[range].end;
    };
    if (std::ranges::none_of(chosen, overlaps)) chosen.push_back(range);
  }
  std::ranges::sort(chosen);

  // Neighbours with gaps of one sign are told as one, if their union passes too.
  std::vector<std::size_t> joined;
  for (const std::size_t range : chosen) {
    if (!joined.empty() && ranges[joined.back()].end == ranges[range].first) {
      const std::size_t both = joined.back() + ranges[range].end - ranges[range].first;
      if (scores[joined.back()] * scores[range] > 0 && std::abs(scores[both]) > critical) {
        joined.back() = both;
        continue;
      }
    }
    joined.push_back(range);
  }
  return joined;
}

}  // namespace calsweep::analyses
