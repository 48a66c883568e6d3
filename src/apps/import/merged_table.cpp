#include "apps/import/merged_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/words.hpp"
#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/open_source.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::apps {
namespace {

std::unique_ptr<input::Source> open_earlier(const std::filesystem::path& archive) {
  auto sources = input::open_hdf5_sources(archive, input::InputSettings({}));
  const auto is_plain = [](const input::ColumnInfo& column) {
    return column.obstacle.empty() && column.width == 1;
  };
  if (sources.size() > 1 || !std::ranges::all_of(sources[0]->columns, is_plain)) {
    throw InputError(fmt::format(
        "{} holds more than plain columns, which an append would lose. Import to another file: "
        "analyze reads several files as one archive.",
        archive.string()));
  }
  for (input::ColumnInfo& column : sources[0]->columns) {
    if (column.kind != input::ColumnKind::text) column.mark = DecimalMark::point;
  }
  return std::move(sources[0]);
}

input::Origins origins_of(const ImportJob& job) {
  input::Origins origins = job.files;
  origins.question = job.question;
  return origins;
}

}  // namespace

MergedTable::MergedTable(const ImportJob& job, std::size_t earlier_files)
    : job_(job),
      reshaper_(origins_of(job), job.plan, earlier_files),
      settings_(reshaper_.settings()) {
  if (job.append) add_file(open_earlier(job.out));
  for (std::size_t at = 0; at < job.files.size(); ++at) {
    const std::filesystem::path& file = job.files[at];
    if (!input::reshapes(job.plan) && input::is_hdf5(file)) {
      throw InputError(
          fmt::format("{} is HDF5 already: analyze reads it as it is.", file.string()));
    }
    add_file(reshaper_.open_whole(at));
  }
  if (columns.size() > input::kMaxColumns) {
    throw InputError(
        fmt::format("The files have more columns than the limit of {}.", input::kMaxColumns));
  }
  for (const File& file : files_) {
    if (job.union_columns || file.merged.size() == columns.size()) continue;
    std::size_t lacking = 0;
    while (std::ranges::count(file.merged, lacking) > 0) ++lacking;
    throw InputError(fmt::format(
        "{} lacks the column {}, which another file has. Make the names agree, or pass --union to "
        "leave its cells empty.",
        file.source->name, input::in_quotes(columns[lacking].name)));
  }
}

