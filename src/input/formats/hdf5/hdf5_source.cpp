#include "input/formats/hdf5/hdf5_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"
#include "input/formats/hdf5/dataset_reader.hpp"
#include "input/formats/hdf5/grid.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/tables.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
constexpr std::size_t kUsualTextBytes = 128;  ///< Allowed for a string of variable length.

class Hdf5Source final : public Source {
 public:
  Hdf5Source(std::shared_ptr<runtime::Hdf5Handle> file, const std::string& file_name,
             Hdf5Table stored, const InputSettings& settings)
      : file_(std::move(file)),
        stored_(std::move(stored.columns)),
        fill_unwritten_(settings.fill_unwritten),
        fractions_column_(settings.scale.is_unit() ? settings.plan.probability : "") {
    name = file_name;
    table = std::move(stored.path);
    for (const StoredColumn& column : stored_) {
      ColumnInfo& info = columns.emplace_back(column.info);
      info.has_whole_rows = info.kind == ColumnKind::number && !column.unlimited_dimension &&
                            column.dataset.width > 1 && info.width == column.dataset.width;
      if (column.dimensions.size() <= 2 || !info.obstacle.empty()) continue;
      info.obstacle = fmt::format(
          "has {} dimensions. It is read if it is the --probability, or shares that one's.",
          column.dimensions.size());
    }
  }

  void sample_column(std::size_t column) override {
    sample_text(file_->get(), stored_[column], columns[column]);
  }

  SourceSize select(std::span<const ColumnRequest> requests) override {
    requests_.assign(requests.begin(), requests.end());
    rows_ = common_length(*this, requests, [&](std::size_t at) { return length_of(stored_[at]); });
    readers_.clear();
    reader_of_.clear();
    StorageFindings findings;
    findings.accepts_unwritten = fill_unwritten_;
    std::size_t value_bytes = 0, widest = 1;
    for (const ColumnRequest& request : requests) {
      StoredColumn& column = stored_[request.column];
      value_bytes += request.element == kWholeRow ? width_of(request) * kBytesInListValue
                                                  : sizeof(std::string_view);
      widest = std::max(widest, width_of(request));
      if (column.categories) read_categories(column, findings);
      reader_of_.push_back(open_reader(column.dataset, findings));
      if (column.encoding == Encoding::variable_text) value_bytes += kUsualTextBytes;
      warn_of_units(column, findings.warnings);
    }
    linked_files = std::move(findings.files);
    warnings = std::move(findings.warnings);
    SourceSize size = {.rows = rows_, .row_bytes = value_bytes};
    std::size_t stored_bytes = 0;
    for (const DatasetReader& reader : readers_) {
      stored_bytes += reader.row_bytes();
      size.fixed_bytes += reader.decoding_bytes();
      size.most_workers = std::min(size.most_workers, 1 + (rows_ - 1) / reader.chunk_rows());
    }
    size.batch_rows = batch_rows_ =
        std::clamp<std::size_t>(kBatchBytes / stored_bytes, 1, batch_rows_for(widest));
    size.row_bytes += stored_bytes;
    return size;
  }

