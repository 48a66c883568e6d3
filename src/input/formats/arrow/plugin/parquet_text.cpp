#include "input/formats/arrow/plugin/parquet_text.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/buffer_builder.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <cstring>

#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {
namespace {

constexpr std::int64_t kValuesAtOnce = 1024;

}  // namespace

bool is_flat_text(const parquet::arrow::SchemaField& field) {
  const arrow::DataType* type = field.field->type().get();
  if (type->id() == arrow::Type::DICTIONARY) {
    type = static_cast<const arrow::DictionaryType*>(type)->value_type().get();
  }
  return field.is_leaf() &&
         (arrow::is_base_binary_like(type->id()) || arrow::is_binary_view_like(type->id()));
}

ParquetText::ParquetText(std::shared_ptr<parquet::ColumnReader> column)
    : levels_(kValuesAtOnce), values_(kValuesAtOnce) {
  if (column->type() != parquet::Type::BYTE_ARRAY)
    throw std::runtime_error("text is not stored as text");
  column_ = std::static_pointer_cast<parquet::ByteArrayReader>(std::move(column));
}

std::shared_ptr<arrow::Array> ParquetText::read(std::int64_t rows) {
  arrow::MemoryPool* const pool = arrow::system_memory_pool();
  std::shared_ptr<arrow::Buffer> offsets = checked(arrow::AllocateBuffer((rows + 1) * 8, pool));
  auto* const ends = offsets->mutable_data_as<std::int64_t>();
  arrow::BufferBuilder letters(pool);
  check(letters.Reserve(last_bytes_ + last_bytes_ / 8 + 1));
  ends[0] = 0;
  for (std::int64_t row = 0; row < rows;) {
    std::int64_t present = 0;
    // The values point into a page, and only until the next call.
    const std::int64_t count = column_->ReadBatch(
        std::min(kValuesAtOnce, rows - row), levels_.data(), nullptr, values_.data(), &present);
    if (count == 0)
      throw std::runtime_error("a column has fewer values than the row group has rows");
    std::int64_t bytes = 0;
    for (std::int64_t at = 0; at < present; ++at) bytes += values_[at].len;
    check(letters.Reserve(bytes));
    std::uint8_t* const out = letters.mutable_data();
    const parquet::ByteArray* value = values_.data();
    const parquet::ByteArray* const last = value + present;
    std::int64_t end = letters.length();
    for (std::int64_t at = 0; at < count; ++at) {
      if (present == count || levels_[at] != 0) {
        if (value == last) throw std::runtime_error("a page has fewer values than it says");
        std::memcpy(out + end, value->ptr, value->len);
        end += value++->len;
      }
      ends[++row] = end;
    }
    letters.UnsafeAdvance(end - letters.length());
  }
  last_bytes_ = letters.length();
  return std::make_shared<arrow::LargeBinaryArray>(rows, offsets, checked(letters.Finish(false)));
}

}  // namespace calsweep::input
