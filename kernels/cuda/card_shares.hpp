// How a card's memory is shared out. What does not fit its share comes in pieces.
#pragma once

#include <algorithm>

#include "kernels/backend.hpp"

namespace calsweep::kernels {

struct CardShares {
  /// Three eighths are left for a piece of keys, in all the stages that it passes.
  static constexpr std::size_t kBytesInKey = 448;

  std::size_t rows, terms, weights, wave, keys;

  explicit CardShares(std::size_t memory)
      : rows(memory / 16),
        terms(memory / 8),
        weights(memory / 8),
        wave(memory / 4),
        keys(std::min(memory / 8 * 3 / kBytesInKey, std::size_t{1} << 28)) {}

  [[nodiscard]] Sizes sizes() const {
    constexpr std::size_t kBytesInTotal = kPilotTiles * kTile * 48;
    return {1,    keys,
            keys, std::min(wave / kBytesInTotal, std::size_t{1} << 19),
            true, keys * kBytesInKey};
  }
};

}  // namespace calsweep::kernels
