// Which clusters the maps are fitted on, and which judge them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyses/recalibration/held_out_sums.hpp"
#include "engine/store/stored_rows.hpp"

namespace calsweep::analyses {

struct ChosenSplit : Split {
  std::vector<Time> starts = {};  ///< What `group_starts` will point to.
};

/// At the time that best halves the clusters, or into folds if no time leaves a tenth of them on
/// each side.
ChosenSplit choose_split(const engine::StoredRows& rows, engine::Workspace& work);

/// The first time that is held out, as ISO 8601 text. Empty if the split is not by time.
std::string held_out_from(const Split& split);

}  // namespace calsweep::analyses
