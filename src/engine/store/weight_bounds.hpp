// How heavy each atom is at most, from which each slice's weights are scaled to masses.
#pragma once

#include <span>
#include <vector>

#include "engine/store/row_store.hpp"
#include "engine/workspace.hpp"

namespace calsweep::engine {

class WeightBounds {
 public:
  WeightBounds() = default;
  /// From every stored forecast. Every rank calls this.
  WeightBounds(const RowStore& store, std::size_t atoms, const Host& host);

  /// For a slice of these atoms, which has so many forecasts.
  [[nodiscard]] kernels::MassScale scale_of(std::span<const AtomId> atoms,
                                            std::uint64_t forecasts) const;

 private:
  /// An atom's heaviest row is about 2^kUnitBits of its units.
  static constexpr int kUnitBits = 27;

  double least_ = 1;
  std::vector<int> exponents_;        ///< Of each atom's heaviest row, over the least.
  std::vector<std::uint64_t> units_;  ///< The sum of its rows, each rounded up.
};

}  // namespace calsweep::engine
