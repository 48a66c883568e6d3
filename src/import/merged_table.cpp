#include "import/merged_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "archive/column_names.hpp"
#include "archive/hdf5/hdf5_source.hpp"
#include "archive/limits.hpp"
#include "archive/open_source.hpp"
#include "support/words.hpp"

namespace calsweep {
namespace {

std::unique_ptr<Source> open_earlier(const std::filesystem::path& archive) {
  auto sources = open_hdf5_sources(archive, InputSettings({}));
  const auto is_plain = [](const ColumnInfo& column) {
    return column.obstacle.empty() && column.width == 1;
  };
  if (sources.size() > 1 || !std::ranges::all_of(sources[0]->columns, is_plain)) {
    throw InputError(fmt::format(
        "{} holds more than plain columns, which an append would lose. Import to another file: "
        "analyze reads several files as one archive.",
        archive.string()));
  }
  for (ColumnInfo& column : sources[0]->columns) {
    if (column.kind != ColumnKind::text) column.mark = DecimalMark::point;
  }
  return std::move(sources[0]);
}

}  // namespace

MergedTable::MergedTable(const ImportJob& job) : job_(job), settings_(job.plan) {
  if (job.append) add_file(open_earlier(job.out));
  for (const std::filesystem::path& file : job.files) {
    if (is_hdf5(file)) {
      throw InputError(
          fmt::format("{} is HDF5 already: analyze reads it as it is.", file.string()));
    }
    add_file(open_source(file, settings_));
  }
  if (columns.size() > kMaxColumns) {
    throw InputError(fmt::format("The files have more columns than the limit of {}.", kMaxColumns));
  }
  for (const File& file : files_) {
    if (job.union_columns || file.merged.size() == columns.size()) continue;
    std::size_t lacking = 0;
    while (std::ranges::count(file.merged, lacking) > 0) ++lacking;
    throw InputError(fmt::format(
        "{} lacks the column {}, which another file has. Make the names agree, or pass --union to "
        "leave its cells empty.",
        file.source->name, in_quotes(columns[lacking].name)));
  }
}

void MergedTable::add_file(std::unique_ptr<Source> source) {
  source->find_every_column();
  warnings.insert(warnings.end(), source->warnings.begin(), source->warnings.end());
  std::map<std::string, std::size_t> known;
  for (const MergedColumn& column : columns) known.emplace(folded_name(column.name), known.size());
  File& file = files_.emplace_back();
  std::vector<ColumnRequest> requests;
  for (const std::string& name : dataset_names(*source)) {
    const auto [entry, is_new] = known.try_emplace(folded_name(name), columns.size());
    if (is_new) columns.push_back({name});
    requests.push_back({.column = file.merged.size()});
    file.merged.push_back(entry->second);
  }
  file.expected_rows = source->select(requests).rows;
  file.source = std::move(source);
  mark_meanings(file);
}

/// Namesakes become NAME[0], NAME[1], which is what analyze calls them in the text file.
std::vector<std::string> MergedTable::dataset_names(const Source& source) {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> uses;
  for (const ColumnInfo& column : source.columns) {
    std::string& name = names.emplace_back(trimmed(column.name));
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
    if (name == trimmed(source.columns[at].name) || warnings.size() > 20) continue;
    warnings.push_back(fmt::format("{}: column {}, {}, is stored as {}.", source.name, at + 1,
                                   in_quotes(source.columns[at].name), in_quotes(name)));
  }
  return names;
}

void MergedTable::mark_meanings(const File& file) {
  const Source& source = *file.source;
  const InputPlan& plan = settings_.plan;
  const auto mark = [&](std::string_view option, const std::string& name, Meaning meaning) {
    // A column that the user names must be there; one of the usual name need not be.
    if (name.empty() || (name == option && !has_column(source.columns, name))) return;
    if (job_.union_columns && !has_column(source.columns, name)) return;
    MergedColumn& column = columns[file.merged[find_column(source, name, option).column]];
    if (column.meaning == Meaning::other) column.meaning = meaning;
  };
  mark("probability", plan.probability, Meaning::probability);
  mark("outcome", plan.outcome, Meaning::outcome);
  mark("time", plan.time, Meaning::time);
  for (std::size_t at = 0; at < file.merged.size(); ++at) {
    if (source.columns[at].time_scale) columns[file.merged[at]].meaning = Meaning::time;
  }
}

void MergedTable::read(std::string_view phase, const CellConsumer& consume) const {
  ReadOptions options;
  options.threads = job_.threads;
  const std::vector<std::string_view> no_cells(job_.union_columns ? kBatchRows : 0);
  const ColumnInfo no_column;
  double expected_rows = 1;
  for (const File& file : files_) expected_rows += static_cast<double>(file.expected_rows);
  std::mutex progress_mutex;
  double done = 0;
  std::vector<std::vector<ValueBuffer>> buffers(job_.threads);
  for (std::size_t number = 0; number < files_.size(); ++number) {
    const File& file = files_[number];
    std::vector<std::optional<std::size_t>> own(columns.size());
    for (std::size_t at = 0; at < file.merged.size(); ++at) own[file.merged[at]] = at;
    file.source->read(options, [&](const Batch& batch, int worker) {
      buffers[worker].resize(columns.size());
      std::vector<ColumnCells> cells;
      for (std::size_t at = 0; at < columns.size(); ++at) {
        const std::optional<std::size_t> stored = own[at];
        const ColumnInfo& info = stored ? file.source->columns[*stored] : no_column;
        cells.push_back({stored ? labels_of(batch.columns[*stored], info, buffers[worker][at])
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

std::string MergedTable::where(const Fault& fault) const {
  const Source& source = *files_[fault.file].source;
  return fmt::format("{}, {}", source.name, place_text(source.is_text, fault.place));
}

}  // namespace calsweep
