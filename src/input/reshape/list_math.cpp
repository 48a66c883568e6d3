#include "input/reshape/list_math.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/portable_math.hpp"

namespace calsweep::input {
namespace {

/// Four values at a time, whatever the width of the processor's vectors.
using Lanes [[gnu::vector_size(32)]] = double;
using LaneBits [[gnu::vector_size(32)]] = std::int64_t;
constexpr std::size_t kLanes = 4;

/// Calls `visit(lanes, first, count)`. The last lanes are filled up with gaps.
[[gnu::always_inline]] inline void for_each_four(std::span<const double> values,
                                                 const auto& visit) {
  Lanes lanes;
  std::size_t at = 0;
  for (; at + kLanes <= values.size(); at += kLanes) {
    std::memcpy(&lanes, &values[at], sizeof lanes);
    visit(lanes, at, kLanes);
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    lanes[lane] = at + lane < values.size() ? values[at + lane] : NAN;
  visit(lanes, at, values.size() - at);
}

double total_of(const Lanes& lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

}  // namespace

#ifdef __x86_64__
#define CALSWEEP_IN_VECTORS [[gnu::target_clones("avx2", "default")]]
#else
#define CALSWEEP_IN_VECTORS
#endif

CALSWEEP_IN_VECTORS ListSums sums_of(std::span<const double> values) {
  Lanes sum = {}, squares = {}, least = sum + HUGE_VAL, greatest = -least;
  LaneBits given = {};
  for_each_four(values, [&](const Lanes& lanes, std::size_t, std::size_t) {
    const LaneBits is_given = lanes >= -HUGE_VAL;
    const Lanes known = is_given ? lanes : Lanes{};
    given -= is_given;
    sum += known;
    squares += known * known;
    least = lanes < least ? lanes : least;
    greatest = lanes > greatest ? lanes : greatest;
  });
  return {total_of(sum), total_of(squares), std::min({least[0], least[1], least[2], least[3]}),
          std::max({greatest[0], greatest[1], greatest[2], greatest[3]}),
          static_cast<std::size_t>(given[0] + given[1] + given[2] + given[3])};
}

CALSWEEP_IN_VECTORS std::size_t place_of(std::span<const double> values, double wanted) {
  // Compilers put a count in vectors, but not a search.
  constexpr std::size_t kBlock = 256;
  const double *first = values.data(), *const end = first + values.size();
  while (end - first > std::ptrdiff_t{kBlock} && std::count(first, first + kBlock, wanted) == 0)
    first += kBlock;
  return std::find(first, end, wanted) - values.data();
}

CALSWEEP_IN_VECTORS double exponentials(std::span<const double> values, double factor,
                                        double offset, std::span<double> out) {
  constexpr double kWidestPower = 699;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double power = factor * (values[at] - offset);
    const double held = power > -kWidestPower ? std::min(power, kWidestPower) : -kWidestPower;
    const double found = portable_exp(held);
    out[at] = power > -HUGE_VAL ? found : power == -HUGE_VAL ? 0 : power;
  }
  return sums_of(out).sum;
}

CALSWEEP_IN_VECTORS void logarithms(std::span<const double> values, std::span<double> out) {
  constexpr double kLeast = std::numeric_limits<double>::min();
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double found = portable_log(values[at] > kLeast ? values[at] : kLeast);
    out[at] = values[at] > 0 ? found : values[at] == 0 ? -HUGE_VAL : values[at];
  }
}

}  // namespace calsweep::input
