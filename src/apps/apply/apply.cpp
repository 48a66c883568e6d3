#include "apps/apply/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "apps/apply/copied_table.hpp"
#include "core/printable.hpp"
#include "input/decode/probabilities.hpp"
#include "results/files/staging_folder.hpp"
#include "results/files/text_file.hpp"
#include "slicing/group_name.hpp"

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

class FileMapper {
 public:
  FileMapper(const CopiedTable::File& file, const StoredMaps& stored, const ApplyJob& job,
             ApplyReport& report)
      : file_(file),
        stored_(stored),
        method_(job.method),
        report_(report),
        reader_(stored.input),
        probability_(file.place_of(stored.input.probability, "probability")) {
    for (const std::string& column : stored.by) by_.push_back(file.place_of(column, ""));
  }

  /// Its rows as lines of CSV.
  std::string lines_of(const input::Batch& batch) {
    std::vector<std::size_t> wrong_rows;
    reader_.read(batch.columns[probability_], file_.column(probability_), keys_, wrong_rows);
    if (!wrong_rows.empty() && !input::InputSettings(stored_.input).skip_invalid)
      refuse(batch, wrong_rows[0]);
    std::string text;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      CopiedTable::append_row(file_, batch, row, text);
      if (is_forecast(keys_[row])) text += copied_field(recalibrated(batch, row));
      text += '\n';
    }
    report_.rows += batch.rows;
    return text;
  }

 private:
  [[noreturn]] void refuse(const input::Batch& batch, std::size_t row) const {
    throw InputError(fmt::format(
        "{}, column {}, {}: {} is not a probability from 0 to {}. Mend it, or add --invalid skip "
        "to leave its new cell empty.",
        file_.source->name, input::in_quotes(file_.column(probability_).name),
        input::place_text(file_.source->is_text, batch.place(row)),
        input::in_quotes(label(batch, probability_, row)), stored_.input.percent ? 100 : 1));
  }

  [[nodiscard]] std::string label(const input::Batch& batch, std::size_t place,
                                  std::size_t row) const {
    return input::label_at(batch.columns[place], row, file_.column(place));
  }

  ApplyReport::Group& group_of(const input::Batch& batch, std::size_t row) {
    std::vector<std::string> labels;
    labels.reserve(by_.size());
    for (const std::size_t place : by_) labels.push_back(label(batch, place, row));
    std::ranges::replace(labels, stored_.input.missing_label, std::string());
    const auto [entry, is_new] =
        report_.groups.try_emplace(by_.empty() ? "all" : slicing::group_name(stored_.by, labels));
    ApplyReport::Group& group = entry->second;
    if (!is_new) return group;
    if (const auto known = stored_.groups.find(entry->first); known != stored_.groups.end()) {
      group.maps = &known->second;
      group.is_mapped = group.maps->verdicts.at(method_) == "better";
    }
    return group;
  }

  /// On the file's own scale, with its decimal mark.
  std::string recalibrated(const input::Batch& batch, std::size_t row) {
    ApplyReport::Group& group = group_of(batch, row);
    ++group.forecasts;
    if (!group.is_mapped) return label(batch, probability_, row);
    const Tick tick = tick_of(keys_[row]);
    const double mapped =
        method_ == "logistic" ? group.maps->logistic(tick) : group.maps->isotonic(tick);
    std::string text =
        input::number_label(mapped / (stored_.input.percent ? kTicksInOne / 100.0 : kTicksInOne));
    if (file_.column(probability_).mark == DecimalMark::comma) std::ranges::replace(text, '.', ',');
    return text;
  }

  const CopiedTable::File& file_;
  const StoredMaps& stored_;
  std::string method_;
  ApplyReport& report_;
  input::ProbabilityReader reader_;
  std::size_t probability_;
  std::vector<std::size_t> by_;
  std::vector<ForecastKey> keys_;
};

}  // namespace

ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job) {
  const std::filesystem::path out = results::resolve_destination(job.out);
  require_free(out, job);
  const input::InputSettings settings(stored.input);
  const CopiedTable table(job.files, settings);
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
  for (const CopiedTable::File& file : table.files) {
    FileMapper mapper(file, stored, job, report);
    // One thread reads the batches in order.
    file.source->read({}, [&](const input::Batch& batch, int) {
      for (const std::uint64_t line : batch.skipped_lines) {
        report.warnings.push_back(
            fmt::format("{}: line {} is ragged, and is not copied.", file.source->name, line));
      }
      csv.write(mapper.lines_of(batch));
    });
  }
  csv.close();
  std::error_code error;
  create_directories(out.parent_path(), error);
  if (!error) rename(staging.path() / out.filename(), out, error);
  if (error) results::throw_write_error(out, error.message());
  return report;
}

}  // namespace calsweep::apps
