// What the two passes of a comparison read, and what they count. The first gives the estimates.
// The second gives the spread of the clusters around them.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/shared/counters.hpp"

namespace calsweep::kernels {

/// The Brier score and the log score. The ECE is a third measure.
inline constexpr std::uint32_t kScores = 2;
inline constexpr std::uint32_t kEceMeasure = kScores;

/// Each cluster's term is scaled so that the sizes of all add up to at most 1. Their squares and
/// cubes are then counted in units of 2^-62.
inline constexpr double kSpreadRoot = 0x1p31;
inline constexpr double kSpreadOne = kSpreadRoot * kSpreadRoot;

/// The first pass's sums for two sides. A swing is how far an event, rather than none, moves a
/// match's difference of scores.
struct PairTotals {
  std::uint64_t clusters, pairs, pairs_apart;
  std::uint64_t matched_rows[2];
  ScoreCounter weight;  ///< Of the pairs. It is left at 0 if each weighs 1.
  ScoreCounter differences[kScores];
  std::uint64_t sizes[kScores];  ///< Of the differences and the swings, rounded up. Coarse.
};

/// What the second pass takes from the first.
struct PairCentre {
  double means[kScores + 1];
  double scales[kScores + 1];
  double per_pair;  ///< 1 / the weight of the pairs.
};

/// If the true chances lie a share l of the way from the first side's forecasts to the second's,
/// the summed difference has the mean (observed - surprise + l slope), and the variance
/// (1 - l) variances[0] + l variances[1] + l (1 - l) variances[2].
struct ImpliedCounters {
  std::uint64_t surprise, slope;
  std::uint64_t variances[3];
};

/// The second pass's sums for two sides.
struct PairSpread {
  std::uint64_t size_squares;  ///< Of the clusters' shares of the pairs.
  std::uint64_t squares[kScores + 1];
  std::uint64_t cubes[kScores];
  ImpliedCounters implied[kScores];
};

/// Of a side's residual in one bin, by cluster, over the number of pairs.
struct BinSpread {
  std::uint64_t squares;
  std::uint64_t times_size;  ///< Times the cluster's share of the pairs.
};

/// Where a slice's sums are. Its sides are numbered from 0.
struct PairSlice {
  std::uint32_t sides, cells, bins;
  std::uint32_t first_cell;
  double correlation;  ///< Of residuals inside a cluster.
  double weight_of_mass;
  std::uint64_t first_pair, first_sign;
  /// The first pass has each side's rows, PairTotals, and each side's matched residual in each
  /// cell, in ticks. The second has a PairSpread for each pair, and then BinSpreads.
  std::uint64_t first_total, first_spread;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t pairs() const { return sides * (sides - 1) / 2; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t pair_of(std::uint32_t first,
                                                           std::uint32_t second) const {
    return first * (2 * sides - first - 1) / 2 + second - first - 1;
  }
  /// Both lists are [side][cell or bin][the side that it is matched with].
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t cell_place(std::uint64_t side,
                                                              std::uint32_t cell,
                                                              std::uint32_t other) const {
    return (side * cells + cell) * sides + other;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t bin_place(std::uint64_t side, std::uint32_t bin,
                                                             std::uint32_t other) const {
    return (side * bins + bin) * sides + other;
  }
  [[nodiscard]] std::uint64_t signs() const { return bin_place(sides, 0, 0); }

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_residual() const {
    return first_total + sides + counters_in<PairTotals>(pairs());
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_bin_spread() const {
    return first_spread + counters_in<PairSpread>(pairs());
  }
  [[nodiscard]] std::uint64_t end_total() const {
    return first_residual() + cell_place(sides, 0, 0);
  }
  [[nodiscard]] std::uint64_t end_spread() const {
    return first_bin_spread() + counters_in<BinSpread>(signs());
  }
};

struct PairPass {
  /// What a worker holds for each row in each of its slices.
  static constexpr std::uint64_t kBytesInKey = 232;

  const PairSlice* slices = nullptr;
  const std::uint32_t* side_of_atom = nullptr;
  const std::uint8_t* numbers_of_sides = nullptr;  ///< [slice][side of the catalog]
  std::uint32_t catalog_sides = 0;
  const std::uint32_t* bin_of_cell = nullptr;  ///< Under the primary rule.
  bool by_day = true;                          ///< Otherwise each question is one match.
  bool weighted = false;
  /// Both are null in the first pass. The signs are those of the bins' residuals.
  const PairCentre* centres = nullptr;
  const std::int8_t* signs = nullptr;
};

}  // namespace calsweep::kernels
