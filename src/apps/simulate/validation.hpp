// Checks of a simulation's settings. Each throws InputError, and names the option at fault.
#pragma once

#include <chrono>
#include <string>

#include "apps/simulate/simulate.hpp"

namespace calsweep::apps {

inline constexpr std::int64_t kMostSimulatedRows = 1'000'000'000'000;

Simulation validated(Simulation settings);

std::chrono::year_month_day parse_start(const std::string& text);

}  // namespace calsweep::apps
