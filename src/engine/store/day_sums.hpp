// The archive's residuals by UTC day, from which clusters that move together in time are found.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/forecast_key.hpp"
#include "core/time.hpp"

namespace calsweep::engine {

struct DaySum {
  Int128 residual = 0;  ///< In ticks.
  std::uint64_t count = 0;
  /// Of the clusters' hashes. They are equal if the day has one cluster.
  std::uint64_t least_cluster = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t greatest_cluster = 0;
  std::uint64_t padding = 0;

  void operator+=(const DaySum& more);
};

class DaySums {
 public:
  /// Takes the resolved rows whose time is in the years 1800 to 2199.
  void add(std::span<const ForecastKey> keys, std::span<const std::uint64_t> clusters,
           std::span<const Time> times);
  void add(const DaySums& more);

  /// Consecutive days, of which some may have no rows.
  [[nodiscard]] std::span<const DaySum> days() const { return days_; }
  [[nodiscard]] Time start_of(std::size_t day) const;

  void members(auto& visit) { visit(first_, days_); }

 private:
  void cover(std::size_t first, std::size_t end);

  std::size_t first_ = 0;  ///< In days since 1800.
  std::vector<DaySum> days_;
};

}  // namespace calsweep::engine
