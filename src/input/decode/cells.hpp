// One stored value as a probability, a time or a decimal.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/cell_text.hpp"
#include "input/source/column.hpp"
#include "input/source/settings.hpp"

namespace calsweep::input {

/// On the given scale, so "70%" is 70 under --percent. NaN for a gap, infinity for other text.
double probability_in(std::string_view text, const ColumnInfo& column, const Scale& scale);

/// The storage's fill value if it lies outside 0 to `greatest` and so can only be a gap; else NaN.
double gap_fill(const ColumnInfo& column, double greatest = 1);

/// The spellings of a gap that are seldom meant as labels; "none" often is.
inline bool looks_like_gap(std::string_view label) {
  return label.size() > 1 && label.size() <= 4 && is_missing_text(label) &&
         !same_word(label, "none") && !same_word(label, "nat");
}

/// A number such as 20250421, 2025042109 or 20250421093000 as a date and its time.
std::optional<Time> packed_time(std::int64_t digits);

/// What a value that was read as a time looked like.
enum class TimeForm {
  stated,         ///< Text, a gap, or a number whose unit is not in doubt.
  plain_number,   ///< A likely count since 1970.
  early_number,   ///< One that ends before 1974.
  packed_number,  ///< One that could be `packed_time`.
};

/// Reads a column's values as times. Each call gives `kNoTime` for a gap, and nothing for a value
/// that is no time.
class TimeReader {
 public:
  TimeReader(const ColumnInfo& column, const InputSettings& settings);

  std::optional<Time> operator()(std::int64_t value);
  std::optional<Time> operator()(std::int8_t value) { return (*this)(std::int64_t{value}); }
  std::optional<Time> operator()(double value);
  std::optional<Time> operator()(std::string_view text);

  /// Reads a whole run much faster, if every value is a gap or a time that raises no doubt. All but
  /// the gaps then have one `form`. Returns false, having read nothing, if that may not be so.
  bool read_if_sure(std::span<const std::int64_t> counts, std::span<Time> times);

  /// Of the last value.
  [[nodiscard]] TimeForm form() const { return form_; }

 private:
  std::optional<Time> counted(std::optional<Time> time, std::int64_t count);

  const ColumnInfo& column_;
  std::optional<TimeScale> scale_;
  bool packed_dates_;
  bool is_guessed_;  ///< The unit is none, or a fraction of a second that the user gave.
  TimeForm form_ = TimeForm::stated;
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
