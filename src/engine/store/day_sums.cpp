#include "engine/store/day_sums.hpp"

#include <algorithm>

namespace calsweep::engine {
namespace {

constexpr Time kStartOf1800 = -62'091 * kTimeInDay;
constexpr std::size_t kDaysInFourCenturies = 146'097;

}  // namespace

void DaySum::operator+=(const DaySum& more) {
  residual += more.residual;
  count += more.count;
  least_cluster = std::min(least_cluster, more.least_cluster);
  greatest_cluster = std::max(greatest_cluster, more.greatest_cluster);
}

void DaySums::add(std::span<const ForecastKey> keys, std::span<const std::uint64_t> clusters,
                  std::span<const Time> times) {
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const std::size_t day = (static_cast<std::uint64_t>(times[row]) - kStartOf1800) / kTimeInDay;
    if (!is_resolved(keys[row]) || day >= kDaysInFourCenturies) continue;
    if (day - first_ >= days_.size()) cover(day, day + 1);
    const std::int64_t outcome = (keys[row] & 1U) * std::int64_t{kTicksInOne};
    days_[day - first_] += {outcome - tick_of(keys[row]), 1, clusters[row], clusters[row]};
  }
}

void DaySums::add(const DaySums& more) {
  if (more.days_.empty()) return;
  cover(more.first_, more.first_ + more.days_.size());
  for (std::size_t day = 0; day < more.days_.size(); ++day) {
    days_[more.first_ - first_ + day] += more.days_[day];
  }
}

Time DaySums::start_of(std::size_t day) const {
  return kStartOf1800 + static_cast<Time>(first_ + day) * kTimeInDay;
}

void DaySums::cover(std::size_t first, std::size_t end) {
  if (days_.empty()) first_ = first;
  if (first < first_) {
    // An archive that runs backwards would otherwise move every day for each new one.
    const std::size_t added = std::min(first_, std::max(first_ - first, days_.size()));
    days_.insert(days_.begin(), added, {});
    first_ -= added;
  }
  days_.resize(std::max(days_.size(), end - first_));
}

}  // namespace calsweep::engine
