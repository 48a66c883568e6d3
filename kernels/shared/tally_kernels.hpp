// The kernels and Thrust functors that turn forecasts into tallies. A sort key is a position and
// then an outcome. It may have a value that is sorted with it: a count, or a scaled weight.
#pragma once

#include "kernels/shared/row_loader.hpp"
#include "kernels/shared/tallies.hpp"

namespace calsweep::kernels {

/// A thread for each forecast, which has a key in each of its slices.
template <class Forecasts>
struct CountKeys {
  Forecasts forecasts;
  SliceMap slices;
  std::uint64_t* counts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    counts[at] = slices.of(forecasts[at].atom).size;
  }
};

/// A thread for each forecast.
template <class Forecasts, class Key>
struct WriteKeys {
  Forecasts forecasts;
  SliceMap slices;
  Positions format;
  const std::uint64_t* ends;  ///< Of each forecast's keys.
  Key* keys;
  std::uint64_t* values;  ///< Null if the keys have none.

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const auto forecast = forecasts[at];
    const IndexRange own = slices.of(forecast.atom);
    std::uint64_t place = ends[at] - own.size;
    for (std::uint32_t member = own.first; member < own.end(); ++member, ++place) {
      const std::uint32_t slice = slices.members[member];
      keys[place] = Key{slice} << (format.tick_bits + kOutcomeBits) |
                    (forecast.key - (format.first_tick << kOutcomeBits));
      if (values != nullptr) values[place] = value_of(forecast, slice);
    }
  }

 private:
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t value_of(const Row& row,
                                                            std::uint32_t slice) const {
    return same_bits<std::uint64_t>(slices.scales[slice].scaled(row.weight));
  }
  CALSWEEP_HOST_DEVICE static std::uint64_t value_of(const CountedKey& counted,
                                                     std::uint32_t /*slice*/) {
    return counted.count;
  }
};

/// The same for rows that hold nothing but a forecast, and so are all in one slice.
template <class Key>
struct WriteKeysOfOneSlice {
  const ForecastKey* forecasts;
  Tick first_tick;
  Key* keys;

  CALSWEEP_HOST_DEVICE void operator()(std::size_t at) const {
    keys[at] = forecasts[at] - (first_tick << kOutcomeBits);
  }
};

template <class Key>
struct PositionOfKey {
  const Key* keys;

  CALSWEEP_HOST_DEVICE Key operator()(std::uint32_t at) const { return keys[at] >> kOutcomeBits; }
};

/// A key counts once, unless it has a count or a scaled weight.
template <class Key>
struct TallyOfKey {
  const Key* keys;
  const std::uint64_t* counts = nullptr;
  const std::uint64_t* weights = nullptr;

  CALSWEEP_HOST_DEVICE Tally operator()(std::uint32_t at) const {
    const std::uint64_t amount = weights != nullptr  ? whole_mass(same_bits<double>(weights[at]))
                                 : counts != nullptr ? counts[at]
                                                     : 1;
    const std::uint64_t yes = amount * (keys[at] & 1);
    const std::uint64_t unresolved = amount * (keys[at] >> 1 & 1);
    return {amount - yes - unresolved, yes, unresolved};
  }
};

template <class Key>
struct WeightTallyOfKey {
  const Key* keys;
  const std::uint64_t* weights;

  CALSWEEP_HOST_DEVICE WeightTally operator()(std::uint32_t at) const {
    const auto weight = same_bits<double>(weights[at]);
    const std::uint64_t mass = whole_mass(weight);
    WeightTally tally = {};
    CALSWEEP_UNROLL
    for (std::uint32_t outcome = 0; outcome < 2; ++outcome) {
      // A product, since a branch on an outcome is guessed wrong half of the time.
      const std::int64_t has_outcome = (keys[at] & 3U) == outcome ? 1 : 0;
      const std::uint64_t own = mass * has_outcome;
      tally.squares[outcome] = UInt128{own} * own;
      tally.rests[outcome] = rest_of_mass(weight) * has_outcome;
      tally.coarse[outcome] = coarse_mass(own);
    }
    return tally;
  }
};

struct SamePosition {
  CALSWEEP_HOST_DEVICE bool operator()(std::uint64_t a, std::uint64_t b) const { return a == b; }
};

struct AddTallies {
  CALSWEEP_HOST_DEVICE Tally operator()(const Tally& a, const Tally& b) const {
    return {a.no + b.no, a.yes + b.yes, a.unresolved + b.unresolved};
  }
  CALSWEEP_HOST_DEVICE WeightTally operator()(const WeightTally& a, const WeightTally& b) const {
    return {{a.squares[0] + b.squares[0], a.squares[1] + b.squares[1]},
            {a.rests[0] + b.rests[0], a.rests[1] + b.rests[1]},
            {a.coarse[0] + b.coarse[0], a.coarse[1] + b.coarse[1]}};
  }
};

/// Whether a position differs from the one before it above its `low_bits`, or its index is a
/// multiple of `period`, which is a power of two.
template <class Position>
struct StartsRun {
  const Position* positions;
  int low_bits = 0;
  std::uint32_t period = 1U << 31;

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    return (at & (period - 1)) == 0 || (positions[at] ^ positions[at - 1]) >> low_bits != 0;
  }
};

/// A thread for each position that is in either of two lists of tallies, or in both.
template <class Position>
struct JoinTallies {
  Tallies<Position> earlier, later, joined;
  /// Every tally of the two by rising position. Those of `later` are numbered after the others.
  const std::uint32_t* order;
  const std::uint32_t* firsts;  ///< Where each position starts in that order.

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const std::uint32_t first = firsts[at];
    const bool in_both =
        (at + 1 < joined.size ? firsts[at + 1] : earlier.size + later.size) > first + 1;
    const auto value = [&](const auto* of_earlier, const auto* of_later, std::uint32_t place) {
      const std::uint32_t number = order[place];
      return number < earlier.size ? of_earlier[number] : of_later[number - earlier.size];
    };
    const auto sum = [&](const auto* of_earlier, const auto* of_later) {
      const auto one = value(of_earlier, of_later, first);
      return in_both ? AddTallies()(one, value(of_earlier, of_later, first + 1)) : one;
    };
    joined.positions[at] = value(earlier.positions, later.positions, first);
    joined.rows[at] = sum(earlier.rows, later.rows);
    if (joined.weights == nullptr) return;
    joined.masses[at] = sum(earlier.masses, later.masses);
    joined.weights[at] = sum(earlier.weights, later.weights);
  }
};

}  // namespace calsweep::kernels
