#include "input/source/time_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "core/cell_text.hpp"

namespace calsweep::input {
namespace {

constexpr Time kSecond = 1'000'000;
constexpr Time kMinute = 60 * kSecond;
constexpr Time kMicrosecondsInDay = 1440 * kMinute;
constexpr std::array kOrders = {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd};

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// A run of digits, or a month's name, which has no digits.
struct TimeField {
  int value = 0;
  int digits = 0;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] char next() const { return done() ? '\0' : rest_[0]; }
  [[nodiscard]] bool at_digit() const { return next() >= '0' && next() <= '9'; }

  bool take(char letter) {
    if (done() || rest_[0] != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool take_word(std::string_view word) {
    if (!same_word(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void skip_spaces() {
    while (take(' ') || take(',') || (next() == '\xE2' && take_word("\xE2\x80\xAF"))) continue;
  }
  TimeField take_digits(int most) {
    TimeField field;
    for (; field.digits < most && at_digit(); ++field.digits, rest_.remove_prefix(1)) {
      field.value = field.value * 10 + (rest_[0] - '0');
    }
    return field;
  }
  /// The number, from 1, of the name that the next word is or abbreviates; else 0.
  int take_name(std::span<const std::string_view> names) {
    if (at_digit()) return 0;
    const auto is_letter = [](char letter) { return (letter | 32) >= 'a' && (letter | 32) <= 'z'; };
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    for (std::size_t at = 0; at < names.size() && word.size() >= 3; ++at) {
      if (!same_word(word, names[at].substr(0, word.size()))) continue;
      rest_.remove_prefix(word.size());
      take('.');
      return static_cast<int>(at) + 1;
    }
    return 0;
  }

 private:
  std::string_view rest_;
};

struct WrittenDate {
  std::array<TimeField, 3> fields;
  DateOrder order = DateOrder::unknown;  ///< Known if the spelling settles it.
};

WrittenDate scan_date(Scanner& text, bool order_known) {
  if (text.take_name(kWeekdays) != 0) text.skip_spaces();
  WrittenDate date;
  auto& fields = date.fields;
  bool dotted = false;
  for (std::size_t at = 0; at < 3; ++at) {
    if (at == 2 && fields[0].digits == 4 && text.done() && !dotted) {  // A month: 2025-04.
      fields[2] = {1, 1};
      break;
    }
    if (at > 0) {
      dotted = text.take('.');
      if (!dotted && !text.take('-')) text.take('/');
      text.skip_spaces();
    }
    fields[at] = text.at_digit() ? text.take_digits(8) : TimeField{text.take_name(kMonths), 0};
    if (at == 0 && fields[0].digits == 8 && text.next() == 'T') {
      const int packed = fields[0].value;
      fields = {TimeField{packed / 10000, 4}, TimeField{packed / 100 % 100, 2},
                TimeField{packed % 100, 2}};
      break;
    }
    for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
      if (at < 2 && text.next() == ordinal[0]) text.take_word(ordinal);
    }
  }
  if (fields[0].digits == 4) {
    date.order = DateOrder::ymd;
  } else if (fields[0].digits == 0) {
    date.order = DateOrder::mdy;
  } else if (fields[1].digits == 0 || (dotted && fields[2].digits == 4 && !order_known)) {
    date.order = DateOrder::dmy;
  }
  return date;
}

std::optional<Time> midnight_of(const WrittenDate& written, DateOrder order) {
  const auto& [first, second, third] = written.fields;
  const TimeField year = order == DateOrder::ymd ? first : third;
  const TimeField month = order == DateOrder::mdy ? first : second;
  const TimeField day = order == DateOrder::dmy ? first : order == DateOrder::mdy ? second : third;
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2) return std::nullopt;
  if (day.digits < 1 || day.digits > 2) return std::nullopt;
  const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;  // As POSIX has it.
  const auto date = std::chrono::year(century + year.value) / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kMicrosecondsInDay;
}

std::optional<Time> scan_clock(Scanner& text) {
  const TimeField hour = text.take_digits(2);
  const bool colons = text.take(':');
  const TimeField minute = text.take_digits(2);
  const bool has_seconds = colons ? text.take(':') : text.at_digit();
  const TimeField second = text.take_digits(has_seconds ? 2 : 0);
  if ((colons && minute.digits == 0) || (has_seconds && second.digits == 0)) return std::nullopt;
  Time fraction = 0;
  if (has_seconds && (text.take('.') || text.take(','))) {
    for (Time unit = kSecond / 10; text.at_digit(); unit /= 10) {
      fraction += unit * text.take_digits(1).value;
    }
  }
  text.skip_spaces();
  int hours = hour.value;
  const bool afternoon = text.take_word("pm") || text.take_word("p.m.");
  if (afternoon || text.take_word("am") || text.take_word("a.m.")) {
    if (hours < 1 || hours > 12) return std::nullopt;
    hours = hours % 12 + (afternoon ? 12 : 0);
  }
  // A leap second stays in its own minute.
  const Time clock = (hours * 60 + minute.value) * kMinute + std::min(second.value, 59) * kSecond;
  if (minute.value > 59 || second.value > 60 || clock + fraction > kMicrosecondsInDay) {
    return std::nullopt;
  }
  return clock + fraction;
}

/// How far the zone is ahead of UTC.
std::optional<Time> scan_zone(Scanner& text) {
  text.skip_spaces();
  if (!text.take_word("z") && !text.take_word("utc")) text.take_word("gmt");
  const bool behind = text.take('-');
  if (!behind && !text.take('+')) return 0;
  const TimeField hours = text.take_digits(2);
  text.take(':');
  const TimeField minutes = text.take_digits(2);
  if (hours.digits == 0 || hours.value > 14 || minutes.digits == 1 || minutes.value > 59) return {};
  return (behind ? -kMinute : kMinute) * (hours.value * 60 + minutes.value);
}

/// All that follows the date, as a distance from its midnight in UTC.
std::optional<Time> scan_time_of_day(Scanner& text) {
  if (text.done()) return 0;
  if (text.at_digit()) return std::nullopt;
  if (!text.take('T') && !text.take('t') && !text.take('_')) text.skip_spaces();
  text.take_word("at ");
  const auto clock = text.at_digit() ? scan_clock(text) : Time{0};
  const auto zone = scan_zone(text);
  if (!clock || !zone || !text.done()) return std::nullopt;
  return *clock - *zone;
}

/// 2025-04-21 and 2025-04-21T09:30:00Z, which most files hold, with no branch on each letter.
std::optional<Time> parse_plain_iso(std::string_view text) {
  if (text.size() == 20 && text.back() == 'Z') text.remove_suffix(1);
  if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-') return {};
  bool sound = true;
  const auto two_digits = [&](std::size_t at) {
    const unsigned tens = text[at] - '0';
    const unsigned ones = text[at + 1] - '0';
    sound &= std::max(tens, ones) < 10;
    return static_cast<int>((tens & 15) * 10 + (ones & 15));
  };
  const auto date =
      std::chrono::year(two_digits(0) * 100 + two_digits(2)) / two_digits(5) / two_digits(8);
  Time clock = 0;
  if (text.size() == 19) {
    const int hour = two_digits(11);
    const int minute = two_digits(14);
    const int second = two_digits(17);
    sound &= (text[10] == 'T' || text[10] == ' ') && text[13] == ':' && text[16] == ':' &&
             hour < 24 && minute < 60 && second < 60;
    clock = (hour * 60 + minute) * kMinute + second * kSecond;
  }
  if (!sound || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kMicrosecondsInDay + clock;
}

}  // namespace

std::optional<Time> parse_time(std::string_view text, DateOrder order) {
  if (const auto time = parse_plain_iso(text)) return time;
  Scanner scanner(trimmed(text));
  const auto date = scan_date(scanner, order != DateOrder::unknown);
  const auto time_of_day = scan_time_of_day(scanner);
  if (!time_of_day) return std::nullopt;
  if (date.order != DateOrder::unknown) order = date.order;
  std::optional<Time> found;
  for (const DateOrder candidate : kOrders) {
    if (order != DateOrder::unknown && order != candidate) continue;
    const auto midnight = midnight_of(date, candidate);
    if (midnight && found && *midnight != *found) return std::nullopt;
    if (midnight) found = midnight;
  }
  if (!found) return std::nullopt;
  return *found + *time_of_day;
}

DateOrder proven_order(std::string_view text) {
  const auto fits = [&](DateOrder order) { return parse_time(text, order).has_value(); };
  if (std::ranges::count_if(kOrders, fits) != 1) return DateOrder::unknown;
  return *std::ranges::find_if(kOrders, fits);
}

}  // namespace calsweep::input
