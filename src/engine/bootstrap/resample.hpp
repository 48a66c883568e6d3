// The bootstrap of a batch of slices, by cluster or by row.
#pragma once

#include <span>
#include <vector>

#include "engine/bootstrap/replicates.hpp"
#include "engine/bootstrap/support.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::engine {

/// All that the engine knows of a slice.
struct ResampledSlice {
  std::size_t index;  ///< In the catalog.
  const SliceBins& bins;
  const Support& support;
  Replicates replicates;
};

/// It is valid until the next one is made.
class ResampledBatch {
 public:
  /// The profiles are those of the catalog's slices from `first` on.
  ResampledBatch(const StoredRows& rows, std::size_t first, std::span<const Profile> profiles,
                 const RuleSet& rules, const Plan& plan, runtime::Checkpoint& checkpoint,
                 Workspace& work);

  [[nodiscard]] std::span<const ResampledSlice> slices() const { return slices_; }
  /// Whether neighbouring probabilities shared a total in the replicates of any slice.
  [[nodiscard]] bool pools_strata() const { return pools_strata_; }

 private:
  std::vector<SliceBins> bins_;
  std::vector<SliceLayout> layouts_;
  std::vector<Support> supports_;
  std::vector<ResampledSlice> slices_;
  bool pools_strata_ = false;
};

}  // namespace calsweep::engine
