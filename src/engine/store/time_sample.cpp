#include "engine/store/time_sample.hpp"

#include <algorithm>

#include "engine/store/row_hash.hpp"

namespace calsweep::engine {
namespace {

constexpr std::size_t kSampleSize = 2048;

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
  SampledCluster last = {0, kNoTime, kNoTime};
  const auto add_rows = [&](const auto& hash_at) {
    std::uint64_t greatest = greatest_hash_;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const std::uint64_t hash = hash_at(row);
      if (hash > greatest || !is_wanted(keys[row])) [[likely]]
        continue;
      const SampledCluster own = {hash, midway(times[row], deadlines[row]), deadlines[row]};
      // Most archives come by question, and each question in order of time.
      const bool is_later = hash == last.hash && earlier(last.midway, own.midway) == last.midway &&
                            earlier(last.deadline, own.deadline) == last.deadline;
      if (own.midway != kNoTime && !is_later) add(last = own);
      greatest = greatest_hash_;
    }
  };
  if (!clusters.empty()) return add_rows([&](std::size_t row) { return clusters[row]; });
  add_rows(
      [&](std::size_t row) { return hash_of({.key = keys[row], .deadline = deadlines[row]}); });
}

void TimeSample::add(std::span<const SampledCluster> more) {
  for (const SampledCluster& own : more) add(own);
}

void TimeSample::add(const SampledCluster& more) {
  SampledCluster& own = kept_.try_emplace(more.hash, more).first->second;
  own.midway = earlier(own.midway, more.midway);
  own.deadline = earlier(own.deadline, more.deadline);
  if (kept_.size() < 2 * kSampleSize) return;
  greatest_hash_ = clusters().back().hash;
  std::erase_if(kept_, [&](const auto& entry) { return entry.first > greatest_hash_; });
}

std::vector<SampledCluster> TimeSample::clusters() const {
  std::vector<SampledCluster> least;
  least.reserve(kept_.size());
  for (const auto& [hash, own] : kept_) least.push_back(own);
  if (least.size() <= kSampleSize) return least;
  std::ranges::nth_element(least, least.begin() + kSampleSize - 1, {}, &SampledCluster::hash);
  least.resize(kSampleSize);
  return least;
}

}  // namespace calsweep::engine
