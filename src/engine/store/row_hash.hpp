#pragma once

#include <cstdint>

#include "core/row.hpp"

namespace calsweep::engine {

/// The finishing steps of SplitMix64.
inline std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

/// For a row that has no cluster. Those with one key, deadline and weight share it.
inline std::uint64_t hash_of(const Row& row) {
  constexpr std::uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
  const auto weight = same_bits<std::uint64_t>(row.weight);
  return scrambled(
      ((weight ^ weight >> 32) * kOdd + static_cast<std::uint64_t>(row.deadline)) * kOdd + row.key);
}

}  // namespace calsweep::engine
