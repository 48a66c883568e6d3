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

constexpr Decimal chosen(Decimal truth, Decimal if_yes, Decimal if_no) {
  return truth == as_value(true) ? if_yes : truth == as_value(false) ? if_no : kNoDecimal;
}

Number or_missing(double value) { return to_number(value).value_or(kNoDecimal); }

bool are_decimals(Number first, Number second) { return is_decimal(first) && is_decimal(second); }

Number sum_of(Number first, Number second) {
  return are_decimals(first, second) ? first + second
                                     : or_missing(double_of(first) + double_of(second));
}

/// first * second / divisor, if that leaves no remainder and fits a column.
std::optional<Decimal> scaled_exactly(Decimal first, Decimal second, Decimal divisor) {
  Decimal product = 0;
  if (divisor == 0 || __builtin_mul_overflow(first, second, &product)) return std::nullopt;
  const Decimal quotient = product / divisor;
  if (quotient * divisor != product || quotient > kLargest || quotient < -kLargest) return {};
  return quotient;
}

Number product_of(Number first, Number second) {
  if (are_decimals(first, second)) {
    if (const auto exact = scaled_exactly(first, second, kTicksInOne)) return *exact;
  }
  return or_missing(double_of(first) * double_of(second));
}

Number quotient_of(Number first, Number second) {
  if (are_decimals(first, second)) {
    if (const auto exact = scaled_exactly(first, kTicksInOne, second)) return *exact;
  }
  return or_missing(double_of(first) / double_of(second));
}

/// As the square of a root, so that it reaches 0 and infinity as a double does.
double exponential_of(double power) {
  const double root = portable_exp(std::clamp(power / 2, -699.0, 699.0));
  return root * root;
}

}  // namespace

void apply_unary(const Step& step, Decimals values) {
  const auto each = [&](Decimal if_missing, auto function) {
    for (Decimal& value : values) value = value == kNoDecimal ? if_missing : function(value);
  };
  switch (step.operation) {
    case negate:
      return each(kNoDecimal, negated);
    case absolute:
      return each(kNoDecimal,
                  [](Number value) { return is_less(value, 0) ? negated(value) : value; });
    case exponential:
      return each(kNoDecimal,
                  [](Number power) { return or_missing(exponential_of(double_of(power))); });
    case expit:
      return each(kNoDecimal, [](Number logit) {
        return or_missing(1 / (1 + exponential_of(-double_of(logit))));
      });
    case cut:
      return each(kNoDecimal, [&](Decimal value) {
        const auto edges = std::span(step.constants).first(step.constants.size() / 2);
        const auto range = std::ranges::lower_bound(edges, value, is_less) - edges.begin();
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
      return each([](Number a, Number b) { return sum_of(a, b); });
    case subtract:
      return each([](Number a, Number b) { return sum_of(a, negated(b)); });
    case multiply:
      return each(product_of);
    case divide:
      return each(quotient_of);
    case minimum:
    case logical_and:
      return each([](Number a, Number b) { return is_less(b, a) ? b : a; });
    case maximum:
    case logical_or:
      return each([](Number a, Number b) { return is_less(a, b) ? b : a; });
    case less:
      return compare([](Number a, Number b) { return is_less(a, b); });
    case less_or_equal:
      return compare([](Number a, Number b) { return !is_less(b, a); });
    case greater:
      return compare([](Number a, Number b) { return is_less(b, a); });
    case greater_or_equal:
      return compare([](Number a, Number b) { return !is_less(a, b); });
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
