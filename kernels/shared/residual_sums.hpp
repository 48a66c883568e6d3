// Sums over clusters of products of their residuals: all that a slice's verdict, slope and rho
// need beyond its profile. docs/methods.md has the formulas.
#pragma once

#include "kernels/shared/entries.hpp"

namespace calsweep::kernels {

inline constexpr std::uint32_t kZones = 10;
/// The zones, and then the centred logit x.
inline constexpr std::uint32_t kFeatures = kZones + 1;

/// What a row adds to its cluster's sums. e is its residual, and s the deviation that calibration
/// implies. "Centred" takes off the row's share of the slice's own sum. Each is rounded so that any
/// sum of a slice's terms is exact.
struct alignas(64) RowTerms {
  enum Term : std::uint8_t {
    kSlope,  ///< e x, centred.
    kAbove,  ///< The same with max(x, 0), and with max(-x, 0).
    kBelow,
    kSpreadAbove,  ///< s max(x, 0), and s max(-x, 0).
    kSpreadBelow,
    kLevelScore,  ///< The logistic fit's scores and information, where the slice's is the identity.
    kSlopeScore,
    kLevelInformation,
    kCrossInformation,
    kSlopeInformation,
    kInterceptLever,  ///< How far the row can move each estimate.
    kSlopeLever,
    kZoneResidual,  ///< e, centred in its zone.
    kSpread,
    kResidual,
    kSquare,
    kTerms
  };
  float of[kTerms];
};

/// A total's terms, and the zone and the primary bin that it is in.
struct TotalPlace {
  std::uint32_t terms;
  std::uint32_t zone;
  std::uint32_t bin;
};

/// What is summed over the clusters, besides the products of features.
enum ClusterProduct : std::uint8_t {
  kSlopeSquare,
  kSpreadAboveSquare,
  kSpreadBelowSquare,
  kSpreadsProduct,
  kSidesProduct,  ///< These three are of clusters with rows on both sides of x = 0.
  kAboveSquare,
  kBelowSquare,
  kInterceptChange,  ///< The squared change when the cluster is left out.
  kSlopeChange,
  kInterceptReach,  ///< The squared lever, and the square of that.
  kInterceptReachSquare,
  kSlopeReach,
  kSlopeReachSquare,
  kGapSquare,
  kRowResidualSquare,  ///< This and the sums for rho take no notice of weights.
  kZonePairs,          ///< Rho is the first of each two over the second.
  kZoneSquares,
  kBinPairs,
  kBinSquares,
  kClusterPairs,
  kClusterSquares,
  kIndispensable,  ///< Positive if the fit would not exist without some cluster.
};

/// Row z < kZones holds a zone's centred residual times each feature's, and from kSpreadLanes on
/// the same for s. The last row holds each ClusterProduct.
inline constexpr std::uint32_t kProductLanes = 24;
inline constexpr std::uint32_t kSpreadLanes = kProductLanes / 2;
template <class Value>
struct ProductRows {
  Value rows[kZones + 1][kProductLanes];
};

/// Clusters of up to this many rows are summed apart from the larger ones, in a finer unit.
inline constexpr std::uint32_t kSmallCluster = 1024;

struct ResidualSlice {
  double mean_residual = 0;
  double weight_of_mass = 1;
  double intercept_axis[2] = {};  ///< A unit vector, over the level and the slope.
  /// For small clusters and for large ones: the most rows, and the counts in a product of 1.
  double most_rows[2] = {};
  double counts_in_one[2] = {};
};

/// The rows of a cluster that are in one zone, or in one bin.
struct ResidualRun {
  double rows = 0, residual = 0, squares = 0;
  double pair_sum = 0, square_sum = 0;  ///< Over the finished runs of more than one row.

