#include "analyses/time/time_cells.hpp"

#include <algorithm>
#include <limits>

#include "core/ratios.hpp"

namespace calsweep::analyses {

std::vector<Time> sorted_times(std::span<const engine::SampledCluster> sample,
                               Time engine::SampledCluster::*member) {
  std::vector<Time> times(sample.size());
  std::ranges::transform(sample, times.begin(), member);
  std::ranges::sort(times);
  return times;
}

std::size_t first_crowded(std::span<const Time> starts, std::span<const Time> resolved,
                          std::span<const Time> open) {
  double most = 0.25;
  std::size_t found = kTimeCells;
  for (std::size_t cell = 0; cell < starts.size() && !open.empty(); ++cell) {
    const auto share_before = [&](std::span<const Time> times) {
      return ratio(std::ranges::lower_bound(times, starts[cell]) - times.begin(), times.size());
    };
    if (const double ahead = share_before(resolved) - share_before(open); ahead > most) {
      most = ahead;
      found = cell;
    }
  }
  return found;
}

TimeCells::TimeCells(const engine::StoredRows& rows, const Plan& plan) {
  if (plan.shocks == "none" || rows.time_sample.empty()) return;
  const std::vector<Time> times = sorted_times(rows.time_sample, &engine::SampledCluster::midway);
  for (auto first = times.begin(), end = first; first != times.end(); first = end) {
    const auto cells_left = static_cast<std::ptrdiff_t>(kTimeCells - starts_.size());
    end = std::ranges::upper_bound(times, first[(times.end() - first - 1) / cells_left]);
    starts_.push_back(*first);
    middles_.push_back(first[(end - first) / 2]);
    lasts_.push_back(end[-1]);
  }
  const RowFormat format = rows.by_cluster.format();
  if (format.time && format.deadline) {
    const std::size_t strays = times.size() / 100;
    longest_wait_ = 2 * static_cast<double>(times.rbegin()[strays] - times[strays]) + 1;
  }
  if (plan.deadline.empty()) {
    settled_ = first_crowded(starts_, times,
                             sorted_times(rows.open_time_sample, &engine::SampledCluster::midway));
  }
  starts_.resize(kTimeCells, std::numeric_limits<Time>::max());
}

}  // namespace calsweep::analyses
