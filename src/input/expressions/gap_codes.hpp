// Instruments and old formats write -9999 and the like where they have no value.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/number.hpp"

namespace calsweep::input {

/// The least or the greatest value, if it is all nines and ten times as large as any other of its
/// sign. One such value among a few proves nothing.
inline std::optional<Number> gap_code_in(std::span<const Number> values) {
  constexpr std::size_t kManyValues = 100;
  constexpr Decimal kTenth = kTicksInOne / 10;
  Decimal least = 0, greatest = 0;
  for (const Number value : values) {
    if (value == kNoDecimal || !is_decimal(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  for (const int tenths : {9'990, 9'999, 99'990, 99'999, 999'990, 9'999'990}) {
    for (const Decimal code : {-tenths * kTenth, tenths * kTenth}) {
      if (code != least && code != greatest) continue;
      const auto is_near = [&](Number value) {
        return value != code && value != kNoDecimal && double_of(value) / double_of(code) > 0.1;
      };
      const bool is_no_accident =
          values.size() >= kManyValues || std::ranges::count(values, code) > 1;
      if (is_no_accident && std::ranges::none_of(values, is_near)) return code;
    }
  }
  return std::nullopt;
}

}  // namespace calsweep::input
