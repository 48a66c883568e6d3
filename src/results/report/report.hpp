// report.html, diagram.svg and sweep.svg, from the tables as they stream past.
#pragma once

#include <memory>
#include <string>

#include "calsweep/analyze.hpp"
#include "core/table_piece.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results::report {

/// What the command line knows of a run, beside its tables and its record.
struct RunNotes {
  bool locked = false;
  Summary summary{0};
  std::string json;  ///< The text of run.json.
};

struct ReportFiles {
  std::string html;
  std::string svg;
  std::string sweep_svg;  ///< Empty if there is no sweep.
};

/// It holds a few megabytes at most, however many slices there are.
class Report {
 public:
  explicit Report(const Plan& plan);
  ~Report();

  void add(const TablePiece& piece);
  [[nodiscard]] ReportFiles finish(const RunRecord& record, const RunNotes& notes) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace calsweep::results::report
