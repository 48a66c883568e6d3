#include "apps/import/survey.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "input/decode/cells.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kLongestFixedText = 256;
constexpr std::size_t kMostPlaces = 17;

std::optional<double> number_in(std::string_view cell, const CellReading& reading) {
  if (reading.meaning == Meaning::probability) {
    const double value = input::probability_in(cell, reading.column, reading.settings.scale);
    return std::isinf(value) ? std::nullopt : std::optional(value);
  }
  cell = trimmed(cell);
  if (cell.size() == 1 && cell[0] >= '0' && cell[0] <= '9') return cell[0] - '0';
  if (is_missing_text(cell)) return input::kNoNumber;
  if (reading.meaning == Meaning::outcome) return input::outcome_number(cell, reading.column.mark);
  const auto number = parse_number(cell, reading.column.mark);
  return number ? std::optional(number->value) : std::nullopt;
}

void note(input::Fault& fault, std::string_view cell, std::size_t file, std::uint64_t place) {
  fault.merge(input::Fault::of(1, file, place, cell));
}

/// Whether it is "0." and digits, and not near 0, a half or 1. Its first digit then tells a survey
/// all that it needs of a probability.
bool is_plain_fraction(std::string_view cell) {
  if (cell.size() < 4 || cell[0] != '0' || cell[1] != '.') return false;
  const int hundredths = 10 * (cell[2] - '0') + (cell[3] - '0');
  if (hundredths == 0 || hundredths == 49 || hundredths == 50 || hundredths == 99) return false;
  unsigned char greatest = 0;
  for (const char letter : cell.substr(2))
    greatest = std::max(greatest, static_cast<unsigned char>(letter - '0'));
  return greatest <= 9;
}

template <class Value, class Convert>
bool store_each(Cells cells, std::byte* out, const Convert& convert) {
  std::optional<Value> value;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (row == 0 || !input::same_value(cells[row], cells[row - 1])) value = convert(cells[row]);
    if (!value) return false;
    std::memcpy(out, &*value, sizeof(Value));
    out += sizeof(Value);
  }
  return true;
}

}  // namespace

bool Survey::fits_label(std::string_view cell, DecimalMark mark) {
  if (const auto integer = parse_plain_integer(cell); integer && !input::is_gap(*integer)) {
    places &= cell.size() <= 15 ? 1 : 0;
    return integers || places != 0;
  }
  integers = false;
  // A decimal of few digits is its own shortest form, but for the zeros at its end.
  if (auto plain = parse_plain_decimal(cell);
      plain && plain->places > 0 && mark < DecimalMark::comma && cell[0] != '.' &&
      (cell[0] != '0' || cell[1] == '.') && !cell.starts_with("0.0000")) {
    whole = false;
    places &= cell.back() == '0' ? 1U << plain->places : (2U << plain->places) - 1;
    return places != 0;
  }
  if (is_missing_text(cell) && !same_word(cell, "none")) return gap_words = true;
  const auto number = parse_number(cell, mark);
  if (!number) return false;
  whole = false;
  std::string text(cell);
  if (mark == DecimalMark::comma) std::ranges::replace(text, ',', '.');
  const std::string shortest = input::number_label(number->value);
  if (text.find('e') != std::string::npos) return text == shortest;
  const auto places_of = [](const std::string& digits) {
    const std::size_t point = digits.find('.');
    return point == std::string::npos ? 0 : digits.size() - point - 1;
  };
  const std::size_t written = places_of(text);
  if (text == shortest) {
    places &= (2U << std::min(written, kMostPlaces)) - 1;
  } else {
    const bool padded =
        written <= kMostPlaces && text == input::number_label(number->value, written);
    places &= padded ? 1U << written : 0;
  }
  return places != 0;
}

