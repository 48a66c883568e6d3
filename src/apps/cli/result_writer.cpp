#include "apps/cli/result_writer.hpp"

namespace calsweep::apps {

ResultWriter::ResultWriter(const plan::Instructions& instructions)
    : instructions_(instructions),
      folder_(instructions.out, instructions.force, static_cast<int>(instructions.threads)),
      report_(instructions.plan),
      diagrams_(instructions.plan, folder_) {}

void ResultWriter::add(const TablePiece& rows) {
  folder_.append(rows);
  if (!instructions_.no_report) report_.add(rows);
  if (instructions_.plan.diagrams == "all") diagrams_.add(rows);
}

void ResultWriter::publish(const RunAccount& account) {
  folder_.write_file("run.json", account.notes.json);
  if (!instructions_.no_report) {
    const results::report::ReportFiles files = report_.finish(account.record, account.notes);
    folder_.write_file("report.html", files.html);
    folder_.write_file("diagram.svg", files.svg);
    if (!files.sweep_svg.empty()) folder_.write_file("sweep.svg", files.sweep_svg);
  }
  folder_.publish();
}

}  // namespace calsweep::apps
