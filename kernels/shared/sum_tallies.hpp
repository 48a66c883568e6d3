// From neighbouring tallies to their sums.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable_math.hpp"
#include "kernels/shared/shard.hpp"
#include "kernels/shared/tallies.hpp"

namespace calsweep::kernels {

/// A probability p and its complement q.
struct Chances {
  double p, q;

  CALSWEEP_HOST_DEVICE explicit Chances(Tick tick)
      : p(static_cast<std::int32_t>(tick) * 1e-9),
        q(static_cast<std::int32_t>(kTicksInOne - tick) * 1e-9) {}

  [[nodiscard]] CALSWEEP_HOST_DEVICE double spread() const { return p * q * (q - p) * (q - p); }
};

/// The segment of one tally.
CALSWEEP_HOST_DEVICE Segment segment_of(Tick tick, Tally tally) {
  const auto sums = [&](std::uint64_t mass, bool happened) {
    return OutcomeSums{UInt128{mass} * tick, UInt128{mass} * (std::uint64_t{tick} * tick),
                       UInt128{mass} * fixed_point(log_loss(tick, happened)), mass};
  };
  Segment sum = {sums(tally.no, false), sums(tally.yes, true)};
  const Int128 residual = sum.residual();
  sum.lowest = residual < 0 ? residual : 0;
  sum.highest = residual < 0 ? 0 : residual;
  sum.concordant = UInt128{tally.no} * tally.yes;
  sum.spread = UInt128{sum.mass()} * fixed_point(Chances(tick).spread());
  sum.unresolved = tally.unresolved;
  sum.distinct = sum.mass() > 0 ? 1 : 0;
  sum.start = tick;
  sum.first = sum.last = sum.mass() > 0 ? tick : 0;
  return sum;
}

/// The forecasts with one outcome in a stretch of tallies. Most ticks of continuous forecasts have
/// only one outcome, so listing each outcome's ticks spares half of the logarithms.
class OutcomeList {
 public:
  static constexpr std::uint32_t kMostTallies = 128;

  CALSWEEP_HOST_DEVICE void add(Tick tick, std::uint64_t mass) {
    ticks_[size_] = tick;
    masses_[size_] = mass;
    size_ += mass > 0 ? 1 : 0;
  }

  /// Also adds the forecasts' share to `spread`.
  template <bool Happened>
  CALSWEEP_HOST_DEVICE OutcomeSums sums(UInt128& spread) const {
    double losses[kMostTallies], spreads[kMostTallies];
    // A CPU takes this loop in vectors.
    for (std::size_t at = 0; at < size_; ++at) {
      losses[at] = log_loss(ticks_[at], Happened);
      spreads[at] = Chances(ticks_[at]).spread();
    }
    OutcomeSums sums;
    for (std::size_t at = 0; at < size_; ++at) {
      const UInt128 mass = masses_[at];
      sums += {mass * ticks_[at], mass * (std::uint64_t{ticks_[at]} * ticks_[at]),
               mass * fixed_point(losses[at]), masses_[at]};
      spread += mass * fixed_point(spreads[at]);
    }
    return sums;
  }

 private:
  std::size_t size_ = 0;
  Tick ticks_[kMostTallies];
  std::uint64_t masses_[kMostTallies];
};

/// The segment of a stretch of at most OutcomeList::kMostTallies, in the form that suits a CPU.
template <class Position>
CALSWEEP_HOST_DEVICE Segment segment_of(const Tallies<Position>& tallies, IndexRange stretch) {
  Segment sum;
  OutcomeList no, yes;
  Int128 level = 0;
  std::uint64_t earlier_no = 0;
  for (std::uint32_t at = stretch.first; at < stretch.end(); ++at) {
    const Tally tally = tallies.masses[at];
    const Tick tick = tallies.tick(at);
    no.add(tick, tally.no);
    yes.add(tick, tally.yes);
    level +=
        static_cast<Int128>(UInt128{tally.yes} * (kTicksInOne - tick) - UInt128{tally.no} * tick);
    sum.lowest = level < sum.lowest ? level : sum.lowest;
    sum.highest = level > sum.highest ? level : sum.highest;
    sum.concordant += UInt128{tally.yes} * (2 * earlier_no + tally.no);
    earlier_no += tally.no;
    sum.unresolved += tally.unresolved;
    if (tally.no + tally.yes == 0) continue;
    if (sum.distinct++ == 0) sum.first = tick;
    sum.last = tick;
  }
  sum.no = no.sums<false>(sum.spread);
  sum.yes = yes.sums<true>(sum.spread);
  return sum;
}

/// `whole` times a share of at most a half, rounded down.
CALSWEEP_HOST_DEVICE UInt128 share_of(UInt128 whole, double share) {
  const auto bits = static_cast<std::uint64_t>(share * 0x1p64);
  return UInt128{static_cast<std::uint64_t>(whole >> 64)} * bits +
         (UInt128{static_cast<std::uint64_t>(whole)} * bits >> 64);
}

CALSWEEP_HOST_DEVICE WeightSums weight_sums_of(Tick tick, Tally rows, const WeightTally& weights) {
  const Chances chances(tick);
  const double lean = chances.q - chances.p;
  const UInt128 variance = share_of(weights.squares[0] + weights.squares[1], chances.p * chances.q);
  return {{weights.squares[0], weights.squares[1]},
          variance,
          share_of(variance, lean * lean / 2) * 2,
          Int128{weights.rests[0] + weights.rests[1]} * std::int64_t{tick},
          {weights.rests[0], weights.rests[1]},
          {weights.coarse[0], weights.coarse[1]},
          rows};
}

}  // namespace calsweep::kernels
