// Numbers as exact decimals of nine places.
#pragma once

#include <optional>
#include <string_view>

#include "core/cell_text.hpp"
#include "core/forecast_key.hpp"

namespace calsweep::inline core {

/// A number in units of 1e-9, rounded as a probability is. Its size is at most 1e19.
using Decimal = Int128;
inline constexpr Decimal kNoDecimal = -(Decimal{1} << 126);

/// How many bits a number had where it was stored. Rounding knows float32 by its value alone.
enum class Precision { full, single, half };

/// The decimal of fewest places, at most `places`, that is stored as exactly this value in float32
/// (or float16), in units of its last allowed place.
std::optional<double> short_decimal(double value, int places, Precision precision);

/// Rounds as a probability is rounded. Nothing if the value is NaN or larger than 1e19 in size.
std::optional<Decimal> to_decimal(double value, Precision precision = Precision::full);

}  // namespace calsweep::inline core
