#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace calsweep {

/// A named column in the caller's memory. It is read exactly as a file's column would be.
struct ForecastColumn {
  std::string name;
  std::variant<std::span<const double>, std::span<const float>, std::span<const std::int64_t>,
               std::span<const std::int8_t>, std::span<const std::string>>
      values;
};

/// An archive in memory: columns of one length, named as the plan names them.
using Forecasts = std::vector<ForecastColumn>;

}  // namespace calsweep
