// A stable sort of keys with values, for lists that fit in a cache.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "runtime/host_array.hpp"

namespace calsweep::kernels {

class RadixSorter {
 public:
  /// By the keys' low `bits`, least significant digit first.
  template <class Key>
  void operator()(Key* keys, std::uint64_t* values, std::size_t size, int bits) {
    if (size < 2 || bits == 0) return;
    // A pass visits every value of a digit, so short lists take short digits.
    const int most_bits = size < 256 ? 6 : kMostDigitBits;
    const int passes = (bits + most_bits - 1) / most_bits;
    const int digit_bits = (bits + passes - 1) / passes;
    Lists<Key> from = {keys, values};
    Lists<Key> to = {reinterpret_cast<Key*>(spare_keys_.room(size * sizeof(Key))),
                     spare_values_.room(size)};
    for (int shift = 0; shift < bits; shift += digit_bits) {
      if (order_by_digit(from, to, size, shift, std::min(digit_bits, bits - shift))) {
        std::swap(from, to);
      }
    }
    if (from.keys == keys) return;
    std::copy_n(from.keys, size, keys);
    std::copy_n(from.values, size, values);
  }

 private:
  static constexpr int kMostDigitBits = 9;

  template <class Key>
  struct Lists {
    Key* keys;
    std::uint64_t* values;
  };

  /// Moves nothing, and returns false, if all keys have the same digit.
  template <class Key>
  static bool order_by_digit(Lists<Key> from, Lists<Key> to, std::size_t size, int shift,
                             int bits) {
    const std::size_t digits = std::size_t{1} << bits;
    const auto digit_of = [&](Key key) { return key >> shift & (digits - 1); };
    std::array<std::uint32_t, 1U << kMostDigitBits> places;
    std::fill_n(places.begin(), digits, 0);
    for (std::size_t at = 0; at < size; ++at) ++places[digit_of(from.keys[at])];
    if (places[digit_of(from.keys[0])] == size) return false;
    std::exclusive_scan(places.begin(), places.begin() + digits, places.begin(), 0U);
    for (std::size_t at = 0; at < size; ++at) {
      const Key key = from.keys[at];
      const std::uint32_t place = places[digit_of(key)]++;
      to.keys[place] = key;
      to.values[place] = from.values[at];
    }
    return true;
  }

  runtime::HostArray<std::byte> spare_keys_;
  runtime::HostArray<std::uint64_t> spare_values_;
};

}  // namespace calsweep::kernels
