// The sums behind the mean of y - p over any set of rows, and behind its variance.
#pragma once

#include <cmath>

#include "analyses/time/over_time.hpp"

namespace calsweep::analyses {

struct GapUnits {
  double heaviness;   ///< The power of two that raises the slice's mass to about 2^61.
  double per_square;  ///< What brings the sum of its squared masses to 2^60.
};

/// Sums over some rows.
struct GapRows {
  enum Mass : std::uint8_t { kMass, kMark, kResidual, kSpread };
  enum Count : std::uint8_t { kRows, kVariance, kClusters };

  /// Alone; times a mark of the pass's own; times y - p; and times s, the root of p (1 - p).
  kernels::Counts masses;
  /// The variance is that of the residual, were rows independent, in the slice's `per_square`.
  kernels::Counts counts;

  /// The mark is at most 1 in size.
  CALSWEEP_HOST_DEVICE static GapRows of(ForecastKey key, double mark, std::uint64_t own_mass,
                                         GapUnits units) {
    const auto whole = [](double value) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    };
    const double mass = kernels::as_double(own_mass) * units.heaviness;
    const double p = static_cast<std::int32_t>(tick_of(key)) / 1e9;
    const double spread = mass * sqrt(p * (1 - p));
    return {kernels::Counts::of(whole(mass), whole(mass * mark), whole(mass * ((key & 1U) - p)),
                                whole(spread)),
            kernels::Counts::of(1, whole(spread * spread * units.per_square + 0.5), 0, 0)};
  }
  /// The same row as a forecast that the event fails to happen, if `is_reversed`.
  [[nodiscard]] CALSWEEP_HOST_DEVICE GapRows reversed_if(bool is_reversed) const {
    const std::uint64_t ones = is_reversed ? ~std::uint64_t{0} : 0;
    return {kernels::Counts::of(masses[kMass], (masses[kMark] ^ ones) - ones,
                                (masses[kResidual] ^ ones) - ones, (masses[kSpread] ^ ones) - ones),
            counts};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const GapRows& more) {
    masses += more.masses;
    counts += more.counts;
  }
};

/// Sums over clusters.
struct GapTotals {
  enum Product : std::uint8_t { kResiduals, kSpreads, kResidualAndMass, kMasses };
  static constexpr double kPerMass = 0x1p-62;

  GapRows rows;
  kernels::Exact<kernels::Quad> products;  ///< Of a cluster's masses, each times kPerMass.

  CALSWEEP_HOST_DEVICE void add(const GapRows& cluster, kernels::Totals totals) {
    using kernels::as_double, kernels::Quad;
    const double mass = as_double(cluster.masses[GapRows::kMass]);
    const double residual = as_double(cluster.masses[GapRows::kResidual]);
    const double spread = as_double(cluster.masses[GapRows::kSpread]);
    totals.add(rows.masses, cluster.masses);
    totals.add(rows.counts, cluster.counts + kernels::Counts::of(0, 0, 1, 0));
    totals.add(products, Quad::of(residual, spread, residual, mass) *
                             Quad::of(residual, spread, mass, mass) * kernels::square(kPerMass));
  }
};

/// The base of a pass with a gap for each part, in which shocks are looked for.
struct PassOverGaps : kernels::RowsBySlice {
  struct Sums : GapRows {
    Moment moment;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      GapRows::operator+=(more);
      moment += more.moment;
    }
  };

  kernels::TotalsList<GapTotals> of_parts;
  FiguresOverTime over_time;  ///< The residual, not yet centred, and the mass.

  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    using kernels::as_double;
    totals[of_parts][group.part].add(sums, totals);
    if (!over_time.is_on()) return;
    const double spread = as_double(sums.masses[Sums::kSpread]);
    totals.add(over_time.at(totals, group.part, over_time.cell_of(sums.moment)),
               kernels::Quad::of(as_double(sums.masses[Sums::kResidual]),
                                 as_double(sums.masses[Sums::kMass]), 0,
                                 spread * spread * GapTotals::kPerMass) *
                   GapTotals::kPerMass);
  }
};

}  // namespace calsweep::analyses
