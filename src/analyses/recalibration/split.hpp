// Which clusters the maps are fitted on, and which judge them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analyses/recalibration/held_out_sums.hpp"
#include "engine/clusters/round.hpp"

namespace calsweep::analyses {

inline constexpr std::uint64_t kFewestClustersOnSide = 20;

struct ChosenSplit : Split {
  std::vector<Time> starts = {};  ///< What `group_starts` will point to.

  /// For that round's passes.
  [[nodiscard]] Split placed_in(engine::Round& round) const;
  /// From each fold's `clusters`: the fewest that a map is fitted on, and those judged.
  template <class Fold>
  [[nodiscard]] std::array<std::uint64_t, 2> fitted_and_judged(std::span<const Fold> sizes) const {
    std::uint64_t all = 0, of_judged = 0, most_judged = 0;
    for (const Fold& fold : sizes) all += fold.clusters;
    for (const Fold& fold : sizes.subspan(first_judged())) {
      of_judged += fold.clusters;
      most_judged = std::max(most_judged, fold.clusters);
    }
    return {all - most_judged, of_judged};
  }
};

/// At the time that best halves the clusters, or into folds if no time leaves a tenth of them on
/// each side.
ChosenSplit choose_split(const engine::StoredRows& rows, engine::Workspace& work);

/// The first time that is held out, as ISO 8601 text. Empty if the split is not by time.
std::string held_out_from(const Split& split);

}  // namespace calsweep::analyses
