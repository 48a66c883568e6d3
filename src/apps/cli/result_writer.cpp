#include "apps/cli/result_writer.hpp"

namespace calsweep::apps {

ResultWriter::ResultWriter(const plan::Job& job)
    : job_(job),
      folder_(job.out, job.force, static_cast<int>(job.threads)),
      report_(job.plan),
      diagrams_(job.plan, folder_) {}

void ResultWriter::add(const TablePiece& rows) {
  folder_.append(rows);
  if (!job_.no_report) report_.add(rows);
  if (job_.plan.diagrams == "all") diagrams_.add(rows);
}

void ResultWriter::publish(const RunAccount& account) {
  folder_.write_file("run.json", account.notes.json);
  if (!job_.no_report) {
    const results::report::ReportFiles files = report_.finish(account.record, account.notes);
    folder_.write_file("report.html", files.html);
    folder_.write_file("diagram.svg", files.svg);
  }
  folder_.publish();
}

}  // namespace calsweep::apps
