// Evidence against calibration that stays valid however often a growing archive is analysed.
#pragma once

#include <span>
#include <vector>

#include "analyses/monitor/bet_sums.hpp"
#include "analyses/multiplicity.hpp"
#include "analyses/range_gap.hpp"
#include "analyses/time/slice_times.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

inline double alarm_threshold(std::size_t slice, std::size_t slices, double confidence) {
  return multiplicity(slice, slices) / (1 - confidence);
}

struct Alarm {
  static constexpr FindingKind kKind = {"alarm", "The monitor raises the alarm",
                                        FindingKind::Role::answer};
  ForecastRange range;
  double e_value, threshold;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "The e-value is {:.3g}, and the alarm is at {:.4g}. So the forecasts are miscalibrated, "
        "however often this archive was analysed before.",
        e_value, threshold);
  }
  static std::string next_step() { return "Find where and since when: --search and --period."; }
};

class Bets {
 public:
  Bets(std::span<const engine::ResampledSlice> slices, engine::Round& round);
  /// One for each slice, once the round has run.
  [[nodiscard]] std::vector<double> e_values(std::span<const SliceTimes> times, int threads) const;

 private:
  [[nodiscard]] double e_value(std::size_t slice, const SliceTimes& times) const;

  std::span<const engine::ResampledSlice> slices_;
  const engine::Round& round_;
  DeadlineBlocks blocks_;
  kernels::TotalsList<kernels::Exact<Payoffs>> payoffs_;
};

}  // namespace calsweep::analyses
