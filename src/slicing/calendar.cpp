#include "slicing/calendar.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/decode/labels.hpp"
#include "slicing/numbering.hpp"

namespace calsweep::slicing {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 5> kUnitNames = {"day", "week", "month", "quarter", "year"};

chrono::sys_days day_of(Time time) {
  return chrono::sys_days(chrono::days(time / kTimeInDay - (time % kTimeInDay < 0 ? 1 : 0)));
}

/// The days that some times fall on, numbered from 0. A missing time has a number too.
struct Days {
  std::vector<std::uint32_t> of_row;
  std::vector<std::string> block_names;  ///< By the day's number.
};

Days days_of(std::span<const Time> times, TimeUnit unit) {
  Time earliest = std::numeric_limits<Time>::max();
  Time latest = kNoTime;
  for (const Time time : times) {
    earliest = std::min(earliest, time == kNoTime ? std::numeric_limits<Time>::max() : time);
    latest = std::max(latest, time);
  }
  const Time midnight = day_of(earliest).time_since_epoch().count() * kTimeInDay;
  const auto day_key = [midnight](Time time) -> std::uint64_t {
    return time == kNoTime ? 0 : static_cast<std::uint64_t>(time - midnight) / kTimeInDay + 1;
  };
  Days days{std::vector<std::uint32_t>(times.size()), {}};
  const auto key_of_row = [=](std::size_t row) { return day_key(times[row]); };
  for (const std::size_t row : number_keys(days.of_row, day_key(latest) + 1, key_of_row))
    days.block_names.push_back(times[row] == kNoTime ? "" : block_name(times[row], unit));
  return days;
}

}  // namespace

TimeUnit parse_time_unit(std::string_view text, std::string_view option) {
  for (std::size_t unit = 0; unit < kUnitNames.size(); ++unit) {
    if (same_word(trimmed(text), kUnitNames[unit])) return static_cast<TimeUnit>(unit);
  }
  throw InputError(fmt::format("\"{}\" is no unit of time. {} takes one of: {}.", text, option,
                               fmt::join(kUnitNames, ", ")));
}

std::string block_name(Time time, TimeUnit unit) {
  chrono::sys_days day = day_of(time);
  // A week belongs to the year of its Thursday.
  if (unit == TimeUnit::week) {
    day += chrono::days(4 - static_cast<int>(chrono::weekday(day).iso_encoding()));
  }
  const chrono::year_month_day date(day);
  const auto year = static_cast<int>(date.year());
  const auto month = static_cast<unsigned>(date.month());
  switch (unit) {
    case TimeUnit::day:
      return fmt::format("{:04}-{:02}-{:02}", year, month, static_cast<unsigned>(date.day()));
    case TimeUnit::week:
      return fmt::format("{:04}-W{:02}", year,
                         (day - chrono::sys_days(date.year() / 1 / 1)).count() / 7 + 1);
    case TimeUnit::month:
      return fmt::format("{:04}-{:02}", year, month);
    case TimeUnit::quarter:
      return fmt::format("{:04}-Q{}", year, (month + 2) / 3);
    default:
      return fmt::format("{:04}", year);
  }
}

std::string time_text(Time time) {
  const std::chrono::microseconds exact(time);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(exact);
  return fmt::format("{:%FT%T}{}Z", fmt::gmtime(static_cast<std::time_t>(seconds.count())),
                     exact == seconds ? "" : fmt::format(".{:06}", (exact - seconds).count()));
}

input::LabelColumn time_blocks(std::span<const Time> times, TimeUnit unit) {
  Days days = days_of(times, unit);
  input::LabelColumn blocks{std::move(days.of_row), {}};
  std::map<std::string_view, std::uint32_t> code_of_name;
  std::vector<std::uint32_t> code_of_day;
  for (const std::string& name : days.block_names) {
    const auto [entry, is_new] = code_of_name.try_emplace(name, blocks.texts.size());
    if (is_new) blocks.texts.push_back(name);
    code_of_day.push_back(entry->second);
  }
  for (std::uint32_t& code : blocks.codes) code = code_of_day[code];
  return blocks;
}

void hash_time_blocks(std::span<const Time> times, TimeUnit unit,
                      std::vector<std::uint64_t>& hashes) {
  const Days days = days_of(times, unit);
  std::vector<std::uint64_t> of_day(days.block_names.size());
  std::ranges::transform(days.block_names, of_day.begin(), input::hash_label);
  hashes.resize(times.size());
  std::ranges::transform(days.of_row, hashes.begin(),
                         [&](std::uint32_t day) { return of_day[day]; });
}

}  // namespace calsweep::slicing