void Survey::add(Cells cells, const CellReading& reading, const input::ColumnBatch& batch,
                 std::size_t file) {
  const input::ColumnInfo& column = reading.column;
  decimal_comma = column.mark == DecimalMark::comma;
  decimal_point = column.mark == DecimalMark::point;
  input::TimeReader read_time(column, reading.settings);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::string_view cell = cells[row];
    longest = std::max(longest, cell.size());
    bytes += cell.size();
    gaps = gaps || cell.empty();
    if (cell.empty()) continue;
    if (reading.meaning == Meaning::probability) {
      if (column.mark < DecimalMark::comma && is_plain_fraction(cell)) {
        clues.add(cell[2] < '5' ? 0.25 : 0.75);
        continue;
      }
    } else if (row > 0 && input::same_value(cell, cells[row - 1])) {
      continue;  // Only the first of a column's faults is shown.
    }
    bool fits = unconverted.count == 0;
    if (reading.meaning == Meaning::time) {
      const std::optional<Time> time = read_time(cell);
      dates = dates || (time != kNoTime && (!reading.settings.plan.time_unit.empty() ||
                                            !parse_number(trimmed(cell), column.mark)));
      if (!time && (input::parse_time(cell, input::DateOrder::dmy) ||
                    input::parse_time(cell, input::DateOrder::mdy))) {
        note(ambiguous, cell, file, batch.place(row));
      }
      if (!time) note(untimely, cell, file, batch.place(row));
    }
    if (fits && (reading.meaning == Meaning::other || reading.meaning == Meaning::time)) {
      fits = fits_label(cell, column.mark);
    } else if (fits) {
      const std::optional<double> number = number_in(cell, reading);
      fits = number.has_value();
      if (number && reading.meaning == Meaning::probability) clues.add(*number);
    }
    if (!fits && unconverted.count == 0) note(unconverted, cell, file, batch.place(row));
    if (!fits && cell.find('\0') != std::string_view::npos) note(nul, "", file, batch.place(row));
  }
}

void Survey::merge(const Survey& other) {
  integers = integers && other.integers;
  whole = whole && other.whole;
  gaps = gaps || other.gaps;
  gap_words = gap_words || other.gap_words;
  dates = dates || other.dates;
  decimal_comma = decimal_comma || other.decimal_comma;
  decimal_point = decimal_point || other.decimal_point;
  places &= other.places;
  longest = std::max(longest, other.longest);
  bytes += other.bytes;
  unconverted.merge(other.unconverted);
  untimely.merge(other.untimely);
  ambiguous.merge(other.ambiguous);
  nul.merge(other.nul);
}

StoredAs Survey::choose(Meaning meaning) const {
  if (meaning == Meaning::time && dates && untimely.count == 0) return StoredAs::time;
  if (unconverted.count == 0) {
    if (meaning == Meaning::probability || meaning == Meaning::outcome) return StoredAs::number;
    if (integers) return StoredAs::integer;
    // Among whole numbers, which are likely labels, NA stays the label that it was.
    if (places != 0 && !(whole && gap_words)) return StoredAs::number;
  }
  return longest > kLongestFixedText ? StoredAs::long_text : StoredAs::text;
}

int Survey::label_places() const { return std::countr_zero(places); }

bool encode_cells(Cells cells, const CellReading& reading, StoredAs type, std::size_t width,
                  std::byte* out) {
  if (type == StoredAs::integer) {
    return store_each<std::int64_t>(cells, out, [](std::string_view cell) {
      return cell.empty() ? input::kNoInteger : parse_plain_integer(cell);
    });
  }
  if (type == StoredAs::number) {
    return store_each<double>(cells, out, [&](auto cell) { return number_in(cell, reading); });
  }
  if (type == StoredAs::time) {
    input::TimeReader read_time(reading.column, reading.settings);
    return store_each<Time>(cells, out, [&](std::string_view cell) { return read_time(cell); });
  }
  for (const std::string_view cell : cells) {
    if (cell.size() > width) return false;
    std::ranges::copy(cell, reinterpret_cast<char*>(out));
    out += width;
  }
  return true;
}

}  // namespace calsweep::apps
