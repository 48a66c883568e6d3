// The largest values of a series, from which its quantiles are exact. A warp keeps them together.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable_math.hpp"
#include "kernels/shared/random.hpp"
#include "kernels/shared/warp.hpp"

namespace calsweep::kernels {

/// The largest values so far, among a few smaller ones, in no order.
struct Tail {
  std::uint32_t size;
  std::uint32_t trimmed;
  double floor;  ///< Once it is trimmed, no value up to this one is needed.

  /// The values that it has room for, if `needed` must stay.
  CALSWEEP_HOST_DEVICE static std::uint64_t room(std::uint64_t needed) {
    return 2 * needed + kTile;
  }
};

/// Lists those of `size` values, times `sign`, that are above `floor`, and returns their number.
/// The list may be where the values are.
CALSWEEP_HOST_DEVICE std::uint32_t list_above(const double* values, std::uint32_t size, double sign,
                                              double floor, double* list, std::uint32_t lane) {
  std::uint32_t listed = 0;
  for (std::uint32_t first = 0; first < size; first += warp::kLanes) {
    // Adding 0 removes a negative zero, whose place in a sort is not fixed.
    const double value = first + lane < size ? sign * values[first + lane] + 0 : floor;
    const warp::Places places = warp::places(value > floor);
    warp::wait();
    // One thread writes either way, which spares it a branch.
    if (warp::kLanes == 1 || value > floor) list[listed + places.own] = value;
    listed += places.count;
  }
  return listed;
}

struct ListTileAbove {
  CALSWEEP_HOST_DEVICE std::uint32_t operator()(const double* tile, double sign, double floor,
                                                double* list, std::uint32_t lane) const {
    return list_above(tile, kTile, sign, floor, list, lane);
  }
};

/// One lane's part in keeping a tail. Every lane has its own copy of `tail`, and all are equal.
struct TailKeeper {
  Tail tail;
  double* held;
  std::uint32_t needed;
  std::uint32_t lane;

  /// Takes a tile's values, times `sign`.
  template <class List = ListTileAbove>
  CALSWEEP_HOST_DEVICE void add(const double* tile, double sign) {
    tail.size +=
        List()(tile, sign, tail.trimmed != 0 ? tail.floor : -INFINITY, held + tail.size, lane);
    if (tail.size >= 2 * needed) trim();
  }

 private:
  /// Turns a double's bits into an integer with the same order, and back.
  CALSWEEP_HOST_DEVICE static std::int64_t reordered(std::int64_t bits) {
    return bits < 0 ? INT64_MIN - bits : bits;
  }
  CALSWEEP_HOST_DEVICE static double value_of(std::int64_t order) {
    return same_bits<double>(reordered(order));
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t count_from(double least) const {
    std::uint32_t count = 0;
    for (std::size_t at = lane; at < tail.size; at += warp::kLanes)
      count += held[at] >= least ? 1 : 0;
    return warp::reduce(count, [](std::uint32_t a, std::uint32_t b) { return a + b; });
  }

  /// A floor that at least `needed` values reach, and that few more than that exceed. It is found
  /// by halving a range of doubles, which takes a few passes, and never more than 64.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double find_floor() const {
    const auto least = [](std::int64_t a, std::int64_t b) { return a < b ? a : b; };
    const auto greatest = [](std::int64_t a, std::int64_t b) { return a > b ? a : b; };
    std::int64_t low = INT64_MAX, high = INT64_MIN;
    for (std::size_t at = lane; at < tail.size; at += warp::kLanes) {
      const std::int64_t order = reordered(same_bits<std::int64_t>(held[at]));
      low = least(low, order);
      high = greatest(high, order);
    }
    low = warp::reduce(low, least);
    high = warp::reduce(high, greatest);
    // Enough values reach `low`, and too few exceed `high`.
    while (low < high) {
      const std::uint64_t width =
          static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
      const std::int64_t middle = high - static_cast<std::int64_t>(width / 2);
      const std::uint32_t count = count_from(value_of(middle));
      if (count < needed) {
        high = middle - 1;
        continue;
      }
      low = middle;
      if (count <= needed + needed / 8) break;
    }
    return value_of(low);
  }

  CALSWEEP_HOST_DEVICE void trim() {
    warp::wait();
    const double floor = find_floor();
    const std::uint32_t above = list_above(held, tail.size, 1, floor, held, lane);
    // If too few are above the floor, the rest of those that are needed were equal to it.
    for (std::uint32_t at = above + lane; at < needed; at += warp::kLanes) held[at] = floor;
    tail = {above > needed ? above : needed, 1, floor};
  }
};

}  // namespace calsweep::kernels
