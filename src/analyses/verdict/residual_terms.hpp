// What each row of a slice adds to its cluster's residual sums, and what comes of their products.
#pragma once

#include <span>
#include <vector>

#include "analyses/verdict/points.hpp"
#include "analyses/verdict/residuals.hpp"
#include "analyses/verdict/residuals_over_time.hpp"

namespace calsweep::analyses {

/// A slice's part of SumRowsOverTime.
struct TimedPoints {
  std::vector<Tick> last_ticks;
  std::vector<TimedTerms> terms;  ///< [point][outcome]
  kernels::Quad scales;           ///< What the terms were multiplied by.
};

class ResidualTerms {
 public:
  ResidualTerms() = default;
  ResidualTerms(const engine::SliceBins& bins, bool clustered);

  [[nodiscard]] const ResidualSlice& constants() const { return constants_; }
  /// [point][outcome]
  [[nodiscard]] std::span<const RowTerms> terms() const { return terms_; }
  /// Of the cells that end before these segments.
  [[nodiscard]] std::vector<CellPlace> places(std::span<const std::uint32_t> cell_ends) const;
  [[nodiscard]] TimedPoints timed_points() const;

  /// With every row a cluster of its own.
  [[nodiscard]] Residuals of_rows() const;
  /// `lone_rows` counts, for each of the terms, the clusters of one row that `counts` lacks.
  [[nodiscard]] Residuals of_clusters(const ResidualProducts<kernels::Exact<kernels::Quad>>& counts,
                                      std::span<const std::uint64_t> lone_rows) const;

 private:
  void lay_out_zones();
  void add_test_terms();
  void add_fit_terms(LogisticLine line);
  void add_tails();
  void add_skill_variance();
  void choose_units();

  std::vector<Point> points_;
  std::vector<std::uint32_t> zone_of_point_;
  std::vector<RowTerms> terms_;
  ResidualSlice constants_;
  Residuals residuals_;
};

}  // namespace calsweep::analyses
