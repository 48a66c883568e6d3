// A flat column of text in a Parquet row group. Arrow's own reader would hash each value of a
// categorical column again, and copy its whole dictionary into every batch.
#pragma once

#include <arrow/type_fwd.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>

#include <memory>
#include <vector>

namespace calsweep::input {

bool is_flat_text(const parquet::arrow::SchemaField& field);

class ParquetText {
 public:
  explicit ParquetText(std::shared_ptr<parquet::ColumnReader> column);

  /// The next rows, as large_binary. A null is the empty text, which is a gap too.
  std::shared_ptr<arrow::Array> read(std::int64_t rows);

 private:
  std::shared_ptr<parquet::ByteArrayReader> column_;
  std::vector<std::int16_t> levels_;
  std::vector<parquet::ByteArray> values_;
  std::int64_t last_bytes_ = 0;
};

}  // namespace calsweep::input