  /// `ends` is 1 at the run's last entry, and otherwise 0. A branch would be guessed wrong.
  CALSWEEP_HOST_DEVICE void add(double count, const RowTerms& terms, double ends) {
    rows += count;
    residual += count * terms.of[RowTerms::kResidual];
    squares += count * terms.of[RowTerms::kSquare];
    const double counted = static_cast<double>(rows > 1) * ends;
    pair_sum += counted * (residual * residual - squares) / (rows - counted);
    square_sum += counted * squares;
    rows *= 1 - ends;
    residual *= 1 - ends;
    squares *= 1 - ends;
  }
};

/// One cluster's sums in one slice.
class ClusterResiduals {
 public:
  /// `next` is the place of the cluster's next entry.
  CALSWEEP_HOST_DEVICE void add(double rows, double weight, const RowTerms& terms, TotalPlace place,
                                TotalPlace next) {
    CALSWEEP_LANES
    for (std::size_t term = 0; term < RowTerms::kTerms; ++term)
      sums_[term] += weight * terms.of[term];
    features_[place.zone] += weight * terms.of[RowTerms::kZoneResidual];
    features_[kSpreadLanes + place.zone] += weight * terms.of[RowTerms::kSpread];
    weight_ += weight;
    row_residual_ += rows * terms.of[RowTerms::kResidual];
    row_squares_ += rows * terms.of[RowTerms::kSquare];
    zones_ |= 1U << place.zone;
    size_ += rows;
    in_zone_.add(rows, terms, static_cast<double>(next.zone != place.zone));
    in_bin_.add(rows, terms, static_cast<double>(next.bin != place.bin));
  }
  CALSWEEP_HOST_DEVICE static TotalPlace nowhere() { return {~0U, ~0U, ~0U}; }

  [[nodiscard]] CALSWEEP_HOST_DEVICE int size_class() const {
    return size_ > kSmallCluster ? 1 : 0;
  }

  /// Calls `take(row, lane, product)` for the products that can differ from 0.
  template <class Take>
  CALSWEEP_HOST_DEVICE void finish(const ResidualSlice& slice, const Take& take) {
    features_[kZones] = sums_[RowTerms::kSlope];
    features_[kSpreadLanes + kZones] =
        sums_[RowTerms::kSpreadAbove] - sums_[RowTerms::kSpreadBelow];
    for (std::uint32_t zones = zones_; zones != 0; zones &= zones - 1) {
      const std::uint32_t zone = lowest_bit(zones);
      const double residual = features_[zone];
      const double spread = features_[kSpreadLanes + zone];
      CALSWEEP_LANES
      for (std::size_t lane = 0; lane < kProductLanes; ++lane) {
        take(zone, lane, features_[lane] * (lane < kSpreadLanes ? residual : spread));
      }
    }
    double products[kProductLanes] = {};
    add_test_products(slice, products);
    add_fit_products(slice, products);
    CALSWEEP_LANES
    for (std::size_t lane = 0; lane < kProductLanes; ++lane) take(kZones, lane, products[lane]);
  }

 private:
  CALSWEEP_HOST_DEVICE static double square(double value) { return value * value; }

  CALSWEEP_HOST_DEVICE void add_test_products(const ResidualSlice& slice, double* products) const {
    products[kSlopeSquare] = square(sums_[RowTerms::kSlope]);
    products[kSpreadAboveSquare] = square(sums_[RowTerms::kSpreadAbove]);
    products[kSpreadBelowSquare] = square(sums_[RowTerms::kSpreadBelow]);
    products[kSpreadsProduct] = sums_[RowTerms::kSpreadAbove] * sums_[RowTerms::kSpreadBelow];
    const auto both_sides = static_cast<double>(products[kSpreadsProduct] > 0);
    products[kSidesProduct] = both_sides * sums_[RowTerms::kAbove] * sums_[RowTerms::kBelow];
    products[kAboveSquare] = both_sides * square(sums_[RowTerms::kAbove]);
    products[kBelowSquare] = both_sides * square(sums_[RowTerms::kBelow]);
    products[kGapSquare] = square(sums_[RowTerms::kResidual] - weight_ * slice.mean_residual);
    products[kRowResidualSquare] = square(row_residual_);
    products[kZonePairs] = in_zone_.pair_sum;
    products[kZoneSquares] = in_zone_.square_sum;
    products[kBinPairs] = in_bin_.pair_sum;
    products[kBinSquares] = in_bin_.square_sum;
    const auto has_pairs = static_cast<double>(size_ > 1);
    products[kClusterSquares] = has_pairs * row_squares_;
    products[kClusterPairs] =
        has_pairs * (square(row_residual_) - row_squares_) / (size_ - has_pairs);
  }

