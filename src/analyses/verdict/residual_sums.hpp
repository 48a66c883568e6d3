// Sums over clusters of products of their residuals: all that a slice's verdict and slope need
// beyond its profile. docs/methods.md has the formulas.
#pragma once

#include "analyses/verdict/tails.hpp"
#include "engine/clusters/entry_table.hpp"

namespace calsweep::analyses {

inline constexpr std::uint32_t kZones = 10;
/// The zones, and then the centred logit x.
inline constexpr std::uint32_t kFeatures = kZones + 1;

/// What a row adds to its cluster's sums. e is its residual, and s the deviation that calibration
/// implies. "Centred" takes off the row's share of the slice's own sum. Each is rounded so that any
/// sum of a slice's unweighted terms is exact.
struct alignas(64) RowTerms {
  enum Term : std::uint8_t {
    kSlope,  ///< e x, centred.
    kAbove,  ///< The same with max(x, 0), and with max(-x, 0).
    kBelow,
    kResidual,
    kSpreadAbove,  ///< s max(x, 0), and s max(-x, 0).
    kSpreadBelow,
    kLevelScore,  ///< The logistic fit's scores and information, where the slice's is the identity.
    kSlopeScore,
    kLevelInformation,
    kCrossInformation,
    kSlopeInformation,
    kInterceptLever,  ///< How far the row can move each estimate.
    kSlopeLever,
    kOne,
    kZoneResidual,  ///< e, centred in its zone.
    kSpread,
    kTerms
  };
  static constexpr std::uint32_t kQuads = kTerms / 4;
  float of[kTerms];
};

/// What is summed over the clusters, besides the products of features.
enum ClusterProduct : std::uint8_t {
  kSlopeSquare,
  kGapSquare,
  kSpreadAboveSquare,
  kSpreadBelowSquare,
  kSpreadsProduct,
  kSidesProduct,  ///< These three are of clusters with rows on both sides of x = 0.
  kAboveSquare,
  kBelowSquare,
  kInterceptChange,  ///< The squared change when the cluster is left out.
  kSlopeChange,
  kInterceptReach,  ///< The squared lever,
  kSlopeReach,
  kInterceptReachSquare,  ///< and the square of that. A pass adds it over `most_rows`.
  kSlopeReachSquare,
  kIndispensable,  ///< Positive if the fit would not exist without some cluster.
};

/// A slice's sums of products, in fours.
template <class Four>
struct ResidualProducts {
  static constexpr std::uint32_t kFeatureQuads = (kFeatures + 3) / 4;

  /// A zone's centred residual times that of each feature from its own on, and the same for s.
  Four seen[kZones][kFeatureQuads], implied[kZones][kFeatureQuads];
  Four of_clusters[4];  ///< By ClusterProduct.
  Four tails[2];        ///< The clusters with each of the Tails' marks.
};

struct ResidualSlice {
  kernels::Quad anchors[RowTerms::kQuads] = {};  ///< Of the grids that the terms lie on.
  double mean_residual = 0;
  double weight_of_mass = 1;
  double intercept_axis[2] = {};  ///< A unit vector, over the level and the slope.
  double most_rows = 1;           ///< No cluster has more.
  double unit = 1;                ///< No cluster's product passes 1 when it is multiplied by this.
};

/// Equal rows, with their weight together.
struct WeighedRows {
  const RowTerms& terms;
  std::uint32_t zone, tail_marks;
  double weight;
  const kernels::Quad*
      anchors;  ///< Null if the weight is a count, which keeps terms on their grids.
};

/// One cluster's sums in one slice.
class ClusterResiduals {
  using Quad = kernels::Quad;
  static constexpr std::uint32_t kFeatureQuads = ResidualProducts<Quad>::kFeatureQuads;
  /// A row of weight 0 is held with a little.
  static constexpr double kNoWeight = 1e-7;

