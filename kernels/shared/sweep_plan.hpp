// How a replicate's totals become the figures of every rule. The cuts of all rules divide the
// axis into cells; after prefix sums over the cells, any bin is one subtraction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace calsweep::kernels {

/// Replicates hold probabilities in millionths, so that their sums fit 64 bits.
inline constexpr double kMillionth = 1e-6;

/// A total is a weighted count of forecasts. This is what each of them adds to the sums.
struct Source {
  std::uint32_t total = 0;
  std::int32_t millionths = 0;
  std::uint8_t events = 0;
  bool ends_cell = false;
  std::int64_t brier = 0;  ///< These two are in the slice's unit of loss.
  std::int64_t log_loss = 0;
};

struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
};

/// Cells that are resampled together, and the rules over them. Its ranges index the plan's lists.
struct Panel {
  IndexRange sources, cuts, spans, rules, probes;
};

/// The cells between two of a panel's cuts: a bin of one or more rules.
struct Span {
  std::uint32_t panel = 0;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  bool reported = true;  ///< If not, its rate is not wanted.
  double rate = 0;
  double residual = 0;  ///< (events - sum of p) / the slice's count.
  double noise = 0;     ///< The standard deviation that the residual lacks.
};

struct SweptRule {
  std::uint32_t panel = 0;
  IndexRange bins;
  bool cumulative = false;  ///< Gives the running sum's extremes, not the ECE.
};

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;
};

/// A series is one figure in each replicate. Every panel, rule and probe has these.
enum PanelSeries : std::uint32_t { kCountSeries, kBrierSeries, kLogLossSeries, kPanelSeries };
/// For a cumulative rule: the largest size, and the range, of the running deviation.
enum RuleSeries : std::uint32_t { kDeviationSeries, kErrorSeries, kRuleSeries };
enum ProbeSeries : std::uint32_t { kProbeCount, kProbeEvents, kProbeDeviation, kProbeSeries };

struct SweepPlan {
  std::uint32_t totals = 0;
  std::uint32_t most_bins = 0;  ///< In any one rule.
  std::vector<Panel> panels;
  std::vector<Source> sources;
  std::vector<double> cut_residuals;  ///< The sample's prefix residual, from the same sources.
  std::vector<Span> spans;
  std::vector<SweptRule> rules;
  std::vector<std::uint32_t> bin_spans;    ///< Each rule's bins that are not empty.
  std::vector<std::uint32_t> probe_spans;  ///< Spans whose sums are wanted in each replicate.

  [[nodiscard]] std::size_t first_rule_series() const { return panels.size() * kPanelSeries; }
  [[nodiscard]] std::size_t first_probe_series() const {
    return first_rule_series() + rules.size() * kRuleSeries;
  }
  [[nodiscard]] std::size_t series() const {
    return first_probe_series() + probe_spans.size() * kProbeSeries;
  }
};

/// The pilot measures each span's residual, which sets its noise. The main pass does the rest.
enum class SweepPass { pilot, main };

}  // namespace calsweep::kernels
