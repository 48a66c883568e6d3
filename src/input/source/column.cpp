#include "input/source/column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"

namespace calsweep::input {

std::string number_label(double value, int least_places) {
  const bool whole = value == std::trunc(value) && std::abs(value) < 1e18;
  std::string text =
      whole ? fmt::to_string(static_cast<std::int64_t>(value)) : fmt::format("{}", value);
  if (least_places == 0 || text.find_first_of("en") != std::string::npos) return text;
  if (whole) text += '.';
  const std::size_t padded = text.find('.') + 1 + least_places;
  if (text.size() < padded) text.resize(padded, '0');
  return text;
}

std::string label_of(double value, const ColumnInfo& column) {
  if (is_gap(value)) return {};
  if (column.kind == ColumnKind::time && column.time_scale) {
    if (const auto time = column.time_scale->time_of(value)) return time_label(*time);
  }
  if (column.precision != Precision::full) {
    const bool half = column.precision == Precision::half;
    const auto digits = short_decimal(value, half ? 3 : 6, column.precision);
    if (digits) value = *digits / (half ? 1e3 : 1e6);
  }
  return number_label(value, column.label_places);
}

std::string label_of(std::int64_t value, const ColumnInfo& column) {
  if (is_gap(value)) return {};
  if (column.kind == ColumnKind::time && column.time_scale) {
    if (const auto time = column.time_scale->time_of(value)) return time_label(*time);
  }
  return fmt::to_string(value);
}

std::string label_at(const Values& values, std::size_t row, const ColumnInfo& column) {
  return std::visit([&](auto run) { return label_of(run[row], column); }, values);
}

std::span<const std::string_view> labels_of(const Values& values, const ColumnInfo& column,
                                            ValueBuffer& buffer) {
  if (const auto* texts = std::get_if<std::span<const std::string_view>>(&values)) return *texts;
  buffer.spelt.resize(std::visit([](auto run) { return run.size(); }, values));
  buffer.texts.resize(buffer.spelt.size());
  std::visit(
      [&](auto run) {
        for (std::size_t row = 0; row < run.size(); ++row) {
          if (row > 0 && run[row] == run[row - 1]) {
            buffer.texts[row] = buffer.texts[row - 1];
          } else {
            buffer.texts[row] = buffer.spelt[row] = label_of(run[row], column);
          }
        }
      },
      values);
  return buffer.texts;
}

void learn_from_sample(ColumnInfo& column, std::span<const std::string_view> sample) {
  bool numbers = true;
  bool times = true;
  bool any = false;
  DateOrder proven = DateOrder::unknown;
  for (const std::string_view cell : sample) {
    const std::string_view text = trimmed(cell);
    if (is_missing_text(text)) continue;
    any = true;
    numbers = numbers && parse_number(text, DecimalMark::point);
    times = times && (parse_time(text, DateOrder::dmy) || parse_time(text, DateOrder::mdy) ||
                      parse_time(text, DateOrder::ymd));
    if (!numbers && !times) break;
    if (times && proven == DateOrder::unknown) proven = proven_order(text);
  }
  if (column.date_order == DateOrder::unknown) column.date_order = proven;
  column.kind = ColumnKind::text;
  if (any && times) column.kind = ColumnKind::time;
  if (any && numbers) column.kind = ColumnKind::number;
}

std::string in_quotes(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return '"' + printable(text) + '"';
  std::size_t cut = most_bytes;
  while (cut > most_bytes - 3 && (text[cut] & 0xC0) == 0x80) --cut;
  return '"' + printable(text.substr(0, cut)) + "...\"";
}

}  // namespace calsweep::input
