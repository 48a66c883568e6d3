#include "input/source/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "core/portable_math.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {
namespace {

constexpr double kOneTick = 1.0 / kTicksInOne;
constexpr double kWidestPower = 50;

Scale parse_scale(std::string_view option, std::string_view text) {
  if (text == "unit") return {};
  if (text == "percent") return {.one = 100};
  if (text == "logit") return {Scale::Kind::logit};
  if (text == "log") return {Scale::Kind::log};
  if (text == "odds") return {Scale::Kind::odds};
  if (const auto one = parse_plain_integer(text); one && *one >= 1 && *one <= kTicksInOne)
    return {.one = static_cast<double>(*one)};
  throw InputError(
      fmt::format("--{} is {}, but must be unit, percent, logit, log, odds, or the whole number "
                  "that stands for certainty, such as 10.",
                  option, in_quotes(text)));
}

}  // namespace

double Scale::probability_of(double value) const {
  if (!std::isfinite(value)) return kind == Kind::log && value < 0 ? 0 : value;
  const double power = std::clamp(value, -kWidestPower, kWidestPower);
  switch (kind) {
    case Kind::logit:
      return std::clamp(1 / (1 + portable_exp(-power)), kOneTick, 1 - kOneTick);
    case Kind::log:
      return std::max(portable_exp(power), kOneTick);
    case Kind::odds:
      return 1 / value;
    default:
      return value / one;
  }
}

double Scale::value_of(double probability) const {
  switch (kind) {
    case Kind::logit:
      return std::log(probability / (1 - probability));
    case Kind::log:
      return std::log(probability);
    case Kind::odds:
      return 1 / probability;
    default:
      // From whole ticks, so that 0.07 gives 7 and not 7.000000000000001.
      return std::rint(probability * kTicksInOne) / (kTicksInOne / one);
  }
}

std::string Scale::noun() const {
  switch (kind) {
    case Kind::logit:
      return "logit";
    case Kind::log:
      return "logarithm of a probability, which is 0 or less";
    case Kind::odds:
      return "price in decimal odds, which is 1 or more";
    default:
      return fmt::format("probability from 0 to {}", one);
  }
}

Scale scale_of(const InputPlan& plan) {
  if (!plan.percent) return parse_scale("scale", plan.scale);
  if (plan.scale == "unit" || plan.scale == "percent") return {.one = 100};
  throw InputError(
      fmt::format("--percent contradicts --scale {}. Give one of them.", in_quotes(plan.scale)));
}

Scale baseline_scale_of(const InputPlan& plan) {
  return plan.baseline_scale.empty() ? scale_of(plan)
                                     : parse_scale("baseline-scale", plan.baseline_scale);
}

}  // namespace calsweep::input
