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

/// Before and after are binned alike, so the edges may not follow the forecasts.
Rule held_out_ece_rule(const Plan& plan);

/// Tests each population and group over all periods. Every rank makes the same calls.
class Recalibration {
 public:
  Recalibration(const engine::StoredRows& rows, const Plan& plan, runtime::Checkpoint& checkpoint,
                engine::Workspace& work);

  /// These three take a batch in turn, each after the round of the one before has run. The profiles
  /// are those of the catalog's slices from `first` on.
  void start(std::size_t first, std::span<const engine::Profile> profiles, engine::Round& round);
  void add_to(engine::Round& second);
  void finish(const engine::Round& second, std::span<const SliceTimes> times);
  /// A gain is not claimed for a slice whose gap its open rows could explain.
  void withhold(const std::function<bool(std::size_t slice)>& is_unfinished);

  Rows<RecalibrationRow> scores;
  Rows<RecalibrationMapRow> maps;
  Rows<FinalMapRow> final_maps;

 private:
  void add_rows(const slicing::Slice& slice, const Trial& trial);
  /// After that slice's `add_rows`.
  void add_temperature(const slicing::Slice& slice, const Trial& trial, const Shock& shock);

  const engine::StoredRows& rows_;
  double confidence_;
  runtime::Checkpoint& checkpoint_;
  engine::Workspace& work_;
  Rule rule_;
  ChosenSplit split_;
  std::optional<Trials> trials_;
  std::vector<Trial> finished_;  ///< Of the batch's first slices.
  std::size_t first_in_batch_ = 0;
};

}  // namespace calsweep::analyses
