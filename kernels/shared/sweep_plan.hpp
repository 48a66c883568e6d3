// How a replicate's totals become the figures of every rule, and what is kept of those figures. The
// cuts of all rules divide the axis; after prefix sums from cut to cut, any bin is one subtraction.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/shared/row_draws.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// The pilot is a first sweep of this many tiles. It measures each span's residual.
inline constexpr std::uint32_t kPilotTiles = 4;
enum class SweepPass { pilot, main };

/// A series is one figure in each replicate, or NaN where it has none. A panel has the two scores'
/// deviations from the sample's, then two series for each rule, then four for each primary span.
enum ScoreSeries : std::uint32_t { kBrierSeries, kLogLossSeries, kScoreSeries };
/// For a cumulative rule: the largest size, and the range, of the running deviation.
enum RuleSeries : std::uint32_t { kDeviationSeries, kErrorSeries, kRuleSeries };
enum SpanSeries : std::uint32_t {
  kRateSeries,
  kCountSeries,
  kEventSeries,
  kForecastSeries,
  kSpanSeries
};

/// A total is a weighted count of forecasts. Its addend is what each of those forecasts adds to a
/// replicate's sums. A total that has no rows in the sample has no addend. The three figures are
/// whole numbers of the panel's units, small enough that their sums are exact in any order.
struct Addend {
  std::uint32_t total = 0;        ///< Among its panel's.
  std::uint16_t outcome = 0;      ///< 0 or 1.
  std::uint16_t ends_at_cut = 0;  ///< 1 if it is the last before one of the panel's cuts.
  double residual = 0;
  double scores[kScoreSeries] = {};
};

struct Cut {
  static constexpr std::uint32_t kNotPrimary = UINT32_MAX;

  double residual = 0;                  ///< The sample's sum over the addends below it.
  std::uint32_t primary = kNotPrimary;  ///< Its number among the ends of primary spans.
};

/// A slice's totals, and the rules over them. Its ranges index the plan's lists. A slice has one
/// panel, or two if its sweep has draws of its own.
struct Panel {
  IndexRange totals, addends, cuts, primary_cuts, spans, rules;
  std::uint32_t primary_spans = 0;  ///< Its first spans, whose sums are wanted in each replicate.
  std::uint32_t first_series = 0;
  std::uint64_t tiles_done = 0;  ///< By an earlier run, whose sums are restored.
  double residual_unit = 1, loss_unit = 1;
  double sample_count = 0;
  double sample_scores[kScoreSeries] = {};  ///< The means, in units of loss.

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t series_of_rule(std::uint32_t rule) const {
    return first_series + kScoreSeries + (rule - rules.first) * kRuleSeries;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t series_of_span(std::uint32_t span) const {
    return series_of_rule(rules.end()) + (span - spans.first) * kSpanSeries;
  }
};

/// The totals between two of a panel's cuts: a bin of one or more rules.
struct Span {
  std::uint32_t panel = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint16_t reported = 1;  ///< If not, its rate is not wanted.
  /// The rarer outcome, whose rate keeps its digits in single precision, and varies as the other's.
  std::uint16_t rarer = 0;
  float rarer_rate = 0;
  float residual = 0;          ///< (events - sum of p) / the slice's count.
  float rounded_residual = 0;  ///< The same from its addends.
  float implied_variance = 0;  ///< Of the residual, under calibration.
};

struct SweptRule {
  std::uint32_t panel = 0;
  IndexRange bins;
  std::uint32_t cumulative = 0;  ///< Gives the running sum's extremes, not the ECE.
};

/// What is kept of a series.
struct SeriesFold {
  std::uint32_t panel = 0;
  std::uint32_t summed = 1;  ///< Whether its moments about `centre` are.
  std::uint32_t tails = 0;   ///< None, its largest values, or those and its least.
  std::uint32_t kept = 0;    ///< The number of its first values that are.
  double centre = 0;
  std::uint64_t first_value = 0;  ///< Where those go, and after them the tails.
};

/// A plan's lists, where the device can read them.
struct SweepView {
  const Panel* panels;
  const Addend* addends;
  const Cut* cuts;
  const Span* spans;
  const SweptRule* rules;
  const std::uint32_t* bin_spans;
  const SeriesFold* folds;
  std::uint32_t panel_count, cut_count, primary_cut_count, span_count, rule_count, series_count,
      most_bins;
  std::uint32_t replicates, tail_size;
};

struct SweepPlan {
  std::uint32_t replicates = 0;
  std::uint32_t tail_size = 0;  ///< The values that a tail must hold.
  std::uint32_t totals = 0, primary_cuts = 0;
  std::uint32_t most_bins = 0;  ///< In any one rule.
  std::uint64_t values = 0;     ///< Kept or in tails, of all series.
  std::vector<Stratum> strata;  ///< By row: one for each total.
  std::vector<Panel> panels;
  std::vector<Addend> addends;
  std::vector<Cut> cuts;
  std::vector<Span> spans;
  std::vector<SweptRule> rules;
  std::vector<std::uint32_t> bin_spans;  ///< Each rule's bins that are not empty.
  std::vector<SeriesFold> folds;         ///< For each series.

  /// Whether every replicate's count fits in 31 bits.
  [[nodiscard]] bool has_small_counts() const {
    return std::ranges::all_of(
        panels, [](const Panel& panel) { return panel.sample_count * kMaxWeight <= INT32_MAX; });
  }

  /// `place(list)` gives a list's address on the device.
  template <class Place>
  [[nodiscard]] SweepView view(const Place& place) const {
    const auto size = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    return {place(panels), place(addends),   place(cuts),  place(spans),
            place(rules),  place(bin_spans), place(folds), size(panels),
            size(cuts),    primary_cuts,     size(spans),  size(rules),
            size(folds),   most_bins,        replicates,   tail_size};
  }
};

/// Consecutive tiles of replicates.
struct Wave {
  std::uint32_t first_tile = 0;
  std::uint32_t tiles = 0;
};

/// Of one tile's values.
struct TileMoments {
  float count, sum, squares;
};

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  CALSWEEP_HOST_DEVICE void operator+=(const Moments& more) {
    count += more.count;
    sum += more.sum;
    squares += more.squares;
  }
};

}  // namespace calsweep::kernels