  void read(const ReadOptions& options, const BatchConsumer& consume) override {
    struct Worker {
      std::vector<DatasetReader::Scratch> scratch;
      std::vector<std::span<const char>> rows;
      std::vector<ValueBuffer> buffers;
      std::vector<ValueBuffer> padded;
    };
    std::vector<Worker> workers(options.threads);
    std::uint64_t longest_chunk = 1;
    for (const DatasetReader& reader : readers_) {
      longest_chunk = std::max(longest_chunk, reader.chunk_rows());
    }
    read_row_ranges(
        rows_, batch_rows_, longest_chunk, options, consume, [&](ColumnBatch& batch, int at) {
          auto& [scratch, rows, buffers, padded] = workers[at];
          scratch.resize(readers_.size());
          buffers.resize(requests_.size());
          padded.resize(requests_.size());
          rows.clear();
          for (const DatasetReader& reader : readers_) {
            const std::uint64_t end = std::min(batch.first_row + batch.rows, reader.shape().rows);
            rows.push_back(
                end > batch.first_row
                    ? reader.read(batch.first_row, end - batch.first_row, scratch[rows.size()])
                    : std::span<const char>());
          }
          for (std::size_t use = 0; use < requests_.size(); ++use) {
            const ColumnRequest& request = requests_[use];
            const std::span<const char> bytes = rows[reader_of_[use]];
            const std::size_t row_bytes = readers_[reader_of_[use]].row_bytes();
            Values& values = batch.columns.emplace_back();
            if (!bytes.empty()) {
              const std::size_t element = request.element == kWholeRow ? 0 : request.element;
              values = decode_values(stored_[request.column], element, request.is_outcome, bytes,
                                     row_bytes / width_of(request), buffers[use]);
            }
            if (bytes.size() < batch.rows * row_bytes) {
              values = padded_with_gaps(values, batch.rows, padded[use]);
            }
          }
        });
  }

 private:
  /// An unlimited dimension of netCDF is as long as its longest variable. The others end in gaps.
  [[nodiscard]] std::uint64_t length_of(const StoredColumn& column) const {
    std::uint64_t rows = column.dataset.rows;
    if (!column.unlimited_dimension) return rows;
    for (const StoredColumn& other : stored_) {
      if (other.unlimited_dimension != column.unlimited_dimension) continue;
      rows = std::max(rows, other.dataset.rows);
    }
    return rows;
  }

  void read_categories(StoredColumn& column, StorageFindings& findings) const {
    for (std::string& label : read_labels(file_->get(), *column.categories, kMaxRows, &findings)) {
      column.labels.emplace_back(column.labels.size(), std::move(label));
    }
    column.categories.reset();
  }

  void warn_of_units(const StoredColumn& column, std::vector<std::string>& notes) const {
    const bool is_percent = column.units == "%" || same_word(column.units, "percent");
    const bool is_duration = column.meaning.duration && !column.units.empty();
    if (!is_duration && !(is_percent && alike_names(column.info.name, fractions_column_))) return;
    const std::string note =
        fmt::format("{}: column {} has the units {}, {}", name, in_quotes(column.info.name),
                    in_quotes(column.units),
                    is_duration ? "and is read in seconds."
                                : "but is read as fractions. Pass --percent if it runs to 100.");
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }

  /// Columns of one dataset share a reader.
  std::size_t open_reader(const DatasetShape& shape, StorageFindings& findings) {
    for (std::size_t at = 0; at < readers_.size(); ++at) {
      if (readers_[at].shape().path == shape.path) return at;
    }
    readers_.emplace_back(file_->get(), shape, dataset_subject(name, shape.path), &findings);
    return readers_.size() - 1;
  }

  std::shared_ptr<runtime::Hdf5Handle> file_;
  std::vector<StoredColumn> stored_;
  bool fill_unwritten_;
  std::string fractions_column_;  ///< The probabilities, unless they are read as percentages.
  std::vector<ColumnRequest> requests_;
  std::vector<DatasetReader> readers_;
  std::vector<std::size_t> reader_of_;
  std::uint64_t rows_ = 0;
  std::size_t batch_rows_ = kBatchRows;
};

std::unique_ptr<Source> source_of(const std::shared_ptr<runtime::Hdf5Handle>& file,
                                  const std::string& file_name, Hdf5Table table,
                                  const InputSettings& settings) {
  for (StoredColumn& column : table.columns) {
    if (settings.mark != DecimalMark::unknown) column.info.mark = settings.mark;
    column.info.date_order = settings.date_order;
  }
  std::optional<Grid> grid = grid_of(table, file_name, settings);
  if (!grid) return std::make_unique<Hdf5Source>(file, file_name, std::move(table), settings);
  std::unique_ptr<Source> source = open_grid_source(file, file_name, std::move(*grid), settings);
  source->table = table.path;
  return source;
}

