#pragma once

#include <cstdint>

#include "core/row.hpp"
#include "core/scrambled.hpp"

namespace calsweep::engine {

/// For a row that has no cluster. Those with one key, deadline, weight and baseline share it.
inline std::uint64_t hash_of(const Row& row) {
  constexpr std::uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
  const auto weight = same_bits<std::uint64_t>(row.weight);
  return scrambled(((weight ^ weight >> 32) * kOdd + static_cast<std::uint64_t>(row.deadline)) *
                       kOdd +
                   (std::uint64_t{row.baseline} << 32 | row.key));
}

}  // namespace calsweep::engine
