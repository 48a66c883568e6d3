#include "engine/store/time_sample.hpp"

#include <algorithm>

#include "engine/store/row_hash.hpp"

namespace calsweep::engine {
namespace {

Time earlier(Time one, Time other) {
  return one == kNoTime || (other != kNoTime && other < one) ? other : one;
}

}  // namespace

void TimeSample::add(std::span<const ForecastKey> keys, std::span<const std::uint64_t> clusters,
                     std::span<const Time> times, std::span<const Time> deadlines) {
  const auto is_wanted = [&](ForecastKey key) {
    return is_forecast(key) && is_resolved(key) == of_resolved_;
  };
  if (std::ranges::none_of(keys, is_wanted)) return;
  SampledCluster last = {0, kNoTime, kNoTime, kNoTime};
  TimeRange range = range_;
  const auto add_rows = [&](const auto& hash_at) {
    std::uint64_t greatest = kept_.greatest_hash();
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const Time time = time_or_deadline(times[row], deadlines[row]);
      if (!is_wanted(keys[row]) || time == kNoTime) continue;
      range += {time, time};
      const std::uint64_t hash = hash_at(row);
      if (hash > greatest) [[likely]]
        continue;
      const SampledCluster own = {hash, time, midway(times[row], deadlines[row]), deadlines[row]};
      // Most archives come by question, and each question in order of time.
      const bool is_later = hash == last.hash && last.time <= time &&
                            earlier(last.midway, own.midway) == last.midway &&
                            earlier(last.deadline, own.deadline) == last.deadline;
      if (!is_later) kept_.add(last = own);
      greatest = kept_.greatest_hash();
    }
    range_ = range;
  };
  if (!clusters.empty()) return add_rows([&](std::size_t row) { return clusters[row]; });
  add_rows(
      [&](std::size_t row) { return hash_of({.key = keys[row], .deadline = deadlines[row]}); });
}

void SampledCluster::operator+=(const SampledCluster& more) {
  time = earlier(time, more.time);
  midway = earlier(midway, more.midway);
  deadline = earlier(deadline, more.deadline);
}

}  // namespace calsweep::engine
