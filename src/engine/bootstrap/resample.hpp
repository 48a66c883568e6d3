// The bootstrap of a batch of slices, by cluster or by row.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/bootstrap/replicates.hpp"
#include "engine/bootstrap/shared_entries.hpp"
#include "engine/support/cluster_support.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::engine {

/// All that the engine knows of a slice.
struct ResampledSlice {
  std::size_t index;  ///< In the catalog.
  const SliceBins& bins;
  const Support& support;
  Replicates replicates;
};

/// Its slices have their bins at once, their support after a round, and their replicates last. The
/// replicates are valid until the next batch has any.
class ResampledBatch {
 public:
  /// The profiles are those of the catalog's slices from `first` on.
  ResampledBatch(const StoredRows& rows, std::size_t first, std::span<const Profile> profiles,
                 const RuleSet& rules, const Plan& plan, Workspace& work);

  /// With clusters, has the round count the support and keep the entries for the bootstrap. What
  /// is returned lasts until `take_support`.
  ClusterSupport* add_to(Round& round);
  void take_support();
  void resample(runtime::Checkpoint& checkpoint);

  [[nodiscard]] std::span<const ResampledSlice> slices() const { return slices_; }
  /// Whether neighbouring probabilities share a total in the replicates of any slice.
  [[nodiscard]] bool pools_strata() const;

 private:
  bool clustered_, has_replicates_;
  bool ranks_split_entries_ = false;
  std::span<const slicing::Slice> catalog_slices_;
  Workspace& work_;
  std::vector<SliceBins> bins_;
  std::vector<SliceLayout> layouts_;
  kernels::TotalSums sums_;
  std::optional<SharedEntries> shared_;
  std::optional<ClusterSupport> counted_;
  std::vector<Support> supports_;
  std::vector<ResampledSlice> slices_;
};

}  // namespace calsweep::engine