void MergedTable::add_file(std::unique_ptr<input::Source> source) {
  File& file = files_.emplace_back();
  file.source = std::move(source);
  for (std::size_t at = 0; at < file.source->columns.size(); ++at) {
    file.source->sample_column(at);
    const input::ColumnInfo& column = file.source->columns[at];
    if (!column.obstacle.empty()) {
      warnings.push_back(fmt::format("{}: column {} is left out. It {}", file.source->name,
                                     input::in_quotes(column.name), column.obstacle));
      continue;
    }
    const bool is_outcome = input::alike_names(column.name, settings_.plan.outcome);
    for (std::size_t element = 0; element < column.width; ++element) {
      file.requests.push_back({at, element, is_outcome});
    }
  }
  if (file.requests.empty())
    throw InputError(file.source->name + " has no column that can be read.");
  std::map<std::string, std::size_t> known;
  for (const MergedColumn& column : columns) known.emplace(folded_name(column.name), known.size());
  for (const std::string& name : dataset_names(file)) {
    const auto [entry, is_new] = known.try_emplace(folded_name(name), columns.size());
    if (is_new) columns.push_back({name});
    file.merged.push_back(entry->second);
  }
  file.expected_rows = file.source->select(file.requests).rows;
  for (const std::string& warning : file.source->warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
  mark_meanings(file);
}

/// Namesakes become NAME[0], NAME[1], which is what analyze calls them in the text file.
std::vector<std::string> MergedTable::dataset_names(const File& file) {
  const input::Source& source = *file.source;
  const auto own_name = [&](std::size_t at) {
    return input::element_name(source.columns[file.requests[at].column], file.requests[at].element);
  };
  std::vector<std::string> names;
  std::map<std::string, std::size_t> uses;
  for (std::size_t at = 0; at < file.requests.size(); ++at) {
    std::string& name = names.emplace_back(trimmed(own_name(at)));
    std::ranges::replace_if(
        name, [](char letter) { return letter == '/' || letter == '\0'; }, '_');
    if (name.empty() || name == ".") name = fmt::format("column_{}", names.size());
    ++uses[folded_name(name)];
  }
  std::map<std::string, std::size_t> taken;
  for (std::size_t at = 0; at < names.size(); ++at) {
    std::string& name = names[at];
    if (const std::string folded = folded_name(name); uses[folded] > 1) {
      do {
        name = fmt::format("{}[{}]", trimmed(name.substr(0, folded.size())), taken[folded]++);
      } while (uses.contains(folded_name(name)));
    }
    if (name == trimmed(own_name(at)) || warnings.size() > 20) continue;
    warnings.push_back(fmt::format("{}: column {}, {}, is stored as {}.", source.name, at + 1,
                                   input::in_quotes(own_name(at)), input::in_quotes(name)));
  }
  return names;
}

void MergedTable::mark_meanings(const File& file) {
  const input::Source& source = *file.source;
  const InputPlan& plan = settings_.plan;
  const auto mark = [&](std::string_view option, const std::string& name, Meaning meaning) {
    // A column that the user names must be there; one of the usual name need not be.
    if (name.empty() || (name == option && !input::has_column(source.columns, name))) return;
    if (job_.union_columns && !input::has_column(source.columns, name)) return;
    const input::ColumnRequest found = input::find_column(source, name, option);
    const auto first =
        std::ranges::find(file.requests, found.column, &input::ColumnRequest::column);
    MergedColumn& column = columns[file.merged[first - file.requests.begin() + found.element]];
    if (column.meaning == Meaning::other) column.meaning = meaning;
  };
  mark("probability", plan.probability, Meaning::probability);
  mark("outcome", plan.outcome, Meaning::outcome);
  mark("time", plan.time, Meaning::time);
  for (std::size_t at = 0; at < file.merged.size(); ++at) {
    if (source.columns[file.requests[at].column].time_scale)
      columns[file.merged[at]].meaning = Meaning::time;
  }
}

void MergedTable::read(std::string_view phase, const CellConsumer& consume) const {
  input::ReadOptions options;
  options.threads = job_.threads;
  const std::vector<std::string_view> no_cells(job_.union_columns ? input::kBatchRows : 0);
  const input::ColumnInfo no_column;
  double expected_rows = 1;
  for (const File& file : files_) expected_rows += static_cast<double>(file.expected_rows);
  std::mutex progress_mutex;
  double done = 0;
  std::vector<std::vector<input::ValueBuffer>> buffers(job_.threads);
  for (std::size_t number = 0; number < files_.size(); ++number) {
    const File& file = files_[number];
    std::vector<std::optional<std::size_t>> own(columns.size());
    for (std::size_t at = 0; at < file.merged.size(); ++at) own[file.merged[at]] = at;
    file.source->read(options, [&](const input::ColumnBatch& batch, int worker) {
      buffers[worker].resize(columns.size());
      std::vector<ColumnCells> cells;
      for (std::size_t at = 0; at < columns.size(); ++at) {
        const std::optional<std::size_t> stored = own[at];
        const input::ColumnInfo& info =
            stored ? file.source->columns[file.requests[*stored].column] : no_column;
        cells.push_back({stored
                             ? input::labels_of(batch.columns[*stored], info, buffers[worker][at])
                             : std::span(no_cells).first(batch.rows),
                         {info, settings_, columns[at].meaning}});
      }
      consume(number, batch, cells);
      const std::scoped_lock lock(progress_mutex);
      done += batch.share * static_cast<double>(file.expected_rows) / expected_rows;
      if (job_.progress) job_.progress(phase, done);
    });
  }
}

std::vector<std::string> MergedTable::reshaping_warnings() {
  std::vector<input::AuditedFile> named;
  for (const File& file : std::span(files_).last(job_.files.size())) {
    named.push_back({file.source->name, file.source->is_text});
  }
  return reshaper_.judge(reshaper_.take_doubts(), named);
}

std::string MergedTable::where(const input::Fault& fault) const {
  const input::Source& source = *files_[fault.file].source;
  return fmt::format("{}, {}", source.name, input::place_text(source.is_text, fault.place));
}

}  // namespace calsweep::apps
