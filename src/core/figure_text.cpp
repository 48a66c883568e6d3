#include "core/figure_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace calsweep::inline core {
namespace {

bool rounds_to_zero(double value, int places) {
  return std::abs(value) * std::pow(10, places) <= 0.5;
}

std::string fixed_text(double value, int places) {
  return fmt::format("{:.{}f}", rounds_to_zero(value, places) ? 0 : value, places);
}

/// Enough for two digits of the width.
int interval_decimals(double low, double high, int places) {
  return figure_decimals(std::min(high - low, 0.5), places);
}

/// Which side of 0 or 1 an end is on matters, so it never rounds to them.
std::string end_text(double end, int places) {
  const bool is_near = rounds_to_zero(end, places) || rounds_to_zero(end - 1, places);
  return fixed_text(end, is_near ? figure_decimals(end > 0.5 ? end - 1 : end, places) : places);
}

}  // namespace

std::string count_text(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

int figure_decimals(double value, int places) {
  const double size = std::abs(value);
  const double from_end = size > 0.99 && size < 1 ? 1 - size : size;
  double shown = from_end;
  for (int place = 0; place < places; ++place) shown *= 10;
  for (; from_end >= kNegligible && shown < 9.95; shown *= 10) ++places;
  return places;
}

std::string figure_text(double value, int places) {
  if (std::isnan(value)) return "-";
  return fixed_text(value, figure_decimals(value, places));
}

std::string signed_text(double value, int places) {
  return fmt::format("{}{}", value >= kNegligible ? "+" : "", figure_text(value, places));
}

std::string interval_text(double low, double high, int places) {
  if (std::isnan(low) || std::isnan(high)) return "-";
  places = interval_decimals(low, high, places);
  return fmt::format("[{}, {}]", end_text(low, places), end_text(high, places));
}

std::string estimate_text(double estimate, double low, double high, int places) {
  if (std::isnan(low) || std::isnan(high)) return figure_text(estimate, places);
  return fmt::format("{} {}", fixed_text(estimate, interval_decimals(low, high, places)),
                     interval_text(low, high, places));
}

std::string days_text(double days) {
  return days < 1 ? figure_text(days, 1) + " days" : count_of(std::llround(days), "day");
}

std::string p_value_text(double p_value) {
  if (p_value < kNegligible) return fmt::format("< {}", kNegligible);
  return std::isnan(p_value) ? "-" : fmt::format("{:.2g}", p_value);
}

std::string p_value_statement(double p_value) {
  return (p_value < kNegligible ? "P " : "P = ") + p_value_text(p_value);
}

}  // namespace calsweep::inline core
