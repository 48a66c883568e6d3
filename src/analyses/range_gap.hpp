// A range of probability, and the gap of a slice's forecasts in it.
#pragma once

#include <fmt/core.h>

#include <string>

#include "core/figure_text.hpp"
#include "core/forecast_key.hpp"
#include "core/rule.hpp"

namespace calsweep::analyses {

struct ForecastRange {
  Tick lower = 0;
  Tick upper = kTicksInOne;

  [[nodiscard]] double from() const { return double{1} * lower / kTicksInOne; }
  [[nodiscard]] double to() const { return double{1} * upper / kTicksInOne; }
  [[nodiscard]] std::string text() const { return tick_text(lower) + " to " + tick_text(upper); }
};

struct RangeGap {
  ForecastRange range;
  double count, mean_probability, event_rate, gap;

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "Forecasts{} averaged {} and came true at {}, a gap of {} over {} forecasts.",
        range.upper - range.lower == kTicksInOne ? "" : " from " + range.text(),
        figure_text(mean_probability), figure_text(event_rate), signed_text(gap),
        count_text(static_cast<std::uint64_t>(count)));
  }
};

inline std::string recalibration_step(bool recalibrated) {
  return recalibrated ? "If a map passed its test, calsweep apply uses it."
                      : "Test a recalibration on held-out data: --recalibrate.";
}

}  // namespace calsweep::analyses
