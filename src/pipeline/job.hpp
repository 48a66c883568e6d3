// What is settled before any row is read: the checked plan, the open archive, and the budget.
#pragma once

#include <optional>

#include "analyses/assumptions/shared_outcomes.hpp"
#include "engine/bootstrap/resample.hpp"
#include "pipeline/device_choice.hpp"
#include "pipeline/fail_condition.hpp"
#include "pipeline/run_engine.hpp"

namespace calsweep::pipeline {

class Job {
 public:
  /// Throws InputError.
  Job(const input::Origins& source, const Plan& plan, const Resources& resources,
      runtime::Team& team, runtime::Reporter& reporter);

  /// Tells what the whole archive shows of the input, where that may not be what the user thinks.
  void note_surprises(const engine::ResampledSlice& whole) const;
  /// The same of a group that seems not to be in percent. The whole archive comes first.
  void note_scale(const slicing::Slice& slice, const engine::Profile& profile);
  /// Fills in how the run worked.
  void describe(const engine::StoredRows& rows, const engine::Workspace& work,
                RunRecord& record) const;

  engine::RuleSet rules;
  FailCondition fail_condition;
  std::vector<input::ListedColumn> columns;
  slicing::Slicer slicer;
  input::Archive archive;
  Workload workload;
  engine::Host host;
  std::optional<analyses::SharedOutcomes> shared_outcomes;  ///< Rank 0 alone looks for them.

 private:
  const Plan& plan_;
  std::optional<Time> as_of_;
  bool whole_passes_one_ = false;
  int low_groups_ = 0;
};

}  // namespace calsweep::pipeline
