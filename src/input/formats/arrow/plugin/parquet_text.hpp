// A flat column of text in a Parquet row group. Arrow's own reader would hash each value of a
// categorical column again, and copy its whole dictionary into every batch.
#pragma once

#include <arrow/buffer_builder.h>
#include <arrow/type.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>

#include <memory>
#include <vector>

namespace calsweep::input {

bool is_flat_text(const parquet::arrow::SchemaField& field);

class ParquetText {
 public:
  ParquetText(std::shared_ptr<parquet::ColumnReader> column, arrow::MemoryPool* pool);

  /// Adds the column's next rows to those that it holds. A null is the empty text, a gap too.
  void read(std::int64_t rows);
  [[nodiscard]] std::int64_t held_letters() const { return letters_.length(); }
  /// Hands over the rows that it holds, as binary_view.
  std::shared_ptr<arrow::Array> take();

 private:
  using View = arrow::BinaryViewType::c_type;

  View keep(const parquet::ByteArray& value);

  std::shared_ptr<parquet::ByteArrayReader> column_;
  std::vector<std::int16_t> levels_;
  std::vector<parquet::ByteArray> values_;
  arrow::TypedBufferBuilder<View> views_;
  arrow::BufferBuilder letters_;
  std::int64_t last_rows_ = 0, last_letters_ = 0;  ///< The next array is likely to be as large.
};

}  // namespace calsweep::input
