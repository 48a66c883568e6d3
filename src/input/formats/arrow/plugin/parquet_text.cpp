#include "input/formats/arrow/plugin/parquet_text.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>

#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {

bool is_flat_text(const parquet::arrow::SchemaField& field) {
  const arrow::DataType* type = field.field->type().get();
  if (type->id() == arrow::Type::DICTIONARY) {
    type = static_cast<const arrow::DictionaryType*>(type)->value_type().get();
  }
  return field.is_leaf() &&
         (arrow::is_base_binary_like(type->id()) || arrow::is_binary_view_like(type->id()));
}

ParquetText::ParquetText(std::shared_ptr<parquet::ColumnReader> column, arrow::MemoryPool* pool)
    : views_(pool), letters_(pool) {
  if (column->type() != parquet::Type::BYTE_ARRAY)
    throw std::runtime_error("text is not stored as text");
  column_ = std::static_pointer_cast<parquet::ByteArrayReader>(std::move(column));
}

ParquetText::View ParquetText::keep(const parquet::ByteArray& value) {
  if (value.len <= arrow::BinaryViewType::kInlineSize)
    return arrow::util::ToInlineBinaryView(value.ptr, value.len);
  const std::int64_t start = letters_.length();
  if (start + value.len > INT32_MAX) throw std::runtime_error("a text has an impossible length");
  check(letters_.Append(value.ptr, value.len));
  return arrow::util::ToBinaryView(value.ptr, value.len, 0, start);
}

void ParquetText::read(std::int64_t rows) {
  if (views_.length() == 0) {
    check(views_.Reserve(last_rows_));
    check(letters_.Reserve(last_letters_ + last_letters_ / 8));
  }
  check(views_.Reserve(rows));
  levels_.resize(rows);
  values_.resize(rows);
  while (rows > 0) {
    std::int64_t present = 0;
    // The values point into a page or the dictionary, and only until the next call.
    const std::int64_t count =
        column_->ReadBatch(rows, levels_.data(), nullptr, values_.data(), &present);
    if (count == 0)
      throw std::runtime_error("a column has fewer values than the row group has rows");
    parquet::ByteArray last;
    View last_view = {};
    for (std::int64_t at = 0, taken = 0; at < count; ++at) {
      if (present < count && levels_[at] == 0) {
        views_.UnsafeAppend(View{});
        continue;
      }
      if (taken == present) throw std::runtime_error("a page has fewer values than it says");
      const parquet::ByteArray value = values_[taken++];
      // Neighbours from one entry of the dictionary share their letters, and later their hash.
      if (value.ptr != last.ptr || value.len != last.len) last_view = keep(last = value);
      views_.UnsafeAppend(last_view);
    }
    rows -= count;
  }
}

std::shared_ptr<arrow::Array> ParquetText::take() {
  last_rows_ = views_.length();
  last_letters_ = letters_.length();
  return std::make_shared<arrow::BinaryViewArray>(
      arrow::binary_view(), last_rows_, checked(views_.Finish(false)),
      arrow::BufferVector{checked(letters_.Finish(false))});
}

}  // namespace calsweep::input
