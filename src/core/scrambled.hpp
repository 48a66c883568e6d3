#pragma once

#include <cstdint>

namespace calsweep::inline core {

/// The finishing steps of SplitMix64.
inline std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

}  // namespace calsweep::inline core
