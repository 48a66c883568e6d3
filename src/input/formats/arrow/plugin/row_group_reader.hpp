// Some fields of a Parquet row group, a batch at a time.
#pragma once

#include <parquet/arrow/reader.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "input/formats/arrow/plugin/parquet_text.hpp"

namespace calsweep::input {

/// Batches of wide rows are made shorter, so that they stay in the cache.
inline constexpr std::int64_t kMostBatchBytes = 2 << 20;

/// Adds the numbers of the stored columns that make up a field.
void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves);

/// Puts the text columns, which are read apart, back among the others.
class RowGroupReader {
 public:
  RowGroupReader(std::unique_ptr<parquet::arrow::FileReader> file, int group,
                 std::span<const int> fields, std::int64_t batch_rows, arrow::MemoryPool* pool);

  /// A struct array of the fields, or null after the last rows. It ends early once its flat text
  /// has `kMostBatchBytes`, since no footer tells how long a dictionary's values make it.
  std::shared_ptr<arrow::Array> next();

 private:
  std::shared_ptr<arrow::RecordBatch> read_others();
  std::int64_t read_texts(std::int64_t most_rows);

  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::int64_t batch_rows_;
  std::int64_t rows_left_;
  std::vector<std::optional<ParquetText>> texts_;     ///< One place for each field.
  std::unique_ptr<arrow::RecordBatchReader> others_;  ///< Null if every field is flat text.
  std::shared_ptr<arrow::RecordBatch> waiting_;       ///< Its rows that have no text yet.
};

}  // namespace calsweep::input
