#include "input/decode/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace calsweep::input {
namespace {

constexpr Time kEarly = Time{100'000'000} * 1'000'000;  ///< In 1973.

std::optional<Decimal> as_seconds(std::optional<Time> time) {
  if (!time) return std::nullopt;
  return Decimal{*time} * 1000;
}

/// Whether a number in that range could have a year from 1900 to 2099, and then 4 to 10 digits.
bool may_start_as_year(std::int64_t least, std::int64_t greatest) {
  constexpr std::array<std::int64_t, 4> kYearUnits = {10'000, 1'000'000, 100'000'000,
                                                      10'000'000'000};
  return std::ranges::any_of(kYearUnits, [=](std::int64_t unit) {
    return greatest >= 1900 * unit && least < 2100 * unit;
  });
}

}  // namespace

double probability_in(std::string_view text, const ColumnInfo& column, const Scale& scale) {
  text = trimmed(text);
  if (const auto number = parse_number(text, column.mark)) {
    if (!number->percent || scale.one == 100) return number->value;
    return scale.is_unit() ? number->value / 100 : scale.value_of(number->value / 100);
  }
  return is_missing_text(text) ? kNoNumber : std::numeric_limits<double>::infinity();
}

double gap_fill(const ColumnInfo& column, double greatest) {
  const double fill = column.fill.value_or(kNoNumber);
  return fill < 0 || fill > greatest ? fill : kNoNumber;
}

std::optional<Time> packed_time(std::int64_t digits) {
  std::string text = fmt::to_string(digits);
  if (digits < 0 || text.size() < 8 || text.size() > 14 || text.size() % 2 != 0)
    return std::nullopt;
  return parse_time(text.insert(8, 1, 'T'));
}

TimeReader::TimeReader(const ColumnInfo& column, const InputSettings& settings)
    : column_(column),
      scale_(column.time_scale ? column.time_scale : settings.time_scale),
      packed_dates_(settings.packed_dates && !scale_),
      is_guessed_(!scale_ || (!column.time_scale && scale_->epoch == 0 &&
                              scale_->nanoseconds < TimeScale().nanoseconds)) {}

std::optional<Time> TimeReader::counted(std::optional<Time> time, std::int64_t count) {
  if (!is_guessed_) return time;
  if (!scale_ && may_start_as_year(count, count) && packed_time(count)) {
    form_ = TimeForm::packed_number;
  } else if (time) {
    form_ = *time >= 0 && *time < kEarly ? TimeForm::early_number : TimeForm::plain_number;
  }
  return time;
}

std::optional<Time> TimeReader::operator()(std::int64_t value) {
  form_ = TimeForm::stated;
  if (is_gap(value)) return kNoTime;
  if (packed_dates_) return packed_time(value);
  return counted(scale_.value_or(TimeScale{}).time_of(value), value);
}

bool TimeReader::read_if_sure(std::span<const std::int64_t> counts, std::span<Time> times) {
  std::int64_t least = INT64_MAX, greatest = kNoInteger;
  for (const std::int64_t count : counts) {
    least = std::min(least, is_gap(count) ? INT64_MAX : count);
    greatest = std::max(greatest, count);
  }
  if (packed_dates_ || (!scale_ && may_start_as_year(least, greatest))) return false;
  // Times rise with their counts, so the two ends speak for all between them.
  const std::optional<Time> last = (*this)(greatest), first = (*this)(least);
  if (!first || !last || (is_guessed_ && *first < kEarly)) return false;
  std::ranges::transform(counts, times.begin(),
                         [scale = scale_.value_or(TimeScale{})](std::int64_t count) {
                           return is_gap(count) ? kNoTime : scale.unchecked_time_of(count);
                         });
  return true;
}

std::optional<Time> TimeReader::operator()(double value) {
  form_ = TimeForm::stated;
  if (is_gap(value)) return kNoTime;
  const bool is_whole = std::abs(value) < 1e18 && value == std::trunc(value);
  const std::int64_t whole = is_whole ? static_cast<std::int64_t>(value) : 0;
  if (packed_dates_) return packed_time(whole);
  if (!scale_ && column_.may_be_datenum && value > 5e5 && value < 1e6) {
    static const TimeScale kDatenum = *parse_time_scale("matlab");
    return kDatenum.time_of(value);
  }
  return counted(scale_.value_or(TimeScale{}).time_of(value), whole);
}

std::optional<Time> TimeReader::operator()(std::string_view text) {
  if (text == last_text_) return last_time_;  // Archives are often in order of time.
  last_text_ = text;
  form_ = TimeForm::stated;
  text = trimmed(text);
  if (is_missing_text(text)) return last_time_ = kNoTime;
  if (const auto time = parse_time(text, column_.date_order)) return last_time_ = time;
  if (const auto integer = parse_plain_integer(text)) return last_time_ = (*this)(*integer);
  const auto number = parse_number(text, column_.mark);
  return last_time_ = number && !number->percent ? (*this)(number->value) : std::nullopt;
}

std::optional<Decimal> decimal_in(double value, const ColumnInfo& column) {
  if (is_gap(value)) return kNoDecimal;
  if (column.kind == ColumnKind::time && column.time_scale)
    return as_seconds(column.time_scale->time_of(value));
  return to_number(value, column.precision);
}

std::optional<Decimal> decimal_in(std::int64_t value, const ColumnInfo& column) {
  if (is_gap(value)) return kNoDecimal;
  if (column.kind == ColumnKind::time && column.time_scale)
    return as_seconds(column.time_scale->time_of(value));
  return Decimal{value} * kTicksInOne;
}

std::optional<Decimal> decimal_in(std::string_view text, const ColumnInfo& column) {
  if (const auto decimal = parse_decimal(text, column.mark)) return decimal;
  text = trimmed(text);
  if (is_missing_text(text)) return kNoDecimal;
  if (const auto truth = parse_truth(text)) return to_decimal(*truth);
  return as_seconds(parse_time(text, column.date_order));
}

}  // namespace calsweep::input
