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

double Replicates::count(std::uint32_t span, std::size_t replicate) const {
  return primary_span(span, kernels::kCountSeries).kept()[replicate];
}

double Replicates::mean_probability(std::uint32_t span, std::size_t replicate) const {
  const double rows = count(span, replicate);
  if (rows == 0) return kNoValue;
  return primary_span(span, kernels::kForecastSeries).kept()[replicate] / rows +
         layout_->forecast_shifts[span];
}

std::vector<BinSums> Replicates::evidence(const Binning& binning, double unit) const {
  if (layout_ == nullptr) return {};
  const std::size_t bins = binning.bins.size();
  std::vector<BinSums> sums(std::min<std::size_t>(layout_->plan.replicates, kEvidenceReplicates) *
                            bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (binning.bins[bin].empty()) continue;
    const std::uint32_t span = binning.bins[bin].span;
    const auto events = primary_span(span, kernels::kEventSeries).kept();
    for (std::size_t at = 0; at < events.size(); ++at) {
      const double rows = count(span, at);
      sums[at * bins + bin] = {unit * rows, unit * events[at],
                               rows > 0 ? unit * rows * mean_probability(span, at) : 0};
    }
  }
  return sums;
}

}  // namespace calsweep::engine
