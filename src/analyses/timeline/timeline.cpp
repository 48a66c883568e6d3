#include "analyses/timeline/timeline.hpp"

#include <algorithm>
#include <limits>

#include "analyses/multiplicity.hpp"
#include "analyses/timeline/change.hpp"
#include "slicing/calendar.hpp"

namespace calsweep::analyses {
namespace {

Time floor_to(Time time, Time unit) { return time - ((time % unit) + unit) % unit; }

/// Spans in which about as many clusters begin. Those that last for days start at midnight.
std::vector<Time> span_starts(std::span<const Time> times, engine::TimeRange all) {
  const std::size_t spans =
      std::clamp<std::size_t>(times.size() / (2 * kLeastClusters), 1, kMostSpans);
  std::vector<Time> starts = {floor_to(all.first, kTimeInSecond)};
  for (std::size_t span = 1; span < spans; ++span) {
    const Time start = times[span * times.size() / spans];
    const Time next = times[((span + 1) * times.size() - 1) / spans];
    const bool is_long = std::min(start - starts.back(), next - start) >= 3 * kTimeInDay;
    const Time round = floor_to(start, is_long ? kTimeInDay : kTimeInSecond);
    if (round > starts.back()) starts.push_back(round);
  }
  starts.push_back(floor_to(all.last, kTimeInSecond) + kTimeInSecond);
  return starts;
}

/// How many times as much the slice's mean gap and slope vary as they would with independent rows.
GapAndOverconfidence<double> design_effects(const Variances& variances) {
  double of_rows = 0;
  for (const Zone& zone : variances.residuals.zones) of_rows += zone.variance;
  return {variances.of_shift().variance_if_independent() / of_rows,
          variances.of_slope().variance_if_independent() / variances.residuals.slope_variance};
}

}  // namespace

std::string Changed::evidence() const {
  const bool is_short = reach < kTimeInDay;
  return fmt::format(
      "Around {}, give or take {}, {} went from {} to {}. Adjusted for the dates tried, {}.",
      is_short ? slicing::time_text(date) : slicing::block_name(date, slicing::TimeUnit::day),
      days_text(static_cast<double>(reach) / kTimeInDay),
      is_of_confidence ? "overconfidence" : "the mean gap", signed_text(before), signed_text(after),
      p_value_statement(p_adjusted));
}

Timelines::Timelines(std::span<const engine::ResampledSlice> slices, const Plan& plan,
                     engine::Round& round)
    : slices_(slices), plan_(plan), round_(round) {
  const engine::StoredRows& rows = round.batch.rows;
  const std::vector<Time> times = sorted_times(rows.time_sample, &engine::SampledCluster::time);
  starts_ = span_starts(times, rows.time_range);
  std::vector<Time> searched(starts_.begin(), starts_.end() - 1);
  settled_ = first_crowded(searched, times,
                           sorted_times(rows.open_time_sample, &engine::SampledCluster::time));
  for (std::size_t at = 0; at < slices.size() && !round.batch[at].all_periods; ++at)
    units_.push_back(gap_units(*slices[at].bins.profile));
  if (units_.empty()) return;
  searched.resize(SumSpans::kSearchedStarts, std::numeric_limits<Time>::max());
  const auto parts = static_cast<std::uint32_t>(units_.size() * kMostSpans);
  pass_ = {{parts},
           round.input(std::move(searched)),
           round.input(units_),
           round.totals<GapAndOverconfidence<GapTotals>>(parts)};
  round.steps.add(pass_);
}

Timeline Timelines::describe(std::size_t at, const Variances& variances) const {
  if (at >= units_.size()) return {};
  const engine::ResampledSlice& slice = slices_[at];
  const std::size_t spans = starts_.size() - 1;
  std::vector<MeanGap> gaps, confidences;
  for (const auto& own : round_[pass_.of_spans].subspan(at * kMostSpans, spans)) {
    gaps.emplace_back(own.gap, units_[at], slice.support.cluster_correlation);
    confidences.emplace_back(own.overconfidence, units_[at], slice.support.cluster_correlation);
  }

  // Where questions are still open, the resolved ones are no fair sample.
  const engine::Profile& profile = *slice.bins.profile;
  const bool has_open_rows =
      plan_.deadline.empty() && kernels::square(profile.unresolved_rows()) > profile.rows().all();
  const std::size_t tested = has_open_rows ? std::min(settled_, spans) : spans;
  const auto [of_gap, of_confidence] = design_effects(variances);
  const Series gap_series({gaps.data(), tested}, of_gap, variances.times);
  const Series confidence_series({confidences.data(), tested}, of_confidence, variances.times);
  const Step in_gap = gap_series.step(confidence_series);
  const Step in_confidence = confidence_series.step(gap_series);
  const auto rank = [](const Step& step) {
    return std::pair(step.p_value, -std::abs(step.difference.score()));
  };
  const Step& step = rank(in_confidence) < rank(in_gap) ? in_confidence : in_gap;
  const double p_adjusted = ten_digits(
      2 * step.p_value * multiplicity(slice.index, round_.batch.rows.catalog.slices.size()));

  const Level level(1 - plan_.confidence);
  Timeline timeline;
  const std::size_t first_after = p_adjusted <= level.alpha() ? step.first_after : 0;
  if (first_after > 0) {
    const Time date = starts_[first_after];
    timeline.changed = {{},
                        date,
                        std::max(date - starts_[first_after - 1], starts_[first_after + 1] - date),
                        &step == &in_confidence,
                        step.before.value,
                        step.after.value,
                        p_adjusted,
                        step.before.value * step.after.value > 0 &&
                            std::max(step.before.p_value(), step.after.p_value()) <= level.alpha()};
  }
  const Shock gap_shock = gap_series.shock(first_after);
  const Shock confidence_shock = confidence_series.shock(first_after);
  for (std::size_t span = 0; span < spans; ++span) {
    gaps[span].gap.shock = gap_shock;
    confidences[span].gap.shock = confidence_shock;
    const Interval gap = gaps[span].interval(level), confidence = confidences[span].interval(level);
    timeline.rows.push_back(
        {slicing::time_text(starts_[span]), slicing::time_text(starts_[span + 1] - kTimeInSecond),
         gaps[span].rows, gaps[span].clusters, gaps[span].gap.value, std::max(gap.low, -1.0),
         std::min(gap.high, 1.0), confidences[span].gap.value, std::max(confidence.low, -1.0),
         std::min(confidence.high, 1.0), first_after > 0 && span >= first_after ? 1 : 0});
  }
  return timeline;
}

}  // namespace calsweep::analyses
