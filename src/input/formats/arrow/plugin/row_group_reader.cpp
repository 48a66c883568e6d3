#include "input/formats/arrow/plugin/row_group_reader.hpp"

#include <arrow/array/array_nested.h>
#include <arrow/record_batch.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

RowGroupReader::RowGroupReader(std::unique_ptr<parquet::arrow::FileReader> file, int group,
                               std::span<const int> fields, std::int64_t batch_rows,
                               arrow::MemoryPool* pool)
    : file_(std::move(file)),
      batch_rows_(batch_rows),
      rows_left_(file_->parquet_reader()->metadata()->RowGroup(group)->num_rows()),
      texts_(fields.size()) {
  const auto columns = file_->parquet_reader()->RowGroup(group);
  std::vector<int> leaves;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const parquet::arrow::SchemaField& field = file_->manifest().schema_fields[fields[at]];
    if (is_flat_text(field)) {
      texts_[at].emplace(columns->Column(field.column_index), pool);
    } else {
      add_leaves(field, leaves);
    }
  }
  file_->set_batch_size(batch_rows);
  // Given no columns, Arrow would make every empty batch of the row group at once.
  if (!leaves.empty()) others_ = checked(file_->GetRecordBatchReader({group}, leaves));
}

std::shared_ptr<arrow::RecordBatch> RowGroupReader::read_others() {
  if (others_) return checked(others_->Next());
  if (rows_left_ <= 0) return nullptr;
  return arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector()),
                                  std::min(batch_rows_, rows_left_), arrow::ArrayVector());
}

std::int64_t RowGroupReader::read_texts(std::int64_t most_rows) {
  constexpr std::int64_t kRowsAtOnce = 512;
  std::int64_t rows = 0;
  for (std::int64_t letters = 0; rows < most_rows && letters < kMostBatchBytes;) {
    const std::int64_t more = std::min(kRowsAtOnce, most_rows - rows);
    rows += more;
    letters = 0;
    for (std::optional<ParquetText>& text : texts_) {
      if (!text) continue;
      text->read(more);
      letters += text->held_letters();
    }
  }
  return rows;
}

std::shared_ptr<arrow::Array> RowGroupReader::next() {
  if (!waiting_) waiting_ = read_others();
  if (!waiting_) return nullptr;
  const std::int64_t rows = read_texts(waiting_->num_rows());
  rows_left_ -= rows;
  arrow::ArrayVector columns;
  columns.reserve(texts_.size());
  int other = 0;
  for (std::optional<ParquetText>& text : texts_) {
    columns.push_back(text ? text->take() : waiting_->column(other++)->Slice(0, rows));
  }
  waiting_ = rows < waiting_->num_rows() ? waiting_->Slice(rows) : nullptr;
  return checked(arrow::StructArray::Make(columns, std::vector<std::string>(columns.size())));
}

}  // namespace calsweep::input
