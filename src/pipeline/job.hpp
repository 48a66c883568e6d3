// What is settled before any row is read: the checked plan, the open archive, and the budget.
#pragma once

#include <memory>

#include "engine/binning/slice_bins.hpp"
#include "pipeline/device_choice.hpp"
#include "pipeline/run_engine.hpp"

namespace calsweep::pipeline {

class Job {
 public:
  /// Throws InputError.
  Job(const ArchiveSource& source, const Plan& plan, const Resources& resources,
      runtime::Team& team, runtime::Monitor& monitor);

  /// Fills in how the run worked.
  void describe(const engine::StoredRows& rows, const engine::Workspace& work,
                RunRecord& record) const;

  engine::RuleSet rules;
  slicing::Slicer slicer;
  std::unique_ptr<input::Archive> archive;
  Workload workload;
  engine::Host host;

 private:
  const Plan& plan_;
};

}  // namespace calsweep::pipeline