  /// The one-step jackknife: (I - H)^-1 U.
  CALSWEEP_HOST_DEVICE void add_fit_products(const ResidualSlice& slice, double* products) const {
    const double level = 1 - sums_[RowTerms::kLevelInformation];
    const double cross = sums_[RowTerms::kCrossInformation];
    const double slope = 1 - sums_[RowTerms::kSlopeInformation];
    const double determinant = level * slope - cross * cross;
    const double inverse = 1 / (determinant > 1e-5 ? determinant : 1e-5);
    const double of_level =
        inverse * (slope * sums_[RowTerms::kLevelScore] + cross * sums_[RowTerms::kSlopeScore]);
    const double of_slope =
        inverse * (cross * sums_[RowTerms::kLevelScore] + level * sums_[RowTerms::kSlopeScore]);
    const double most_rows = size_class() == 0 ? slice.most_rows[0] : slice.most_rows[1];
    // The second bound keeps the counters from overflowing.
    if (determinant <= 1e-5 || square(of_level) + square(of_slope) > 4 * most_rows) {
      products[kIndispensable] = 1;
      return;
    }
    products[kInterceptChange] =
        square(slice.intercept_axis[0] * of_level + slice.intercept_axis[1] * of_slope);
    products[kSlopeChange] = square(of_slope);
    products[kInterceptReach] = square(sums_[RowTerms::kInterceptLever]);
    products[kSlopeReach] = square(sums_[RowTerms::kSlopeLever]);
    products[kInterceptReachSquare] = square(products[kInterceptReach]) / most_rows;
    products[kSlopeReachSquare] = square(products[kSlopeReach]) / most_rows;
  }

  double sums_[RowTerms::kTerms] = {};
  double features_[kProductLanes] = {};
  ResidualRun in_zone_, in_bin_;
  double size_ = 0, weight_ = 0, row_residual_ = 0, row_squares_ = 0;
  std::uint32_t zones_ = 0;
};

/// A slice's products as signed counts: of small clusters, and of large ones.
struct ResidualCounts {
  ProductRows<std::uint64_t> of_class[2];
};

struct ResidualLists {
  const ResidualSlice* slices;
  const TotalPlace* places;
  const RowTerms* terms;

  CALSWEEP_HOST_DEVICE void count(const Entries& entries, const ClusterInSlice& cluster,
                                  ResidualCounts& counts) const {
    ClusterResiduals sums;
    const IndexRange own = cluster.entries;
    TotalPlace place = places[entries.total(own.first)];
    for (std::uint32_t at = own.first; at + 1 < own.end(); ++at) {
      const TotalPlace next = places[entries.total(at + 1)];
      sums.add(entries.rows[at], entries.rows[at], terms[place.terms], place, next);
      place = next;
    }
    const double rows = entries.rows[own.end() - 1];
    sums.add(rows, rows, terms[place.terms], place, ClusterResiduals::nowhere());
    add_products(sums, slices[cluster.slice], counts);
  }

  /// Weighted terms are not exact, so entries that only the sweep tells apart are joined first.
  CALSWEEP_HOST_DEVICE void count_weighted(const Entries& entries, const ClusterInSlice& cluster,
                                           ResidualCounts& counts) const {
    ClusterResiduals sums;
    const ResidualSlice& slice = slices[cluster.slice];
    std::uint64_t rows = 0, events = 0, mass = 0, event_mass = 0;
    for (std::uint32_t at = cluster.entries.first; at < cluster.entries.end(); ++at) {
      const TotalPlace place = places[entries.total(at)];
      const TotalPlace next = at + 1 < cluster.entries.end() ? places[entries.total(at + 1)]
                                                             : ClusterResiduals::nowhere();
      rows += entries.rows[at];
      mass += entries.mass(at);
      events += std::uint64_t{entries.rows[at]} * (place.terms % 2);
      event_mass += entries.mass(at) * (place.terms % 2);
      if (next.terms / 2 == place.terms / 2 && next.bin == place.bin) continue;
      for (std::uint32_t outcome = events == rows ? 1 : 0; outcome <= (events > 0 ? 1U : 0U);
           ++outcome) {
        const auto own_mass =
            static_cast<std::int64_t>(outcome == 0 ? mass - event_mass : event_mass);
        sums.add(static_cast<std::uint32_t>(outcome == 0 ? rows - events : events),
                 static_cast<double>(own_mass) * slice.weight_of_mass,
                 terms[place.terms / 2 * 2 + outcome], place,
                 outcome == 0 && events > 0 ? place : next);
      }
      rows = events = mass = event_mass = 0;
    }
    add_products(sums, slice, counts);
  }

  CALSWEEP_HOST_DEVICE static void add_products(ClusterResiduals& sums, const ResidualSlice& slice,
                                                ResidualCounts& counts) {
    const double unit = slice.counts_in_one[sums.size_class()];
    ProductRows<std::uint64_t>& own_counts = counts.of_class[sums.size_class()];
    sums.finish(slice, [&](std::uint32_t row, std::size_t lane, double product) {
      add(own_counts.rows[row][lane], static_cast<std::int64_t>(product * unit));
    });
  }
};

}  // namespace calsweep::kernels
