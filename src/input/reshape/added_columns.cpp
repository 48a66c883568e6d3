// Columns that say where a row came from.
#include <array>

#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"
#include "input/source/folders.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

class RangeLabels final : public Stage {
 public:
  RangeLabels(SourcePointer source, ColumnInfo column, std::vector<LabelledRows> ranges)
      : Stage(std::move(source)), ranges_(std::move(ranges)) {
    add(std::move(column));
  }

 private:
  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    if (wanted.empty()) return {};
    return Needs{.row_bytes = sizeof(std::string_view)};
  }

  [[nodiscard]] Worker make_worker() const override {
    return [this, run = std::vector<std::string_view>()](const ColumnBatch& batch,
                                                         const Emit& emit) mutable {
      run.resize(batch.rows);
      auto range = ranges_.begin();
      for (std::size_t row = 0; row < batch.rows; ++row) {
        while (batch.place(row) >= range->end) ++range;
        run[row] = range->label;
      }
      emit({std::array<Values, 1>{run}});
    };
  }

  std::vector<LabelledRows> ranges_;
};

class RowNumbers final : public Stage {
 public:
  RowNumbers(SourcePointer source, std::size_t file_number)
      : Stage(std::move(source)), first_(file_number * kMaxRows) {
    add(described("question", ColumnKind::number));
  }

 private:
  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    if (wanted.empty()) return {};
    return Needs{.row_bytes = sizeof(std::int64_t)};
  }

  [[nodiscard]] Worker make_worker() const override {
    return [this, run = std::vector<std::int64_t>()](const ColumnBatch& batch,
                                                     const Emit& emit) mutable {
      run.resize(batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        // From 0 in every format, if a text file has a row on each line.
        const std::uint64_t number = batch.place(row) - (is_text ? header_line + 1 : 0);
        run[row] = static_cast<std::int64_t>(first_ + number);
      }
      emit({std::array<Values, 1>{run}});
    };
  }

  std::uint64_t first_;
};

}  // namespace

SourcePointer with_labels(SourcePointer source, std::string column,
                          std::vector<LabelledRows> ranges) {
  return std::make_unique<RangeLabels>(
      std::move(source), described(std::move(column), ColumnKind::text), std::move(ranges));
}

SourcePointer with_partitions(SourcePointer source, const std::filesystem::path& file) {
  for (const auto& [name, label] : partitions_of(file)) {
    if (has_column(source->columns, name)) continue;
    ColumnInfo column = described(name, ColumnKind::text);
    learn_from_sample(column, std::array<std::string_view, 1>{label});
    source = std::make_unique<RangeLabels>(std::move(source), std::move(column),
                                           std::vector<LabelledRows>{{.label = label}});
  }
  return source;
}

SourcePointer with_row_numbers(SourcePointer source, std::size_t file_number) {
  return std::make_unique<RowNumbers>(std::move(source), file_number);
}

}  // namespace calsweep::input
