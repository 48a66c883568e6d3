#include "input/decode/ticks.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/decode/ticks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace calsweep::input::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMostLanes = 8;

/// `count` is a multiple of the lanes.
TickCounts round_vectors(const double* values, const double* stored, const TickPolicy& policy,
                         ForecastKey* keys, std::size_t count) {
  const hn::CappedTag<double, kMostLanes> wide;
  const hn::Rebind<float, decltype(wide)> single;
  const hn::Rebind<std::int32_t, decltype(wide)> narrow;
  const auto to_ticks = hn::Set(wide, 1e9 / policy.one);
  const auto to_digits = hn::Set(wide, 1e6 / policy.one);
  // The product's error is far too small to change which float32 is nearest.
  const auto from_digits = hn::Set(wide, policy.one / 1e6);
  double ticks_in_step = 1;
  for (int place = policy.decimals; place < 9; ++place) ticks_in_step *= 10;
  const auto step = hn::Set(wide, ticks_in_step);
  const bool recover = policy.recover_float32;

  TickCounts counts;
  for (std::size_t at = 0; at < count; at += hn::Lanes(wide)) {
    const auto value = hn::LoadU(wide, values + at);
    auto tick = hn::Round(hn::Mul(value, to_ticks));
    if (recover) {
      const auto digits = hn::Round(hn::Mul(value, to_digits));
      const auto nearest = hn::PromoteTo(wide, hn::DemoteTo(single, hn::Mul(digits, from_digits)));
      tick = hn::IfThenElse(hn::Eq(nearest, value), hn::Mul(digits, hn::Set(wide, 1e3)), tick);
    }
    const auto valid = hn::And(hn::Ge(tick, hn::Zero(wide)), hn::Le(tick, hn::Set(wide, 1e9)));
    if (ticks_in_step > 1) tick = hn::Mul(hn::Round(hn::Div(tick, step)), step);
    const auto unchanged = hn::Eq(hn::Div(tick, to_ticks), hn::LoadU(wide, stored + at));
    const auto present = hn::Eq(value, value);
    counts.rounded += hn::CountTrue(wide, hn::AndNot(unchanged, valid));
    counts.invalid += hn::CountTrue(wide, hn::AndNot(valid, present));

    const auto mark = hn::IfThenElse(present, hn::Set(wide, static_cast<std::int32_t>(kInvalidKey)),
                                     hn::Set(wide, static_cast<std::int32_t>(kMissingKey)));
    const auto whole = hn::DemoteTo(narrow, hn::IfThenElse(valid, tick, mark));
    const auto key =
        hn::IfThenElse(hn::Lt(whole, hn::Zero(narrow)), whole, hn::ShiftLeft<kOutcomeBits>(whole));
    hn::StoreU(key, narrow, reinterpret_cast<std::int32_t*>(keys + at));
  }
  return counts;
}

TickCounts round_all(const double* values, const double* stored, const TickPolicy& policy,
                     ForecastKey* keys, std::size_t count) {
  const std::size_t body = count - count % kMostLanes;
  const TickCounts counts = round_vectors(values, stored, policy, keys, body);
  std::array<double, kMostLanes> last_values{};
  std::array<double, kMostLanes> last_stored{};
  std::array<ForecastKey, kMostLanes> last_keys{};
  std::copy(values + body, values + count, last_values.begin());
  std::copy(stored + body, stored + count, last_stored.begin());
  const TickCounts last =
      round_vectors(last_values.data(), last_stored.data(), policy, last_keys.data(), kMostLanes);
  std::copy_n(last_keys.begin(), count - body, keys + body);
  return {counts.rounded + last.rounded, counts.invalid + last.invalid};
}

/// The compiler vectorises this for each target.
OutcomeCode add_all(const OutcomeCode* HWY_RESTRICT codes, ForecastKey* HWY_RESTRICT keys,
                    std::size_t count) {
  OutcomeCode seen = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const ForecastKey outcome = keys[at] < kMissingKey ? codes[at] & kOutcomeMask : 0;
    const ForecastKey invalid = (codes[at] & kSawInvalid) != 0 ? kInvalidKey : 0;
    keys[at] |= outcome | invalid;
    seen |= codes[at];
  }
  return seen;
}

}  // namespace calsweep::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::input {

HWY_EXPORT(round_all);
HWY_EXPORT(add_all);

TickCounts round_to_keys(const double* values, const double* stored, const TickPolicy& policy,
                         std::span<ForecastKey> keys) {
  return HWY_DYNAMIC_DISPATCH(round_all)(values, stored, policy, keys.data(), keys.size());
}

OutcomeCode add_outcomes(const OutcomeCode* codes, std::span<ForecastKey> keys) {
  return HWY_DYNAMIC_DISPATCH(add_all)(codes, keys.data(), keys.size());
}

}  // namespace calsweep::input
#endif
