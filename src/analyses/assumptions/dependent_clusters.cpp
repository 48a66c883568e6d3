#include "analyses/assumptions/dependent_clusters.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/distributions.hpp"
#include "core/printable.hpp"
#include "slicing/calendar.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kFalseAlarms = 0.05;
constexpr std::size_t kLeastBlocks = 10;
/// A smaller excess of variance moves no P-value much.
constexpr double kLeastExcess = 1.2;

/// Each block's residuals, less its rows' share of them all.
std::vector<double> centred(std::span<const engine::DaySum> blocks) {
  engine::DaySum all;
  for (const engine::DaySum& block : blocks) all += block;
  std::vector<double> sums;
  for (const engine::DaySum& block : blocks) {
    sums.push_back(mean_of_ticks(block.residual, 1) -
                   static_cast<double>(block.count) * mean_of_ticks(all.residual, all.count));
  }
  return sums;
}

/// The clusters in order of time, if no two of them share a day. Otherwise none.
std::vector<engine::DaySum> clusters_in_time(const engine::DaySums& days) {
  std::vector<engine::DaySum> clusters;
  std::map<std::uint64_t, std::size_t> places;
  for (const engine::DaySum& day : days.days()) {
    if (day.count == 0) continue;
    if (day.least_cluster != day.greatest_cluster) return {};
    const auto [place, is_new] = places.try_emplace(day.least_cluster, clusters.size());
    if (is_new) clusters.emplace_back();
    clusters[place->second] += day;
  }
  return clusters;
}

std::optional<DependentClusters> by_neighbours(std::span<const engine::DaySum> clusters) {
  const std::vector<double> sums = centred(clusters);
  double products = 0, squares = 0;
  for (std::size_t at = 0; at < sums.size(); ++at) {
    squares += sums[at] * sums[at];
    products += at > 0 ? sums[at] * sums[at - 1] : 0;
  }
  const auto count = static_cast<double>(sums.size());
  const double correlation = products / squares;
  const bool is_clear = (correlation + 1 / count) * std::sqrt(count) > Level(2 * kFalseAlarms).z();
  if (!is_clear || 1 + 2 * correlation < kLeastExcess) return std::nullopt;
  return DependentClusters{{}, {}, correlation, sums.size(), {}};
}

std::vector<engine::DaySum> blocks_of(const engine::DaySums& days, slicing::TimeUnit unit) {
  std::vector<engine::DaySum> blocks;
  std::string last;
  for (std::size_t day = 0; day < days.days().size(); ++day) {
    if (days.days()[day].count == 0) continue;
    const std::string name = slicing::block_name(days.start_of(day), unit);
    if (std::exchange(last, name) != name) blocks.emplace_back();
    blocks.back() += days.days()[day];
  }
  return blocks;
}

/// Of days, weeks and months, the unit with the greatest excess that is beyond chance.
std::optional<DependentClusters> by_blocks(const engine::DaySums& days, double variance) {
  using enum slicing::TimeUnit;
  const std::pair<slicing::TimeUnit, const char*> units[] = {
      {day, "day"}, {week, "week"}, {month, "month"}};
  std::optional<DependentClusters> found;
  for (const auto& [unit, name] : units) {
    const std::vector<engine::DaySum> blocks = blocks_of(days, unit);
    if (blocks.size() < kLeastBlocks) continue;
    double squares = 0, sizes = 0, size_squares = 0;
    for (const double sum : centred(blocks)) squares += sum * sum;
    // At worst a block's rows share one outcome, and the largest blocks are all that count.
    for (const engine::DaySum& block : blocks) {
      const double size = static_cast<double>(block.count) * static_cast<double>(block.count);
      sizes += size;
      size_squares += size * size;
    }
    const double freedom = std::max(1.0, sizes * sizes / size_squares - 1);
    const double excess = squares / variance * ratio(blocks.size(), blocks.size() - 1);
    if (excess > (found ? found->size : kLeastExcess) &&
        chi_squared_p_value(excess * freedom, freedom) <= kFalseAlarms / std::size(units)) {
      found = {{}, name, excess, blocks.size(), {}};
    }
  }
  return found;
}

}  // namespace

std::string DependentClusters::next_step() const {
  const std::string time = time_column.empty() ? "" : " --time " + shell_word(time_column);
  if (!unit.empty()) return fmt::format("Run again with --cluster time:{}{}.", unit, time);
  return "Resample longer blocks of time, such as --cluster time:quarter or time:year, and trust "
         "only what they show too.";
}

std::optional<DependentClusters> dependent_clusters(const engine::DaySums& days, double variance,
                                                    const std::string& time_column) {
  if (variance <= 0) return std::nullopt;
  const std::vector<engine::DaySum> clusters = clusters_in_time(days);
  auto found =
      clusters.size() >= kLeastBlocks ? by_neighbours(clusters) : by_blocks(days, variance);
  if (found) found->time_column = time_column;
  return found;
}

}  // namespace calsweep::analyses
