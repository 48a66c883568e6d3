// Every rule applied to one slice. Bins that hold the same forecasts share one span.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/binning/binning.hpp"

namespace calsweep::engine {

/// The user's rules, and those that the engine bins by for its own use.
struct RuleSet {
  std::vector<Rule> reported;  ///< The primary first.
  /// The primary's edges in the slice all/all/all, on which findings contrast slices.
  Rule common;
  /// Where replicates read the running sum of residuals.
  Rule cumulative = quantile_rule(128);
  Rule histogram = width_rule(100);

  [[nodiscard]] std::vector<const Rule*> all() const;
  /// No slice has more bins than this.
  [[nodiscard]] std::size_t most_bins(std::size_t segments) const;
};

struct SegmentRange {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
};

struct SliceBins {
  const Profile* profile = nullptr;
  /// The reported rules, then the common one, then with clusters the cumulative one.
  std::vector<Binning> binnings;
  std::size_t reported = 0;
  std::vector<SegmentRange> spans;
  /// The spans of the primary and the common rule come first. If `sweep_apart`, no other rule
  /// shares them, because the sweep is resampled by itself.
  std::uint32_t primary_spans = 0;
  bool sweep_apart = false;
  std::uint32_t reported_spans = 0;  ///< The cumulative rule's own come after these.

  [[nodiscard]] const Binning& common() const { return binnings[reported]; }
  [[nodiscard]] Sums sums(std::size_t span) const {
    return profile->sums(spans[span].from, spans[span].to);
  }
};

SliceBins bin_slice(const RuleSet& rules, const Profile& profile, bool clustered);

}  // namespace calsweep::engine
