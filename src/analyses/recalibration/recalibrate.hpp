// The held-out recalibration test. docs/recalibration.md describes it.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "analyses/recalibration/trial.hpp"
#include "calsweep/plan.hpp"
#include "core/result_rows.hpp"
#include "engine/binning/profile.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::analyses {

/// Tests each population and group over all periods. Every rank makes the same calls.
class Recalibration {
 public:
  Recalibration(const engine::StoredRows& rows, const Plan& plan, runtime::Checkpoint& checkpoint,
                engine::Workspace& work);

  /// The profiles are those of the catalog's slices from `first` on.
  void add(std::size_t first, std::span<const engine::Profile> profiles);
  /// A gain is not claimed for a slice whose gap its open rows could explain.
  void withhold(const std::function<bool(std::size_t slice)>& is_unfinished);

  Rows<RecalibrationRow> scores;
  Rows<RecalibrationMapRow> maps;
  Rows<FinalMapRow> final_maps;

 private:
  void test(std::size_t first, std::span<const TrialCells> cells);
  void add_rows(const slicing::Slice& slice, const Trial& trial);

  const engine::StoredRows& rows_;
  double confidence_;
  runtime::Checkpoint& checkpoint_;
  engine::Workspace& work_;
  Rule rule_;
  kernels::Split split_;
};

}  // namespace calsweep::analyses
