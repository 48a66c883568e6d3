// What to look at next. docs/study.md describes the tests.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>

#include "calsweep/plan.hpp"
#include "calsweep/table.hpp"
#include "engine/bootstrap/evidence.hpp"
#include "slicing/slices.hpp"

namespace calsweep::analyses {

/// In the order of `FindingKind`, which is the order within a slice.
inline constexpr std::array<std::string_view, 6> kFindingKinds = {
    "repeated_gap",      "period_gap",      "selection_gap",
    "binning_sensitive", "uneven_coverage", "sparse"};

/// With clusters, gaps are tested only if there are this many replicates.
inline constexpr std::size_t kFindingReplicates = 50;

class Findings {
 public:
  /// The catalog must outlive this.
  Findings(const Plan& plan, const slicing::SliceCatalog& catalog);
  ~Findings();

  /// Takes the slices in the catalog's order. One with no resolved rows may be left out.
  void add(std::size_t slice, const engine::SliceEvidence& evidence);

  /// The whole table "findings".
  Table finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace calsweep::analyses
