#include "apps/apply/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "apps/apply/copied_table.hpp"
#include "core/figure_text.hpp"
#include "core/printable.hpp"
#include "results/files/staging_folder.hpp"
#include "results/files/text_file.hpp"

namespace calsweep::apps {
namespace {

constexpr std::string_view kAddedColumn = "recalibrated";

void require_free(const std::filesystem::path& out, const ApplyJob& job) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("--out {} {}.", printable(job.out.string()), why));
  };
  std::error_code ignored;
  if (!same_word(out.extension().string(), ".csv")) refuse("must end in .csv");
  if (!exists(out, ignored)) return;
  for (const std::filesystem::path& file : job.files) {
    if (equivalent(file, out, ignored)) refuse("is one of the inputs: choose another name");
  }
  if (!is_regular_file(out, ignored)) refuse("is not a plain file: choose another name");
  if (!job.force) refuse("exists: add --force to replace it, or choose another name");
}

/// With the table's decimal mark. A forecast that is left as it is keeps its spelling.
std::string added_cell(const ForecastMapper& mapper, const input::Batch& batch, std::size_t row) {
  if (!mapper.has_forecast(row)) return "";
  const auto& [column, index] = mapper.probability();
  const std::optional<double> mapped = mapper.mapped(row);
  if (!mapped) return input::label_at(batch.columns[index], row, *column);
  std::string text = input::number_label(*mapped);
  if (column->mark == DecimalMark::comma) std::ranges::replace(text, '.', ',');
  return text;
}

/// The lines that `--ragged skip` left out, as one warning.
class RaggedLines {
 public:
  void add(const input::Source& source, const input::Batch& batch) {
    if (count_ == 0 && !batch.skipped_lines.empty())
      first_ = fmt::format("line {} of {}", batch.skipped_lines[0], source.name);
    count_ += batch.skipped_lines.size();
  }
  void tell(ApplyReport& report) const {
    if (count_ == 0) return;
    report.warnings.push_back(
        fmt::format("Ragged rows are left out: {}. The first is {}.", count_text(count_), first_));
  }

 private:
  std::uint64_t count_ = 0;
  std::string first_;
};

}  // namespace

ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job) {
  const std::filesystem::path out = results::resolve_destination(job.out);
  require_free(out, job);
  const input::InputSettings settings(stored.input);
  CopiedTable table(job.files, settings);
  if (std::ranges::any_of(table.names, [](const std::string& name) {
        return input::alike_names(name, kAddedColumn);
      })) {
    throw InputError(
        "The input has a column \"recalibrated\" already. Apply the map to the original file, or "
        "rename that column.");
  }
  ApplyReport report;
  report.warnings = table.warnings;
  const results::StagingFolder staging(out);
  results::TextFile csv(staging.path() / out.filename());
  csv.write(fmt::format("{}{}\n", table.header(), kAddedColumn));
  RaggedLines ragged;
  std::string lines;
  for (CopiedTable::File& file : table.files) {
    ForecastMapper mapper(*file.source, file.requests, stored, job.method, report);
    file.source->select(file.requests);
    // One thread reads the batches in order.
    file.source->read({}, [&](const input::Batch& batch, int) {
      ragged.add(*file.source, batch);
      mapper.read(batch);
      lines.clear();
      for (std::size_t row = 0; row < batch.rows; ++row) {
        CopiedTable::append_row(file, batch, row, lines);
        lines.append(copied_field(added_cell(mapper, batch, row))).push_back('\n');
      }
      csv.write(lines);
    });
    std::ranges::copy(file.source->warnings, std::back_inserter(report.warnings));
  }
  ragged.tell(report);
  csv.close();
  std::error_code error;
  create_directories(out.parent_path(), error);
  if (!error) rename(staging.path() / out.filename(), out, error);
  if (error) results::throw_write_error(out, error.message());
  return report;
}

std::vector<double> recalibrated_values(const StoredMaps& stored, const input::Origins& origins,
                                        const std::string& method, ApplyReport& report,
                                        const std::function<void()>& between_batches) {
  const input::InputSettings settings(stored.input);
  std::vector<double> values;
  RaggedLines ragged;
  for (const input::Origin& origin : origins.forecasts) {
    const std::unique_ptr<input::Source> source = origin.open(settings);
    source->find_every_column();
    std::vector<input::ColumnRequest> requests;
    ForecastMapper mapper(*source, requests, stored, method, report);
    source->select(requests);
    source->read({}, [&](const input::Batch& batch, int) {
      between_batches();
      ragged.add(*source, batch);
      mapper.read(batch);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        values.push_back(mapper.has_forecast(row) ? mapper.mapped(row).value_or(mapper.given(row))
                                                  : input::kNoNumber);
      }
    });
    std::ranges::copy(source->warnings, std::back_inserter(report.warnings));
  }
  ragged.tell(report);
  return values;
}

}  // namespace calsweep::apps
