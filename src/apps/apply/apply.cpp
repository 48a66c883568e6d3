#include "apps/apply/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "apps/apply/copied_lines.hpp"
#include "core/printable.hpp"
#include "results/files/result_folder.hpp"
#include "results/files/staging_folder.hpp"
#include "results/files/text_file.hpp"
#include "runtime/durable.hpp"

namespace calsweep::apps {
namespace {

void require_free(const std::filesystem::path& out, const ApplyJob& job,
                  std::vector<std::filesystem::path> inputs) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("--out {} {}.", printable(job.out.string()), why));
  };
  std::error_code ignored;
  if (!same_word(out.extension().string(), ".csv")) refuse("must end in .csv");
  if (!exists(out, ignored)) return;
  inputs.insert(inputs.end(), job.files.begin(), job.files.end());
  for (const std::filesystem::path& file : inputs) {
    if (equivalent(file, out, ignored)) refuse("is one of the inputs: choose another name");
  }
  if (!is_regular_file(out, ignored)) refuse("is not a plain file: choose another name");
  if (results::is_part_of_result(out)) refuse("is a table of a result: choose another name");
  if (!job.force) refuse("exists: add --force to replace it, or choose another name");
}

}  // namespace

ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job) {
  const std::filesystem::path out = results::resolve_destination(job.out);
  NewForecasts forecasts(stored, job.files);
  require_free(out, job, forecasts.question_files());
  CopiedTable table(forecasts);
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
  std::vector<CopiedLines> lines(job.threads);
  for (CopiedTable::File& file : table.files) {
    std::vector<ForecastMapper> mappers;
    mappers.reserve(job.threads);
    for (int worker = 0; worker < job.threads; ++worker)
      mappers.emplace_back(*file.source, forecasts.settings(), file.requests, stored);
    file.source->select(file.requests);
    forecasts.read(*file.source, job.threads, [&](const input::ColumnBatch& batch, int worker) {
      mappers[worker].read(batch);
      lines[worker].format(file, batch, mappers[worker]);
      if (batch.await_turn()) csv.write(lines[worker].text());
    });
    report.add_file(*file.source, mappers);
  }
  report.require_scale(forecasts.settings(), stored.baseline);
  std::ranges::copy(forecasts.warnings(), std::back_inserter(report.warnings));
  csv.close();
  std::error_code error;
  create_directories(out.parent_path(), error);
  if (!error) error = runtime::rename_durably(staging.path() / out.filename(), out);
  if (error) results::throw_write_error(out, error.message());
  return report;
}

}  // namespace calsweep::apps
