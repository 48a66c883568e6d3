// A column as any format describes it, and a run of its values.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/number.hpp"
#include "input/source/column_kind.hpp"
#include "input/source/time_scale.hpp"
#include "input/source/time_text.hpp"

namespace calsweep::input {

struct ColumnInfo {
  std::string name;
  std::string type;  ///< As shown to the user: "float32", "text".
  ColumnKind kind = ColumnKind::text;
  std::size_t width = 1;        ///< Above 1 for a matrix.
  bool has_whole_rows = false;  ///< Its source can give all of a row's numbers in one run.
  std::string obstacle;         ///< Why it cannot be read, and the remedy: "is a pickle; ...".

  Precision precision = Precision::full;
  /// The storage's fill value, which is a gap only where it is no probability or outcome.
  std::optional<double> fill;
  int label_places = 0;  ///< As a label, a number is padded with zeros to this many places.

  std::optional<TimeScale> time_scale;
  bool may_be_datenum = false;  ///< MATLAB stores its day numbers with no unit.
  std::string time_obstacle;    ///< Why it cannot be read as times.

  DecimalMark mark = DecimalMark::unknown;
  DateOrder date_order = DateOrder::unknown;
};

inline constexpr std::int64_t kNoInteger = std::numeric_limits<std::int64_t>::min();
inline constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

/// A gap is NaN, `kNoInteger` or the empty text. The type may change from one run to the next.
using Values = std::variant<std::span<const double>, std::span<const std::int64_t>,
                            std::span<const std::int8_t>, std::span<const std::string_view>>;

inline bool is_gap(double value) { return std::isnan(value); }
inline bool is_gap(std::int64_t value) { return value == kNoInteger; }
inline bool is_gap(std::int8_t) { return false; }
inline bool is_gap(std::string_view value) { return value.empty(); }

/// Archives come grouped, so a cell is often the same as the one above it, and need not be worked
/// on again.
template <class Number>
bool same_value(Number left, Number right) {
  return left == right;
}
[[gnu::always_inline]] inline bool same_value(std::string_view left, std::string_view right) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  if (left.data() == right.data()) return true;
  // These loops are too short to be worth a call.
  bool same = true;
  if (size < kWord) {
    for (std::size_t at = 0; at < size; ++at) same &= left[at] == right[at];
    return same;
  }
  same = std::memcmp(&left[size - kWord], &right[size - kWord], kWord) == 0;
  for (std::size_t at = 0; same && at + kWord < size; at += kWord)
    same = std::memcmp(&left[at], &right[at], kWord) == 0;
  return same;
}

/// Memory for values that are not in the form of `Values` where they are stored.
struct ValueBuffer {
  std::vector<double> numbers;
  std::vector<std::int64_t> integers;
  std::vector<std::string_view> texts;
  std::vector<std::string> spelt;
};

/// The shortest text that reads back as the number, which is an integer's if it is whole.
std::string number_label(double value, int least_places = 0);

/// A value as a label. A gap is the empty text.
std::string label_of(double value, const ColumnInfo& column);
std::string label_of(std::int64_t value, const ColumnInfo& column);
inline std::string label_of(std::int8_t value, const ColumnInfo& column) {
  return label_of(std::int64_t{value}, column);
}
inline std::string label_of(std::string_view value, const ColumnInfo&) {
  return std::string(value);
}
std::string label_at(const Values& values, std::size_t row, const ColumnInfo& column);
/// Every value as a label.
std::span<const std::string_view> labels_of(const Values& values, const ColumnInfo& column,
                                            ValueBuffer& buffer);

/// Sets a text column's kind, and its date order if that is not known, from its first values.
void learn_from_sample(ColumnInfo& column, std::span<const std::string_view> sample);

/// The user's text in quotes for a message, cut short and safe to print.
std::string in_quotes(std::string_view text, std::size_t most_bytes = 60);

}  // namespace calsweep::input
