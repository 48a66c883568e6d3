#include "analyses/time/slice_times.hpp"

#include <algorithm>

namespace calsweep::analyses {

double SliceTimes::overlap_of(std::span<const double> shares) const {
  if (waits.empty()) return kNoValue;
  const std::span<const Time> middles = cells->middles();
  const std::size_t joined = kTimeCells / (shares.size() - 1);
  std::vector<double> before = {0};
  for (std::size_t cell = 0; cell < middles.size(); ++cell)
    before.push_back(before.back() + shares[1 + cell / joined]);
  // Two clusters that wait equally long overlap if their middles are less than one wait apart.
  double sum = 0;
  for (std::size_t cell = 0; cell < middles.size(); ++cell) {
    const Time wait = std::max<Time>(1, static_cast<Time>(waits[cell]));
    const auto first = std::ranges::upper_bound(middles, middles[cell] - wait) - middles.begin();
    const auto end = std::ranges::lower_bound(middles, middles[cell] + wait) - middles.begin();
    sum += (before[cell + 1] - before[cell]) * (before[end] - before[first]);
  }
  return before.back() > 0 ? sum / (before.back() * before.back()) : kNoValue;
}

TimedFigures::TimedFigures(const SliceTimes& times, std::vector<kernels::Quad> cells,
                           std::uint64_t clusters)
    : times_(times), cells_(std::move(cells)) {
  if (cells_.empty() || times.is_period) return;
  const std::vector<double> shares = lane_of(kShareLane);
  waves_ = SlowWaves(shares, times.overlap_of(shares), static_cast<double>(clusters));
}

TimedFigures TimedFigures::of_groups(const SliceTimes& times, std::vector<kernels::Quad> groups,
                                     double overlap) {
  TimedFigures figures(times, {}, 0);
  figures.cells_ = std::move(groups);
  figures.waves_ = SlowWaves(figures.lane_of(kShareLane), overlap,
                             static_cast<double>(figures.cells_.size() - 1));
  return figures;
}

std::vector<double> TimedFigures::lane_of(std::size_t lane) const {
  std::vector<double> values;
  values.reserve(cells_.size());
  for (const kernels::Quad& cell : cells_) values.push_back(cell[lane]);
  return values;
}

Shock TimedFigures::shock(std::size_t lane, double variance, double unit, double level) const {
  const Shock borrowed = waves_.is_bunched() ? times_.worst : Shock();
  if (waves_.freedom() == 0) return borrowed;
  const std::vector<double> amplitudes = waves_.amplitudes(lane_of(lane));
  variance /= unit * unit;
  if (waves_.p_value(amplitudes, variance) > level) return borrowed;
  return worse(borrowed, waves_.shock(amplitudes, variance));
}

}  // namespace calsweep::analyses
