#include "input/decode/cells.hpp"

#include <fmt/format.h>

namespace calsweep::input {
namespace {

std::optional<Decimal> as_seconds(std::optional<Time> time) {
  if (!time) return std::nullopt;
  return Decimal{*time} * 1000;
}

}  // namespace

double probability_in(std::string_view text, const ColumnInfo& column, bool percent) {
  text = trimmed(text);
  if (const auto number = parse_number(text, column.mark)) {
    return number->percent && !percent ? number->value / 100 : number->value;
  }
  return is_missing_text(text) ? kNoNumber : std::numeric_limits<double>::infinity();
}

TimeReader::TimeReader(const ColumnInfo& column, const InputSettings& settings)
    : column_(column),
      scale_(column.time_scale ? column.time_scale : settings.time_scale),
      packed_dates_(settings.packed_dates && !scale_) {}

std::optional<Time> TimeReader::operator()(std::int64_t value) {
  doubtful_ = false;
  if (is_gap(value)) return kNoTime;
  if (packed_dates_) return parse_time(fmt::format("{}T", value));
  doubtful_ = !scale_ && value >= 0 && value < 100'000'000;
  return scale_.value_or(TimeScale{}).time_of(value);
}

std::optional<Time> TimeReader::operator()(double value) {
  doubtful_ = false;
  if (is_gap(value)) return kNoTime;
  if (packed_dates_) return parse_time(number_label(value) + 'T');
  if (!scale_ && column_.may_be_datenum && value > 5e5 && value < 1e6) {
    static const TimeScale kDatenum = *parse_time_scale("matlab");
    return kDatenum.time_of(value);
  }
  doubtful_ = !scale_ && value >= 0 && value < 1e8;
  return scale_.value_or(TimeScale{}).time_of(value);
}

std::optional<Time> TimeReader::operator()(std::string_view text) {
  if (text == last_text_) return last_time_;  // Archives are often in order of time.
  last_text_ = text;
  doubtful_ = false;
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
  return to_decimal(value, column.precision);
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
