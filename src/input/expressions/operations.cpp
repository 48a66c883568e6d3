#include "input/expressions/operations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/portable_math.hpp"

namespace calsweep::input {
namespace {

using enum Operation;

constexpr Decimal kLargest = Decimal{10'000'000'000'000'000'000U} * kTicksInOne;

constexpr Decimal as_value(Truth truth) { return static_cast<Decimal>(truth); }
constexpr Decimal as_value(bool holds) { return as_value(holds ? Truth::yes : Truth::no); }
constexpr Decimal size_of(Decimal value) { return value < 0 ? -value : value; }

constexpr Decimal chosen(Decimal truth, Decimal if_yes, Decimal if_no) {
  return truth == as_value(true) ? if_yes : truth == as_value(false) ? if_no : kNoDecimal;
}

/// Half to even.
template <class Unsigned>
Unsigned rounded_quotient(Unsigned dividend, Unsigned divisor) {
  const Unsigned quotient = dividend / divisor;
  const Unsigned remainder = dividend - quotient * divisor;
  return quotient + (remainder + (quotient & 1) > divisor - remainder ? 1 : 0);
}

/// first * second / divisor, rounded. Missing if it is undefined or larger than a column may be.
Decimal scaled(Decimal first, Decimal second, Decimal divisor) {
  Decimal product = 0;
  if (divisor == 0 || __builtin_mul_overflow(first, second, &product)) return kNoDecimal;
  const UInt128 dividend = product < 0 ? -static_cast<UInt128>(product) : product;
  const auto by = static_cast<UInt128>(size_of(divisor));
  const UInt128 size = (dividend | by) >> 64 == 0 ? rounded_quotient<std::uint64_t>(dividend, by)
                                                  : rounded_quotient(dividend, by);
  if (size > kLargest) return kNoDecimal;
  return (product < 0) == (divisor < 0) ? static_cast<Decimal>(size) : -static_cast<Decimal>(size);
}

/// Never 0: rounding must not make a forecast certain.
Decimal exponential_of(Decimal value) {
  const double power = std::clamp(static_cast<double>(value) / kTicksInOne, -50.0, 50.0);
  const auto result = to_decimal(portable_exp(power));
  return result ? std::max<Decimal>(*result, 1) : kNoDecimal;
}

/// Never 0 or 1, for the same reason.
Decimal expit_of(Decimal value) {
  const double power = std::clamp(static_cast<double>(value) / kTicksInOne, -50.0, 50.0);
  const double ticks = std::rint(kTicksInOne / (1 + portable_exp(-power)));
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(ticks), 1, kTicksInOne - 1);
}

}  // namespace

void apply_unary(const Step& step, Decimals values) {
  const auto each = [&](Decimal if_missing, auto function) {
    for (Decimal& value : values) value = value == kNoDecimal ? if_missing : function(value);
  };
  switch (step.operation) {
    case negate:
      return each(kNoDecimal, std::negate());
    case absolute:
      return each(kNoDecimal, [](Decimal value) { return size_of(value); });
    case exponential:
      return each(kNoDecimal, exponential_of);
    case expit:
      return each(kNoDecimal, expit_of);
    case cut:
      return each(kNoDecimal, [&](Decimal value) {
        const auto edges = std::span(step.constants).first(step.constants.size() / 2);
        const auto range = std::lower_bound(edges.begin(), edges.end(), value) - edges.begin();
        return step.constants[edges.size() + range];
      });
    case as_number:
      return each(kNoDecimal, [](Decimal truth) { return chosen(truth, kTicksInOne, 0); });
    case among:
      return each(as_value(Truth::unknown), [&](Decimal value) {
        return as_value(std::binary_search(step.constants.begin(), step.constants.end(), value));
      });
    case is_missing:
      return each(as_value(true), [](Decimal) { return as_value(false); });
    default:
      return each(kNoDecimal, [](Decimal truth) { return as_value(true) - truth; });
  }
}

void apply_binary(Operation operation, Decimals left, Decimals right) {
  const auto each = [&](auto function, Decimal if_missing = kNoDecimal) {
    for (std::size_t row = 0; row < left.size(); ++row) {
      const bool missing = left[row] == kNoDecimal || right[row] == kNoDecimal;
      left[row] = missing ? if_missing : function(left[row], right[row]);
    }
  };
  const auto compare = [&](auto holds) {
    each([&](Decimal a, Decimal b) { return as_value(holds(a, b)); }, as_value(Truth::unknown));
  };
  switch (operation) {
    case add:
      return each(std::plus());
    case subtract:
      return each(std::minus());
    case multiply:
      return each([](Decimal a, Decimal b) { return scaled(a, b, kTicksInOne); });
    case divide:
      return each([](Decimal a, Decimal b) { return scaled(a, kTicksInOne, b); });
    case minimum:
    case logical_and:
      return each([](Decimal a, Decimal b) { return std::min(a, b); });
    case maximum:
    case logical_or:
      return each([](Decimal a, Decimal b) { return std::max(a, b); });
    case less:
      return compare(std::less());
    case less_or_equal:
      return compare(std::less_equal());
    case greater:
      return compare(std::greater());
    case greater_or_equal:
      return compare(std::greater_equal());
    case equal:
      return compare(std::equal_to());
    default:
      return compare(std::not_equal_to());
  }
}

void apply_choice(Decimals truths, Decimals if_yes, Decimals if_no) {
  for (std::size_t row = 0; row < truths.size(); ++row) {
    truths[row] = chosen(truths[row], if_yes[row], if_no[row]);
  }
}

}  // namespace calsweep::input
