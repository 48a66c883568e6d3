#include "apps/apply/copied_lines.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/cell_text.hpp"
#include "core/rule.hpp"
#include "results/files/csv.hpp"

namespace calsweep::apps {

[[gnu::noinline]] std::string copied_field(std::string cell) {
  const std::string_view text = trimmed(cell);
  if (text.size() > 1 && text.find_first_of("=+-@") == 0 &&
      !parse_number(text, DecimalMark::point) && !parse_number(text, DecimalMark::comma)) {
    cell.insert(0, 1, '\'');
  }
  return results::csv_quoted(std::move(cell));
}

[[gnu::flatten]] void CopiedLines::format(const CopiedTable::File& file,
                                          const input::ColumnBatch& batch,
                                          const ForecastMapper& mapper) {
  text_.clear();
  fields_.resize(batch.columns.size());
  const auto add_cell = [&](std::size_t place, std::size_t row, bool repeats_above) {
    const std::size_t start = text_.size();
    std::visit(
        [&](auto run) {
          if (repeats_above && input::same_value(run[row], run[row - 1]))
            return repeat(fields_[place]);
          add(run[row], file.column(place));
          fields_[place] = {start, text_.size() - start};
        },
        batch.columns[place]);
  };
  const auto [probability, probability_place] = mapper.probability();
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (const std::size_t place : file.places) {
      if (place != CopiedTable::kAbsent) add_cell(place, row, row > 0);
      text_.push_back(',');
    }
    if (const std::optional<double> mapped = mapper.mapped(row)) {
      add_mapped(*mapped, *probability);
    } else if (mapper.has_forecast(row)) {
      add_cell(probability_place, row, false);  // It keeps its spelling.
    }
    text_.push_back('\n');
  }
}

inline void CopiedLines::repeat(Field field) {
  // A copy of one size needs no call. What it adds past the field is written over.
  constexpr std::size_t kUsualSize = 48;
  const std::size_t start = text_.size();
  text_.reserve(start + field.size + kUsualSize);
  char* const text = text_.data();
  if (field.size <= kUsualSize) {
    char letters[kUsualSize];
    std::memcpy(letters, text + field.start, kUsualSize);
    std::memcpy(text + start, letters, kUsualSize);
  } else {
    std::memcpy(text + start, text + field.start, field.size);
  }
  text_.resize(start + field.size);
}

inline void CopiedLines::add(std::string_view cell, const input::ColumnInfo& /*column*/) {
  if (results::is_plain_field(cell)) return text_.append(cell);
  text_.append(copied_field(std::string(cell)));
}

inline void CopiedLines::add(double value, const input::ColumnInfo& column) {
  if (column.time_scale || column.precision != Precision::full || column.label_places > 0 ||
      !std::isfinite(value) || value == std::trunc(value)) {
    return add(input::label_of(value, column), column);
  }
  char digits[32];
  text_.append(digits, fmt::format_to(digits, FMT_COMPILE("{}"), value));
}

inline void CopiedLines::add(std::int64_t value, const input::ColumnInfo& column) {
  if (column.time_scale || input::is_gap(value)) return add(input::label_of(value, column), column);
  const fmt::format_int digits(value);
  text_.append(digits.data(), digits.data() + digits.size());
}

/// With the table's decimal mark.
inline void CopiedLines::add_mapped(double value, const input::ColumnInfo& column) {
  // Maps give whole ticks, whose digits need no search.
  const double ticks = std::rint(value * kTicksInOne);
  const bool is_plain_tick = value >= 1e-4 && value < 1 && ticks / kTicksInOne == value;
  std::string text =
      is_plain_tick ? tick_text(static_cast<Tick>(ticks)) : input::number_label(value);
  if (column.mark != DecimalMark::comma) return text_.append(text);
  std::ranges::replace(text, '.', ',');
  add(text, column);
}

}  // namespace calsweep::apps
