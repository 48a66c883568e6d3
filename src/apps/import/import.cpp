#include "apps/import/import.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "apps/import/archive_chunks.hpp"
#include "apps/import/destination.hpp"
#include "apps/import/merged_table.hpp"
#include "input/checksum.hpp"
#include "input/decode/scale_advice.hpp"

namespace calsweep::apps {
namespace {

/// The file, the place of the first row, and which copy of those rows it is.
using BatchKey = std::tuple<std::size_t, std::uint64_t, std::size_t>;

struct BatchRows {
  std::uint64_t first = 0;
  std::size_t count = 0;
};

/// What the first pass learns.
struct TableSurvey {
  std::vector<Survey> columns;
  /// By file and place, so that in the second pass each batch knows where its rows go.
  std::map<BatchKey, BatchRows> batches;
  std::vector<input::ScaleClues> clues;  ///< By file.
  input::Fault ragged;
  std::uint64_t rows = 0;
  std::vector<std::uint64_t> end_rows;  ///< By file.
};

TableSurvey survey_table(const MergedTable& table) {
  TableSurvey whole;
  whole.columns.resize(table.columns.size());
  whole.end_rows.resize(table.files());
  std::mutex mutex;
  table.read("surveying", [&](std::size_t file, const input::ColumnBatch& batch, auto columns) {
    std::vector<Survey> surveys(columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      surveys[at].add(columns[at].cells, columns[at].reading, batch, file);
    }
    const std::scoped_lock lock(mutex);
    for (std::size_t at = 0; at < columns.size(); ++at) whole.columns[at].merge(surveys[at]);
    whole.clues.resize(std::max(whole.clues.size(), file + 1));
    for (const Survey& survey : surveys) whole.clues[file] += survey.clues;
    if (batch.rows > 0) whole.batches[{file, batch.place(0), batch.copy}].count = batch.rows;
    if (!batch.skipped_lines.empty()) {
      whole.ragged.merge({batch.skipped_lines.size(), file, batch.skipped_lines[0]});
    }
  });
  for (auto& [start, rows] : whole.batches) {
    rows.first = whole.rows;
    whole.rows += rows.count;
    whole.end_rows[std::get<0>(start)] = whole.rows;
  }
  return whole;
}

/// Throws if the column cannot be kept, and says so if it is kept only as text.
void judge_column(const MergedTable& table, const MergedColumn& column, const Survey& survey,
                  ImportReport& report) {
  const auto where = [&](const input::Fault& fault) {
    return fmt::format("{}, column {}", table.where(fault), input::in_quotes(column.name));
  };
  if (survey.nul.count > 0) {
    throw InputError(where(survey.nul) +
                     ": the text holds a NUL, which HDF5 cannot store. Remove it.");
  }
  if (survey.ambiguous.count > 0) {
    throw InputError(fmt::format(
        "{}: the order of day and month in {} is not settled, or differs from that of other rows. "
        "Pass --date-order dmy or --date-order mdy.",
        where(survey.ambiguous), input::in_quotes(survey.ambiguous.value.data())));
  }
  constexpr std::array kTypes = {"int64", "float64", "time", "text", "text"};
  constexpr std::array kMeanings = {"", "probability", "number or truth value", "time"};
  const StoredAs type = survey.choose(column.meaning);
  report.columns.push_back({column.name, kTypes[static_cast<int>(type)]});
  const input::Fault& fault =
      column.meaning == Meaning::time ? survey.untimely : survey.unconverted;
  if (column.meaning == Meaning::other || type < StoredAs::text || fault.count == 0) return;
  report.warnings.push_back(fmt::format("{}: {} is no {}, so the column is stored as text.",
                                        where(fault), input::in_quotes(fault.value.data()),
                                        kMeanings[static_cast<int>(column.meaning)]));
}

/// In one archive, fractions could no longer be told from percents by their file.
void require_one_scale(const MergedTable& table, const TableSurvey& survey, const InputPlan& plan) {
  input::ScaleClues whole;
  std::vector<input::AuditedFile> files;
  for (const input::ScaleClues& own : survey.clues) {
    whole += own;
    files.push_back({table.file_name(files.size())});
  }
  input::Scale scale = input::scale_of(plan);
  // The scale need not be named before the archive is analysed. A few values above 1 are strays.
  if (scale.is_unit() && 20 * whole.above_one > whole.up_to_one) scale.one = 100;
  const input::ColumnUse use = {input::Role::probability, plan.probability};
  const std::string refusal = input::fractions_refusal({use, scale, survey.clues, files});
  if (!refusal.empty()) throw InputError(refusal);
}

void write_archive(const MergedTable& table, const TableSurvey& survey,
                   const Destination& destination) {
  results::Hdf5Writer file(destination.staged());
  destination.describe(file, survey.end_rows);
  ArchiveChunks chunks(file, table.columns, survey.columns, survey.rows);
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    destination.keep_attributes(table.columns[at].name, chunks.dataset(at));
  }
  constexpr const char* kChanged =
      "A file changed while it was read. Run again when it is complete.";
  table.read("writing", [&](std::size_t number, const input::ColumnBatch& batch, auto columns) {
    if (batch.rows == 0) return;
    const auto found = survey.batches.find({number, batch.place(0), batch.copy});
    if (found == survey.batches.end() || found->second.count != batch.rows ||
        !chunks.put(found->second.first, columns)) {
      throw InputError(kChanged);
    }
  });
  if (!chunks.finish()) throw InputError(kChanged);
  file.finish();
}

}  // namespace

ImportReport import_archive(const ImportJob& job) {
  results::prepare_hdf5();
  input::FileWatch watch;
  watch.add(job.files);
  const Destination destination(job);
  MergedTable table(job, destination.earlier_files());
  const TableSurvey survey = survey_table(table);
  ImportReport report = {survey.rows, job.append ? survey.end_rows[0] : 0, {}, table.warnings};
  if (report.rows == report.earlier_rows) {
    throw InputError(fmt::format("{} has no rows.", table.file_name(job.append ? 1 : 0)));
  }
  for (std::string& warning : table.reshaping_warnings())
    report.warnings.push_back(std::move(warning));
  if (survey.ragged.count > 0) {
    report.warnings.push_back(
        input::ragged_warning(survey.ragged, table.file_name(survey.ragged.file)));
  }
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    judge_column(table, table.columns[at], survey.columns[at], report);
  }
  require_one_scale(table, survey, job.plan);
  write_archive(table, survey, destination);
  watch.require_unchanged();
  destination.commit();
  return report;
}

}  // namespace calsweep::apps
