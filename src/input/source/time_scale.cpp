#include "input/source/time_scale.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "core/cell_text.hpp"
#include "core/forecast_key.hpp"
#include "input/source/time_text.hpp"

namespace calsweep::input {
namespace {

constexpr Time kYear0 = -719'528 * kTimeInDay;
constexpr Time kYear10000 = 2'932'897 * kTimeInDay;

constexpr std::int64_t kNanosecondsInSecond = 1'000'000'000;

struct Unit {
  std::string_view symbol;                ///< Its case matters: "Ms" is no millisecond.
  std::array<std::string_view, 3> names;  ///< In any case, and also in the plural.
  std::int64_t nanoseconds;
};
constexpr std::array<Unit, 8> kUnits = {{
    {"ns", {"nanosecond", "nanosec", "nsec"}, 1},
    {"us", {"microsecond", "microsec", "usec"}, 1'000},
    {"ms", {"millisecond", "millisec", "msec"}, 1'000'000},
    {"s", {"second", "sec"}, kNanosecondsInSecond},
    {"min", {"minute", "min"}, 60 * kNanosecondsInSecond},
    {"h", {"hour", "hr"}, 3'600 * kNanosecondsInSecond},
    {"d", {"day"}, 86'400 * kNanosecondsInSecond},
    {"week", {"week"}, 604'800 * kNanosecondsInSecond},
}};

struct UnitAndEpoch {
  std::string_view unit;
  std::string_view epoch;
};

/// UDUNITS, which CF follows, has five words for "since".
std::optional<UnitAndEpoch> split_at_since(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const std::string_view since : {" since ", " after ", " from ", " ref ", "@"}) {
      if (!same_word(text.substr(at, since.size()), since)) continue;
      return UnitAndEpoch{text.substr(0, at), text.substr(at + since.size())};
    }
  }
  return std::nullopt;
}

std::optional<Time> within_calendar(Int128 time) {
  if (time < kYear0 || time >= kYear10000) return std::nullopt;
  return static_cast<Time>(time);
}

}  // namespace

std::optional<Time> TimeScale::time_of(std::int64_t count) const {
  if (nanoseconds == 1) return within_calendar(unchecked_time_of(count));
  return within_calendar(Int128{count} * (nanoseconds / 1000) + epoch);
}

std::optional<Time> TimeScale::time_of(double count) const {
  // A count of days has too few bits for microseconds, and would fall just short of a whole hour.
  const std::int64_t step = nanoseconds > kNanosecondsInSecond ? 1000 : 1;
  const double steps = std::rint(count * (static_cast<double>(nanoseconds) / (1e3 * step)));
  if (!(std::abs(steps) < 1e18)) return std::nullopt;
  return within_calendar(Int128{static_cast<std::int64_t>(steps)} * step + epoch);
}

double TimeScale::seconds_in(double count) const {
  // Each ratio is a whole number, so that whole seconds come out exactly.
  const auto unit = static_cast<double>(nanoseconds);
  return unit < 1e9 ? count / (1e9 / unit) : count * (unit / 1e9);
}

std::optional<TimeScale> parse_time_unit(std::string_view text) {
  text = text == "D" ? "d" : trimmed(text);
  const auto is_spelt = [text](std::string_view name) {
    return !name.empty() && (same_word(text, name) || same_word(text, std::string(name) + 's'));
  };
  for (const auto& [symbol, names, nanoseconds] : kUnits) {
    if (text == symbol || std::ranges::any_of(names, is_spelt)) return TimeScale{nanoseconds};
  }
  return std::nullopt;
}

bool names_an_epoch(std::string_view text) {
  const auto parts = split_at_since(text);
  return parts && parts->epoch.find_first_of("0123456789") != std::string_view::npos;
}

std::optional<TimeScale> parse_time_scale(std::string_view text) {
  if (text == "excel") return TimeScale{kTimeInDay * 1000, -25'569 * kTimeInDay};
  if (text == "matlab") return TimeScale{kTimeInDay * 1000, -719'529 * kTimeInDay};
  const auto parts = split_at_since(text);
  if (!parts) return parse_time_unit(text);
  const auto unit = parse_time_unit(parts->unit);
  const auto epoch = parse_time(parts->epoch, DateOrder::ymd);
  // UDUNITS reads "01-01-01" as the year 1, and most other programs as 2001.
  const bool has_short_year = trimmed(parts->epoch).find_first_of("-/.") == 2;
  if (!unit || !epoch || has_short_year) return std::nullopt;
  return TimeScale{unit->nanoseconds, *epoch};
}

std::string time_label(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(std::chrono::microseconds(time));
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  std::string text = fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), int{date.year()},
                                 unsigned{date.month()}, unsigned{date.day()});
  const Time clock = time - day.count() * kTimeInDay;
  if (clock == 0) return text;
  const Time seconds = clock / 1'000'000;
  text += fmt::format(FMT_COMPILE("T{:02}:{:02}:{:02}"), seconds / 3600, seconds / 60 % 60,
                      seconds % 60);
  if (clock % 1'000'000 != 0) text += fmt::format(FMT_COMPILE(".{:06}"), clock % 1'000'000);
  return text + 'Z';
}

}  // namespace calsweep::input
