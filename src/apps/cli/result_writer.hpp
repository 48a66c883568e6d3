// Everything that goes into a result folder, for the command and for Python's `save`.
#pragma once

#include "apps/cli/run_json.hpp"
#include "results/files/result_folder.hpp"
#include "results/report/slice_diagrams.hpp"

namespace calsweep::apps {

class ResultWriter {
 public:
  /// Refuses at once a folder that may not or cannot be written. The instructions must outlive it.
  explicit ResultWriter(const plan::Instructions& instructions);

  void add(const TablePiece& rows);
  /// Until this is called, nothing is at `instructions.out`.
  void publish(const RunAccount& account);

 private:
  const plan::Instructions& instructions_;
  results::ResultFolder folder_;
  results::report::Report report_;
  results::report::SliceDiagrams diagrams_;
};

}  // namespace calsweep::apps
