#include "engine/bootstrap/replicates.hpp"

#include <algorithm>

#include "core/ratios.hpp"

namespace calsweep::engine {

double variance_of(const kernels::Moments& moments, int lost) {
  if (moments.count <= lost) return kNoValue;
  const double spread = moments.squares - moments.sum * moments.sum / moments.count;
  return std::max(0.0, spread / (moments.count - lost));
}

double Series::quantile(std::uint32_t tail, double share) const {
  if (count() == 0) return kNoValue;
  const double* first = values_ + fold_.kept + tail * kernels::Tail::room(tail_size_);
  std::vector<double> largest(first, first + sums_.tails[tail].size);
  kernels::sort_falling(largest);
  const double place = share * (count() - 1);
  const auto whole = static_cast<std::size_t>(place);
  const double next = largest[std::min(whole + 1, largest.size() - 1)];
  return largest[whole] + (place - static_cast<double>(whole)) * (next - largest[whole]);
}

Series Replicates::rule(std::size_t binning, kernels::RuleSeries figure) const {
  const kernels::SweepPlan& plan = layout_->plan;
  const std::uint32_t rule = layout_->swept_rule[binning];
  return series(plan.panels[plan.rules[rule].panel].series_of_rule(rule) + figure);
}

std::vector<BinSums> Replicates::evidence(const Binning& binning, double unit) const {
  if (layout_ == nullptr) return {};
  const std::size_t bins = binning.bins.size();
  std::vector<BinSums> sums(std::min<std::size_t>(layout_->plan.replicates, kEvidenceReplicates) *
                            bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (binning.bins[bin].empty()) continue;
    const auto kept = [&](kernels::SpanSeries figure) {
      return primary_span(binning.bins[bin].span, figure).kept();
    };
    const auto counts = kept(kernels::kCountSeries);
    const auto events = kept(kernels::kEventSeries);
    const auto forecasts = kept(kernels::kForecastSeries);
    for (std::size_t at = 0; at < counts.size(); ++at)
      sums[at * bins + bin] = {unit * counts[at], unit * events[at], unit * forecasts[at]};
  }
  return sums;
}

}  // namespace calsweep::engine