 public:
  CALSWEEP_HOST_DEVICE void operator+=(const WeighedRows& rows) {
    Quad more = {};
    CALSWEEP_UNROLL
    for (std::uint32_t at = 0; at < RowTerms::kQuads; ++at) {
      more = kernels::four_from(rows.terms.of + 4 * at) * rows.weight;
      if (rows.anchors != nullptr) more = kernels::on_grid(more, rows.anchors[at]);
      sums_[at] += more;
    }
    zone_residuals_[rows.zone] += more[RowTerms::kZoneResidual % 4];
    zone_spreads_[rows.zone] += more[RowTerms::kSpread % 4];
    zones_ |= 1U << rows.zone;
    tail_marks_ |= rows.weight > kNoWeight ? rows.tail_marks : 0;
  }
  CALSWEEP_HOST_DEVICE void operator+=(const ClusterResiduals& more) {
    for (std::uint32_t at = 0; at < RowTerms::kQuads; ++at) sums_[at] += more.sums_[at];
    for (std::uint32_t zone = 0; zone < kZones; ++zone) {
      zone_residuals_[zone] += more.zone_residuals_[zone];
      zone_spreads_[zone] += more.zone_spreads_[zone];
    }
    zones_ |= more.zones_;
    tail_marks_ |= more.tail_marks_;
  }

  /// Calls `add(total, products)` for those of `totals` whose products can differ from 0.
  template <class Products, class Add>
  CALSWEEP_HOST_DEVICE void add_products(const ResidualSlice& slice, Products& totals,
                                         const Add& add) const {
    const double slope_spread = sum(RowTerms::kSpreadAbove) - sum(RowTerms::kSpreadBelow);
    // A bit for each four of features and each zone up to the four's last. One loop over these
    // keeps a warp's lanes in step, whichever zones their clusters have.
    std::uint32_t pending = (zones_ & 0xF) | (zones_ & 0xFF) << kZones | zones_ << 2 * kZones;
    for (; pending != 0; pending &= pending - 1) {
      const std::uint32_t bit = kernels::lowest_bit(pending), zone = bit % kZones,
                          at = bit / kZones;
      add(totals.seen[zone][at],
          features(zone_residuals_, sum(RowTerms::kSlope), at) * zone_residuals_[zone]);
      add(totals.implied[zone][at],
          features(zone_spreads_, slope_spread, at) * zone_spreads_[zone]);
    }
    const double above = sum(RowTerms::kAbove), below = sum(RowTerms::kBelow);
    const double spreads = sum(RowTerms::kSpreadAbove) * sum(RowTerms::kSpreadBelow);
    const double both_sides = spreads > 0 ? 1 : 0;
    add(totals.of_clusters[0],
        kernels::square(
            Quad::of(sum(RowTerms::kSlope),
                     sum(RowTerms::kResidual) - sum(RowTerms::kOne) * slice.mean_residual,
                     sum(RowTerms::kSpreadAbove), sum(RowTerms::kSpreadBelow))));
    add(totals.of_clusters[1],
        Quad::of(spreads, above * below, above * above, below * below) * both_sides);
    add_fit_products(slice, totals, add);
    for (std::uint32_t at = 0, marks = tail_marks_; marks != 0; ++at, marks >>= 4)
      add(totals.tails[at], Quad::of(marks & 1, marks >> 1 & 1, marks >> 2 & 1, marks >> 3 & 1));
  }

 private:
  [[nodiscard]] CALSWEEP_HOST_DEVICE double sum(RowTerms::Term term) const {
    return sums_[term / 4][term % 4];
  }
  /// Four of the features: zones, and in the last four the slope's.
  CALSWEEP_HOST_DEVICE static Quad features(const double* zones, double slope, std::uint32_t at) {
    static_assert(kZones % 4 == 2);
    const bool is_last = at + 1 == kFeatureQuads;
    return Quad::of(zones[4 * at], zones[4 * at + 1], is_last ? slope : zones[4 * at + 2],
                    zones[4 * at + 3]);
  }

