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
  /// Throws InputError. `settle` must follow before the job is run.
  Job(input::Origins source, const Plan& given, const Resources& resources, runtime::Team& team,
      runtime::Reporter& reporter);

  /// If no column was named or is called the question: the one whose labels share outcomes.
  [[nodiscard]] std::optional<analyses::SharedOutcomes> question_search() const;
  /// Learns what must be known of the whole archive before any row is counted.
  void settle(std::optional<analyses::SharedOutcomes> searched);

  /// Throws InputError if most forecasts are late.
  static void require_timely(const engine::StoredRows& rows);
  /// Tells what the whole archive shows of the input, where that may not be what the user thinks.
  void note_surprises(const engine::ResampledSlice& whole) const;
  /// Fills in how the run worked.
  void describe(const engine::StoredRows& rows, const engine::Workspace& work,
                RunRecord& record) const;

  engine::RuleSet rules;
  FailCondition fail_condition;
  input::Origins origins;
  std::vector<input::ListedColumn> columns;
  Plan plan;  ///< It names the columns that were found.
  slicing::Slicer slicer;
  input::Archive archive;
  Workload workload;
  engine::Host host;
  std::optional<analyses::SharedOutcomes> shared_outcomes;  ///< Of a column that is no question.

 private:
  std::optional<Time> as_of_;
  bool found_question_ = false;
};

}  // namespace calsweep::pipeline
