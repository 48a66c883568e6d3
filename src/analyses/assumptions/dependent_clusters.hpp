// Whether clusters that are near in time err together, which resampling them takes not to happen.
#pragma once

#include <optional>
#include <string>

#include "analyses/range_gap.hpp"
#include "core/result_rows.hpp"
#include "engine/store/day_sums.hpp"

namespace calsweep::analyses {

struct DependentClusters {
  static constexpr FindingKind kKind = {"dependent_clusters", "Clusters move together in time",
                                        FindingKind::Role::doubt};
  ForecastRange range;
  /// Empty if the clusters are themselves blocks of time, and `size` is their autocorrelation.
  /// Otherwise `size` is the variance by this unit over that by cluster.
  std::string_view unit;
  double size;
  std::size_t blocks;
  std::string time_column;  ///< If it is not that of --time.

  [[nodiscard]] std::string evidence() const {
    const std::string cause = unit.empty()
                                  ? fmt::format(
                                        "Each cluster errs as the one before it did "
                                        "(autocorrelation {:.2f}, over {} clusters).",
                                        size, count_text(blocks))
                                  : fmt::format(
                                        "Clusters of one {0} err together: residuals vary {1:.1f} "
                                        "times as much by {0} as independent clusters would.",
                                        unit, size);
    return cause + " So P-values are too small, and intervals too narrow.";
  }
  [[nodiscard]] std::string next_step() const;
};

/// `variance` is that of the sum of all residuals, if the clusters are independent.
std::optional<DependentClusters> dependent_clusters(const engine::DaySums& days, double variance,
                                                    const std::string& time_column);

}  // namespace calsweep::analyses
