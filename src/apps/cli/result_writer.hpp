// Everything that goes into a result folder, for the command and for Python's `save`.
#pragma once

#include "apps/cli/run_json.hpp"
#include "results/files/result_folder.hpp"
#include "results/report/slice_diagrams.hpp"

namespace calsweep::apps {

class ResultWriter {
 public:
  /// Refuses at once a `job.out` that may not or cannot be written. The job must outlive it.
  explicit ResultWriter(const plan::Job& job);

  void add(const TablePiece& rows);
  /// Until this is called, nothing is at `job.out`.
  void publish(const RunAccount& account);

 private:
  const plan::Job& job_;
  results::ResultFolder folder_;
  results::report::Report report_;
  results::report::SliceDiagrams diagrams_;
};

}  // namespace calsweep::apps
