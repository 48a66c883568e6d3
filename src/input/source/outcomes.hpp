// Stored outcomes to yes, no, unresolved or invalid.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "input/source/column.hpp"

namespace calsweep::input {

/// An `Outcome` in the low bits, and these flags.
using OutcomeCode = std::uint8_t;
inline constexpr OutcomeCode kOutcomeMask = 3;
inline constexpr OutcomeCode kSawNo = 4;
inline constexpr OutcomeCode kSawYes = 8;
inline constexpr OutcomeCode kSawMinusOne = 16;
inline constexpr OutcomeCode kSawInvalid = 32;

/// 1 for true and yes, 0 for false and no, and for their first letters, in any case.
std::optional<double> parse_truth(std::string_view text);

/// A number or a truth value. The text must be trimmed.
std::optional<double> outcome_number(std::string_view text, DecimalMark mark);

class OutcomeLabels {
 public:
  /// Takes "YES,NO", or the empty text for 1,0.
  explicit OutcomeLabels(std::string_view option);

  void classify(const Values& values, const ColumnInfo& column, std::span<OutcomeCode> codes) const;

 private:
  [[nodiscard]] OutcomeCode code_of(double value, double fill) const;
  [[nodiscard]] OutcomeCode code_of(std::string_view text, DecimalMark mark) const;

  std::array<std::string, 2> texts_ = {"1", "0"};
  std::array<double, 2> numbers_ = {1, 0};  ///< NaN for a label that is no number.
};

}  // namespace calsweep::input