  /// The one-step jackknife: (I - H)^-1 U.
  template <class Products, class Add>
  CALSWEEP_HOST_DEVICE void add_fit_products(const ResidualSlice& slice, Products& totals,
                                             const Add& add) const {
    const double level = 1 - sum(RowTerms::kLevelInformation);
    const double cross = sum(RowTerms::kCrossInformation);
    const double slope = 1 - sum(RowTerms::kSlopeInformation);
    const double determinant = level * slope - cross * cross;
    const double inverse = 1 / (determinant > 1e-5 ? determinant : 1e-5);
    const double of_level =
        inverse * (slope * sum(RowTerms::kLevelScore) + cross * sum(RowTerms::kSlopeScore));
    const double of_slope =
        inverse * (cross * sum(RowTerms::kLevelScore) + level * sum(RowTerms::kSlopeScore));
    // A change of more than twice the root of the rows, in standard errors, is as good as endless.
    if (determinant <= 1e-5 || of_level * of_level + of_slope * of_slope > 4 * slice.most_rows)
      return add(totals.of_clusters[3], Quad::of(0, 0, 1, 0));
    const Quad squares = kernels::square(
        Quad::of(slice.intercept_axis[0] * of_level + slice.intercept_axis[1] * of_slope, of_slope,
                 sum(RowTerms::kInterceptLever), sum(RowTerms::kSlopeLever)));
    add(totals.of_clusters[2], squares);
    add(totals.of_clusters[3],
        kernels::square(Quad::of(squares[2], squares[3], 0, 0)) / slice.most_rows);
  }

  Quad sums_[RowTerms::kQuads] = {};
  double zone_residuals_[4 * kFeatureQuads] = {}, zone_spreads_[4 * kFeatureQuads] = {};
  std::uint32_t zones_ = 0, tail_marks_ = 0;
};

/// The terms of a cell's non-events, after which come those of its events; its zone; and the
/// Tails' marks of each outcome.
struct CellPlace {
  std::uint32_t terms;
  std::uint16_t zone;
  std::uint8_t tail_marks[2];
};

struct SumResiduals : engine::PassOverEntries<SumResiduals> {
  using Sums = ClusterResiduals;

  const ResidualSlice* slices;
  const CellPlace* places;
  const RowTerms* terms;
  kernels::TotalsList<ResidualProducts<kernels::Exact<kernels::Quad>>> of_slices;

  CALSWEEP_HOST_DEVICE static bool skips(const Table& table, std::uint32_t at) {
    return table.is_lone_row(at);
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void add_entry(const Table& table, std::uint32_t at, std::uint32_t slice,
                                      const Take& take) const {
    const std::uint32_t total = table.total(at);
    const CellPlace place = places[total / 2];
    const RowTerms& own = terms[place.terms + total % 2];
    const std::uint32_t marks = places[total / 2].tail_marks[total % 2];
    if (table.masses == nullptr)
      return take(WeighedRows{own, place.zone, marks, 1.0 * table.rows[at], nullptr});
    const double weight = kernels::as_double(joined_mass(table, at)) * slices[slice].weight_of_mass;
    take(WeighedRows{own, place.zone, marks, weight, slices[slice].anchors});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    const ResidualSlice& slice = slices[group.part];
    sums.add_products(slice, totals[of_slices][group.part],
                      [&, unit = slice.unit](auto& total, const kernels::Quad& products) {
                        totals.add(total, products * unit);
                      });
  }

  /// A weighted term is rounded. So that the sweep's cuts cannot move it, the first of a group's
  /// entries with the same terms has the mass of them all, and the others have none.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t joined_mass(const Table& table,
                                                               std::uint32_t at) const {
    const kernels::IndexRange group = table.group_of(at);
    const std::uint32_t point = places[table.total(at) / 2].terms, outcome = table.total(at) % 2;
    const auto at_point = [&](std::uint32_t other) {
      return places[table.total(other) / 2].terms == point;
    };
    for (std::uint32_t other = at; other-- > group.first && at_point(other);) {
      if (table.total(other) % 2 == outcome) return 0;
    }
    std::uint64_t mass = table.mass(at);
    for (std::uint32_t other = at + 1; other < group.end() && at_point(other); ++other)
      mass += table.total(other) % 2 == outcome ? table.mass(other) : 0;
    return mass;
  }
};

}  // namespace calsweep::analyses
