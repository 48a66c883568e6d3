#include "core/cell_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <string>

namespace calsweep::inline core {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; }

template <class Number>
std::optional<Number> convert_whole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> convert_unsigned(std::string_view text) {
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.')) return std::nullopt;
  return convert_whole<double>(text);
}

/// Whether the text is like 12,345,678 with this separator.
bool is_grouped(std::string_view text, std::string_view separator) {
  const std::size_t lead = text.find(separator);
  if (lead == 0 || lead > 3 || text[0] == '0') return false;
  if (!std::all_of(text.begin(), text.begin() + lead, is_digit)) return false;
  for (text.remove_prefix(lead); !text.empty(); text.remove_prefix(3)) {
    if (!text.starts_with(separator)) return false;
    text.remove_prefix(separator.size());
    if (text.size() < 3 || !std::all_of(text.begin(), text.begin() + 3, is_digit)) return false;
  }
  return true;
}

/// Reads the digits taking `mark` for the decimal mark, with thousands set off in any other way.
std::optional<double> convert_with_mark(std::string_view text, char mark) {
  const std::string_view whole = text.substr(0, text.find(mark));
  std::string plain(text);
  if (whole.size() < text.size()) plain[whole.size()] = '.';
  const std::array<std::string_view, 5> separators = {mark == '.' ? "," : ".", " ", "'",
                                                      kNoBreakSpace, kNarrowSpace};
  if (std::ranges::any_of(separators, [&](auto between) { return is_grouped(whole, between); })) {
    const auto whole_end = plain.begin() + whole.size();
    plain.erase(std::remove_if(plain.begin(), whole_end, std::not_fn(is_digit)), whole_end);
  } else if (whole.find('.') != std::string_view::npos) {
    return std::nullopt;
  }
  return convert_unsigned(plain);
}

std::optional<double> parse_magnitude(std::string_view text, DecimalMark mark) {
  if (mark < DecimalMark::comma) {
    if (const auto value = convert_unsigned(text)) return value;
  }
  const auto by_comma = convert_with_mark(text, ',');
  if (by_comma && mark == DecimalMark::comma) return by_comma;
  const auto by_point = convert_with_mark(text, '.');
  if (by_point && by_comma && *by_point != *by_comma && mark != DecimalMark::point) return {};
  return by_point ? by_point : by_comma;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) return text;
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool same_word(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

bool is_missing_text(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kGaps = {
      "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-", "."};
  if (text.empty()) return true;
  if (text.size() > 4 || is_digit(text.back())) return false;
  return std::ranges::any_of(kGaps, [&](std::string_view gap) { return same_word(text, gap); });
}

std::string_view plain_label(std::string_view text) {
  if (text.size() == 4 && (text == "True" || text == "TRUE")) return "true";
  if (text.size() == 5 && (text == "False" || text == "FALSE")) return "false";
  if (!text.ends_with('0')) return text;
  const std::size_t point = text.find_last_not_of('0');
  if (point == std::string_view::npos || text[point] != '.' || is_grouped(text, ".")) return text;
  const std::string_view whole = text.substr(0, point);
  return whole == "-0" ? "0" : parse_plain_integer(whole) ? whole : text;
}

bool has_lost_digits(std::string_view text) {
  constexpr std::size_t kExponentBytes = 4;
  if (text.size() <= kExponentBytes || text[text.size() - 3] != '+') return false;
  const auto exponent = parse_plain_integer(text.substr(text.size() - 2));
  const auto digits = std::count_if(text.begin(), text.end() - kExponentBytes, is_digit);
  // R writes the whole identifier 100000 as 1e+05. Spreadsheets shorten those of 12 digits or more.
  return exponent >= 11 && digits <= exponent && parse_number(text, DecimalMark::comma);
}

std::optional<PlainDecimal> parse_plain_decimal(std::string_view text) {
  if (text.empty() || text.size() > kPowersOfTen.size() - 1 || !is_digit(text.back()))
    return std::nullopt;
  PlainDecimal decimal;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_digit(text[at])) {
      decimal.digits = decimal.digits * 10 + (text[at] - '0');
    } else if (text[at] == '.' && decimal.places == 0) {
      decimal.places = text.size() - at - 1;
    } else {
      return std::nullopt;
    }
  }
  return decimal;
}

std::optional<WrittenNumber> parse_number(std::string_view text, DecimalMark mark) {
  if (const auto plain = parse_plain_decimal(text); plain && mark < DecimalMark::comma) {
    // One division of exact operands is correctly rounded.
    return WrittenNumber{static_cast<double>(plain->digits) / kPowersOfTen[plain->places]};
  }
  if (mark < DecimalMark::comma) {
    if (const auto value = convert_unsigned(text)) return WrittenNumber{*value};
  }
  const bool percent = text.ends_with('%');
  if (percent) {
    text.remove_suffix(1);
    if (text.ends_with(kNarrowSpace)) text.remove_suffix(kNarrowSpace.size());
    text = trimmed(text);
  }
  const bool negative = text.starts_with('-') || text.starts_with(kMinusSign);
  if (negative || text.starts_with('+')) {
    text.remove_prefix(text.starts_with(kMinusSign) ? kMinusSign.size() : 1);
  }
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.' || text[0] == ',')) return std::nullopt;
  const auto magnitude = parse_magnitude(text, mark);
  if (!magnitude) return std::nullopt;
  return WrittenNumber{negative ? -*magnitude : *magnitude, percent};
}

DecimalMark proven_mark(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return DecimalMark::unknown;
  const auto by_point = parse_number(text, DecimalMark::point);
  const auto by_comma = parse_number(text, DecimalMark::comma);
  if (!by_point || !by_comma || by_point->value != by_comma->value) return DecimalMark::unknown;
  const bool groups_thousands = text.find(text[last]) != last;
  return (text[last] == ',') != groups_thousands ? DecimalMark::comma : DecimalMark::point;
}

std::optional<std::int64_t> parse_plain_integer(std::string_view text) {
  if ((text.starts_with('0') && text.size() > 1) || text.starts_with("-0")) return std::nullopt;
  return convert_whole<std::int64_t>(text);
}

}  // namespace calsweep::inline core
