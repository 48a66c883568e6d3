#include "input/source/time_scale.hpp"

#include <fmt/format.h>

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

struct Unit {
  std::string_view symbol;
  std::string_view name;
  std::int64_t nanoseconds;
};
constexpr std::array<Unit, 7> kUnits = {{{"ns", "nanoseconds", 1},
                                         {"us", "microseconds", 1'000},
                                         {"ms", "milliseconds", 1'000'000},
                                         {"s", "seconds", 1'000'000'000},
                                         {"min", "minutes", 60'000'000'000},
                                         {"h", "hours", 3'600'000'000'000},
                                         {"d", "days", kTimeInDay * 1000}}};

std::optional<Time> within_calendar(Int128 time) {
  if (time < kYear0 || time >= kYear10000) return std::nullopt;
  return static_cast<Time>(time);
}

}  // namespace

std::optional<Time> TimeScale::time_of(std::int64_t count) const {
  if (nanoseconds == 1) return within_calendar(count / 1000 - (count % 1000 < 0 ? 1 : 0) + epoch);
  return within_calendar(Int128{count} * (nanoseconds / 1000) + epoch);
}

std::optional<Time> TimeScale::time_of(double count) const {
  // A count of days has too few bits for microseconds, and would fall just short of a whole hour.
  const std::int64_t step = nanoseconds > 1'000'000'000 ? 1000 : 1;
  const double steps = std::rint(count * (static_cast<double>(nanoseconds) / (1e3 * step)));
  if (!(std::abs(steps) < 1e18)) return std::nullopt;
  return within_calendar(Int128{static_cast<std::int64_t>(steps)} * step + epoch);
}

std::optional<TimeScale> parse_time_scale(std::string_view text) {
  if (text == "excel") return TimeScale{kTimeInDay * 1000, -25'569 * kTimeInDay};
  if (text == "matlab") return TimeScale{kTimeInDay * 1000, -719'529 * kTimeInDay};
  constexpr std::string_view kSince = " since ";
  const std::size_t since = text.find(kSince);
  const std::string_view word = trimmed(text.substr(0, since));
  const auto epoch = since == std::string_view::npos
                         ? Time{0}
                         : parse_time(text.substr(since + kSince.size()), DateOrder::ymd);
  for (const auto& [symbol, name, nanoseconds] : kUnits) {
    const bool named = same_word(word, name) || same_word(word, name.substr(0, name.size() - 1));
    if (epoch && (named || word == symbol)) return TimeScale{nanoseconds, *epoch};
  }
  return std::nullopt;
}

std::string time_label(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(std::chrono::microseconds(time));
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                 unsigned{date.day()});
  const Time clock = time - day.count() * kTimeInDay;
  if (clock == 0) return text;
  const Time seconds = clock / 1'000'000;
  text += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (clock % 1'000'000 != 0) text += fmt::format(".{:06}", clock % 1'000'000);
  return text + 'Z';
}

}  // namespace calsweep::input
