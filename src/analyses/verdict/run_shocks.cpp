#include "analyses/verdict/run_shocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace calsweep::analyses {
namespace {

/// A shock may be confined to one zone. There are ten, so each must show it more clearly.
constexpr double kZoneShockLevel = 0.001;
constexpr double kClearShockLevel = 0.002;
/// Cells are left out only if so much of the slice remains.
constexpr double kLeastPart = 1.0 / 3;

double sum_of(const FeatureCells::ByCell& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

SliceTimes times_of(const FeatureCells& sums, const TimeCells& cells) {
  SliceTimes times = {&cells};
  if (cells.longest_wait() == 0 || !(sum_of(sums.shares) > 0)) return times;
  times.mean_wait = std::sqrt(sum_of(sums.wait_squares) / sum_of(sums.shares));
  for (std::uint32_t cell = 1; cell <= kTimeCells; ++cell) {
    times.waits.push_back(sums.shares[cell] > 0
                              ? std::sqrt(sums.wait_squares[cell] / sums.shares[cell])
                              : times.mean_wait);
  }
  times.overlap = times.overlap_of(sums.shares);
  return times;
}

SlowWaves waves_in(const FeatureCells& cells, const Variances& variances, std::uint64_t clusters) {
  return {cells.shares, variances.times.overlap_of(cells.shares),
          cells.part * static_cast<double>(clusters)};
}

/// Shocks that are `known` need no test.
Shocks shocks_in(const FeatureCells& cells, const SlowWaves& waves, const Variances& variances,
                 bool known) {
  if (waves.freedom() == 0) return {};
  std::array<std::vector<double>, kFeatures> amplitudes;
  std::ranges::transform(cells.sums, amplitudes.begin(),
                         [&](const FeatureCells::ByCell& own) { return waves.amplitudes(own); });
  const auto variance_of = [&](const Features& weights) {
    return cells.part * variances.of(weights).variance_if_independent();
  };
  std::vector<double> of_shift(amplitudes[0].size());
  bool is_found = known;
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    std::ranges::transform(of_shift, amplitudes[zone], of_shift.begin(), std::plus());
    is_found =
        is_found || waves.p_value(amplitudes[zone], variance_of(run_of_zones(zone, zone + 1))) <=
                        kZoneShockLevel;
  }
  const double shift = variance_of(run_of_zones(0, kZones)), slope = variance_of(kSlopeAlone);
  const double p_value =
      std::min(waves.p_value(of_shift, shift), waves.p_value(amplitudes[kZones], slope));
  if (!is_found && p_value > kShockLevel) return {};

  Shocks shocks = {waves.shock(of_shift, shift), waves.shock(amplitudes[kZones], slope),
                   std::vector<Features>(waves.freedom()), waves.untimed_share(), p_value};
  for (std::size_t wave = 0; wave < waves.freedom(); ++wave) {
    for (std::uint32_t feature = 0; feature < kFeatures; ++feature)
      shocks.amplitudes[wave][feature] = amplitudes[feature][wave] / std::sqrt(cells.part);
  }
  return shocks;
}

}  // namespace

void FeatureCells::leave_out(std::size_t first, std::size_t end) {
  FeatureCells rest = *this;
  for (std::size_t cell = 1 + first; cell <= end; ++cell) {
    rest.shares[cell] = 0;
    for (ByCell& own : rest.sums) own[cell] = 0;
  }
  rest.part *= sum_of(rest.shares) / sum_of(shares);
  if (rest.part >= kLeastPart) *this = rest;
}

RunShocks::RunShocks(const engine::StoredRows& rows, const Plan& plan)
    : cells(rows, plan), catalog_(rows.catalog), loans_(1) {
  if (cells.empty() || plan.period.empty()) return;
  period_ = slicing::parse_time_unit(plan.period, "--period");
  loans_.resize(catalog_.slices.size());
  for (std::uint32_t slice = 0; slice < catalog_.slices.size(); ++slice) {
    if (const std::optional<std::size_t> whole = catalog_.slices[slice].all_periods) {
      periods_of_slice_[*whole].push_back(slice);
    } else {
      periods_of_slice_.emplace_back();
    }
  }
}

void RunShocks::find(const engine::ResampledSlice& slice, FeatureCells sums, Variances& variances) {
  SliceTimes& times = variances.times = times_of(sums, cells);
  // Fewer open rows than the root of the resolved ones cannot move a gap beyond noise.
  const engine::Profile& profile = *slice.bins.profile;
  if (kernels::square(profile.unresolved_rows()) > profile.rows().all())
    sums.leave_out(cells.settled(), kTimeCells);

  const bool is_whole = slice.index == 0;
  const SlowWaves waves = waves_in(sums, variances, slice.support.clusters);
  Shocks shocks = shocks_in(sums, waves, variances, !is_whole && whole_has_clear_shocks_);
  times.has_clear_shocks = shocks.p_value <= kClearShockLevel;
  if (is_whole) {
    loans_[0] = {shocks.shift, shocks.slope};
    whole_has_clear_shocks_ = times.has_clear_shocks;
  } else if (waves.is_bunched() && loans_[0].shift.is_found()) {
    shocks = {worse(shocks.shift, loans_[0].shift), worse(shocks.slope, loans_[0].slope)};
  }
  times.worst = worse(shocks.shift, shocks.slope);
  variances.shocks = std::move(shocks);
  if (period_) find_for_periods(slice, sums, variances);
}

void RunShocks::find_for_periods(const engine::ResampledSlice& slice, const FeatureCells& sums,
                                 const Variances& variances) {
  // The first and the last period in which each cell's clusters may have begun or been open.
  const std::size_t used = cells.middles().size();
  std::vector<std::pair<std::string, std::string>> reaches;
  for (std::size_t cell = 0; cell < used; ++cell) {
    const std::vector<double>& waits = variances.times.waits;
    const auto half_wait = static_cast<Time>(waits.empty() ? 0 : waits[cell] / 2);
    reaches.emplace_back(slicing::block_name(cells.starts()[cell] - half_wait, *period_),
                         slicing::block_name(cells.lasts()[cell] + half_wait, *period_));
  }
  for (const std::uint32_t period : periods_of_slice_[slice.index]) {
    const std::string& name = catalog_.slices[period].period;
    std::size_t first = 0, end = used;
    while (first < end && reaches[first].second < name) ++first;
    while (first < end && reaches[end - 1].first > name) --end;
    FeatureCells outside = sums;
    outside.leave_out(first, end);
    const SlowWaves waves = waves_in(outside, variances, slice.support.clusters);
    const Shocks shocks = outside.part < sums.part && !waves.is_bunched()
                              ? shocks_in(outside, waves, variances, false)
                              : variances.shocks;
    loans_[period] = {shocks.shift, shocks.slope, variances.times.mean_wait};
  }
}

void RunShocks::lend(std::size_t period, Variances& variances) const {
  const auto [shift, slope, mean_wait] = loans_[period];
  variances.shocks = {shift, slope};
  variances.times = {
      .cells = &cells, .mean_wait = mean_wait, .worst = worse(shift, slope), .is_period = true};
}

}  // namespace calsweep::analyses
