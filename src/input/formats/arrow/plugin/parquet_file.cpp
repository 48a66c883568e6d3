// A Parquet file, whose pieces are its row groups.
#include <arrow/array/array_nested.h>
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "input/formats/arrow/plugin/parquet_cost.hpp"
#include "input/formats/arrow/plugin/parquet_text.hpp"
#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {
namespace {

/// Batches of wide rows are made shorter, so that they stay in the cache.
constexpr std::size_t kMostBatchBytes = 2 << 20;

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

/// Puts the text columns, which are read apart, back among the others.
class RowGroupReader {
 public:
  RowGroupReader(std::unique_ptr<parquet::arrow::FileReader> file, int group,
                 std::span<const int> fields, std::int64_t batch_rows)
      : file_(std::move(file)) {
    const auto columns = file_->parquet_reader()->RowGroup(group);
    std::vector<int> leaves;
    for (const int at : fields) {
      const parquet::arrow::SchemaField& field = file_->manifest().schema_fields[at];
      std::optional<ParquetText>& text = texts_.emplace_back();
      if (is_flat_text(field)) {
        text.emplace(columns->Column(field.column_index));
      } else {
        add_leaves(field, leaves);
      }
    }
    file_->set_batch_size(batch_rows);
    others_ = checked(file_->GetRecordBatchReader({group}, leaves));
  }

  void read(ArrowArray* out) {
    const std::shared_ptr<arrow::RecordBatch> others = checked(others_->Next());
    if (!others) return;
    arrow::ArrayVector columns;
    columns.reserve(texts_.size());
    int other = 0;
    for (std::optional<ParquetText>& text : texts_) {
      columns.push_back(text ? text->read(others->num_rows()) : others->column(other++));
    }
    const std::vector<std::string> no_names(columns.size());
    check(arrow::ExportArray(*checked(arrow::StructArray::Make(columns, no_names)), out));
  }

 private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::vector<std::optional<ParquetText>> texts_;
  std::unique_ptr<arrow::RecordBatchReader> others_;  ///< With no columns, it still counts rows.
};

class ParquetFile final : public ArrowFile {
 public:
  explicit ParquetFile(ArrowInput input) : input_(std::move(input)) {
    file_options_.enable_buffered_stream();  // Else a column of a row group is read whole.
    file_options_.set_buffer_size(kStreamBufferBytes);
    file_options_.set_page_checksum_verification(true);
    arrow_options_.set_pre_buffer(false);
    arrow_options_.set_use_threads(false);
    arrow_options_.set_arrow_extensions_enabled(true);
    arrow_options_.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Reaches year 9999.
    whole_ = open_reader();
    footer_ = whole_->parquet_reader()->metadata();

    std::uint64_t rows = 0;
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      rows += piece_rows.emplace_back(footer_->RowGroup(group)->num_rows());
    }
    if (rows != static_cast<std::uint64_t>(footer_->num_rows())) {
      throw std::runtime_error("the rows of its row groups do not add up to its own");
    }
  }

  void export_schema(ArrowSchema* out) const override {
    std::shared_ptr<arrow::Schema> schema;
    check(whole_->GetSchema(&schema));
    arrow::FieldVector fields = schema->fields();
    for (std::size_t at = 0; at < fields.size(); ++at) {
      if (is_flat_text(field_at(at))) fields[at] = fields[at]->WithType(arrow::large_binary());
    }
    check(arrow::ExportSchema(arrow::Schema(fields, schema->metadata()), out));
  }

  [[nodiscard]] Reader open_piece(std::size_t piece, std::span<const int> fields,
                                  std::size_t batch_rows) const override {
    const auto group = std::make_shared<RowGroupReader>(open_reader(), piece, fields,
                                                        rows_in_batch(cost_of(fields), batch_rows));
    return [group](ArrowArray* out) { group->read(out); };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int> fields,
                                         std::size_t batch_rows) const override {
    const LeafCost cost = cost_of(fields);
    const std::size_t longest = piece_rows.empty() ? 0 : std::ranges::max(piece_rows);
    // Arrow's buffers grow by doubling.
    return cost.page_bytes +
           2 * cost.row_bytes * std::min(longest, rows_in_batch(cost, batch_rows));
  }

 private:
  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open_reader() const {
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(input_, file_options_, footer_));
    return checked(
        builder.memory_pool(file_options_.memory_pool())->properties(arrow_options_)->Build());
  }

  [[nodiscard]] const parquet::arrow::SchemaField& field_at(std::size_t field) const {
    return whole_->manifest().schema_fields[field];
  }

  static std::size_t rows_in_batch(const LeafCost& cost, std::size_t most) {
    return std::clamp<std::size_t>(kMostBatchBytes / (cost.row_bytes + 1), 1, most);
  }

  [[nodiscard]] LeafCost cost_of(std::span<const int> fields) const {
    std::vector<int> leaves;
    for (const int field : fields) add_leaves(field_at(field), leaves);
    const std::scoped_lock lock(mutex_);
    LeafCost total;
    for (const int leaf : leaves) {
      if (!costs_.contains(leaf)) costs_[leaf] = leaf_cost(*whole_, leaf);
      total.page_bytes += costs_[leaf].page_bytes;
      total.row_bytes += costs_[leaf].row_bytes;
    }
    return total;
  }

  ArrowInput input_;
  parquet::ReaderProperties file_options_{arrow::system_memory_pool()};
  parquet::ArrowReaderProperties arrow_options_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<parquet::arrow::FileReader> whole_;
  mutable std::mutex mutex_;
  mutable std::map<int, LeafCost> costs_;
};

}  // namespace

std::unique_ptr<ArrowFile> open_parquet(const ArrowInput& input) {
  return std::make_unique<ParquetFile>(input);
}

}  // namespace calsweep::input