using Sources = std::vector<std::unique_ptr<Source>>;

std::string table_path(std::string_view given) {
  while (given.ends_with('/')) given.remove_suffix(1);
  if (given == ".") return "/";
  return fmt::format("{}{}", given.starts_with('/') ? "" : "/", given);
}

/// The tables with their columns, and then whatever could not be opened.
std::string describe_tables(const Sources& sources) {
  constexpr std::size_t kShown = 12;
  std::string text;
  for (const auto& source : std::span(sources).first(std::min(sources.size(), kShown))) {
    text += fmt::format("\n  {}: {}", printable(source->table), name_list(source->columns));
    for (const ColumnInfo& column : source->columns) {
      if (column.type != kUnreadableType || text.size() > 4000) continue;
      text += fmt::format("\n    {} {}", in_quotes(column.name), column.obstacle);
    }
  }
  if (sources.size() > kShown) text += fmt::format("\n  and {} more", sources.size() - kShown);
  return text;
}

}  // namespace

Sources open_hdf5_sources(const std::filesystem::path& path, const InputSettings& settings) {
  const auto file = std::make_shared<runtime::Hdf5Handle>(open_hdf5_file(path));
  const std::string subject = printable(path.string());
  const bool is_newer = about(subject, [&] {
    return has_writers_mark(file->get(), kArchiveVersionAttribute) &&
           number_attribute(file->get(), kArchiveVersionAttribute).first_or(0) > kArchiveVersion;
  });
  if (is_newer) {
    throw InputError(fmt::format("{} was imported by a newer calsweep. Upgrade.", path.string()));
  }
  const std::vector<ImportedFile> imported = parse_imported_files(about(subject, [&] {
    return has_writers_mark(file->get(), kImportedFilesAttribute)
               ? text_attribute(file->get(), kImportedFilesAttribute)
               : "";
  }));
  const auto sources_under = [&](const std::string& root) {
    Sources sources;
    for (Hdf5Table& table : about(subject, [&] { return find_tables(file->get(), root); })) {
      sources.push_back(source_of(file, path.string(), std::move(table), settings));
      sources.back()->imported_files = imported;
    }
    return sources;
  };
  Sources sources = sources_under(table_path(settings.plan.table));
  if (!sources.empty()) return sources;
  sources = sources_under("/");
  if (sources.empty()) throw InputError(fmt::format("{} holds no datasets.", path.string()));
  throw InputError(fmt::format("{} has no table {}. Name one of these with --table:{}",
                               path.string(), in_quotes(settings.plan.table),
                               describe_tables(sources)));
}

std::unique_ptr<Source> open_hdf5_source(const std::filesystem::path& path,
                                         const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  Sources sources = open_hdf5_sources(path, settings);
  const auto lacks_probability = [&](const auto& source) {
    return !has_column(source->columns, plan.probability);
  };
  if (std::ranges::all_of(sources, lacks_probability)) {
    const auto unreadable = [](const ColumnInfo& column) { return column.type == kUnreadableType; };
    if (sources.size() == 1 && std::ranges::none_of(sources[0]->columns, unreadable)) {
      return std::move(sources[0]);  // The search for the column will list the others.
    }
    throw InputError(fmt::format(
        "{} has no column {} that can be read. Name one with --probability. It holds:{}",
        path.string(), in_quotes(plan.probability), describe_tables(sources)));
  }
  std::erase_if(sources, lacks_probability);
  for (auto& source : sources) {
    const bool named = !plan.table.empty() && source->table == table_path(plan.table);
    if (named || sources.size() == 1) return std::move(source);
  }
  throw InputError(fmt::format("{} has the column {} in {} tables. Name one with --table:{}",
                               path.string(), in_quotes(plan.probability), sources.size(),
                               describe_tables(sources)));
}

}  // namespace calsweep::input
