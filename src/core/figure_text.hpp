// Numbers as people read them, in the terminal and in findings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace calsweep::inline core {

/// Below this, a difference of sums is rounding error, and a P-value's size means nothing.
inline constexpr double kNegligible = 1e-12;

/// 1,234,567
std::string count_text(std::uint64_t count);
/// "1 bin", or "2 bins".
std::string count_of(std::uint64_t count, std::string_view noun);
/// `places`, or as many more as show two digits of its distance from 0 and, just below 1, from 1.
int figure_decimals(double value, int places = 3);
/// With those decimals. "-" if it does not exist.
std::string figure_text(double value, int places = 3);
/// The same, with a plus sign if it is positive.
std::string signed_text(double value, int places = 3);
/// "[low, high]" with two digits of its width at least, or "-".
std::string interval_text(double low, double high, int places = 3);
/// The estimate, and its interval if it has one, to the same decimals.
std::string estimate_text(double estimate, double low, double high, int places = 3);
/// "1 day", "15 days" or "0.042 days".
std::string days_text(double days);
std::string p_value_text(double p_value);
/// "P = 0.03", or "P < 1e-12".
std::string p_value_statement(double p_value);

}  // namespace calsweep::inline core
