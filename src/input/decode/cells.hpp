// One stored value as a probability, a time or a decimal.
#pragma once

#include <optional>
#include <string_view>

#include "input/source/column.hpp"
#include "input/source/settings.hpp"

namespace calsweep::input {

/// On the plan's scale, so "70%" is 70 under --percent. NaN for a gap, infinity for other text.
double probability_in(std::string_view text, const ColumnInfo& column, bool percent);

/// Reads a column's values as times. Each call gives `kNoTime` for a gap, and nothing for a value
/// that is no time.
class TimeReader {
 public:
  TimeReader(const ColumnInfo& column, const InputSettings& settings);

  std::optional<Time> operator()(std::int64_t value);
  std::optional<Time> operator()(std::int8_t value) { return (*this)(std::int64_t{value}); }
  std::optional<Time> operator()(double value);
  std::optional<Time> operator()(std::string_view text);

  /// Whether the last value was a number with no unit that is too small to be likely Unix seconds.
  [[nodiscard]] bool doubtful() const { return doubtful_; }

 private:
  const ColumnInfo& column_;
  std::optional<TimeScale> scale_;
  bool packed_dates_;
  bool doubtful_ = false;
  std::string_view last_text_;
  std::optional<Time> last_time_ = kNoTime;
};

/// `kNoDecimal` for a gap, and nothing for a value that is no number. A time is its Unix seconds.
std::optional<Decimal> decimal_in(double value, const ColumnInfo& column);
std::optional<Decimal> decimal_in(std::int64_t value, const ColumnInfo& column);
inline std::optional<Decimal> decimal_in(std::int8_t value, const ColumnInfo& column) {
  return decimal_in(std::int64_t{value}, column);
}
std::optional<Decimal> decimal_in(std::string_view text, const ColumnInfo& column);

}  // namespace calsweep::input
