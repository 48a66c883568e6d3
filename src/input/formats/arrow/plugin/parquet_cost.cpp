#include "input/formats/arrow/plugin/parquet_cost.hpp"

#include <arrow/type.h>
#include <parquet/column_page.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "input/formats/arrow/plugin/parquet_text.hpp"
#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {
namespace {

/// Writers end a page soon after 1 MB, unless they make every page longer.
constexpr std::size_t kUsualPageBytes = 1200 << 10;
constexpr std::size_t kLevelAndOffsetBytes = 12;
/// Arrow hashes the values of a column that it keeps as a dictionary, and copies them for each
/// batch.
constexpr std::size_t kCopiesOfRebuiltDictionary = 10;

/// -1 if none has rows.
int group_of_largest_chunk(const parquet::FileMetaData& footer, int leaf) {
  int largest = -1;
  std::int64_t most_bytes = 0;
  for (int at = 0; at < footer.num_row_groups(); ++at) {
    const auto group = footer.RowGroup(at);
    const auto chunk = group->ColumnChunk(leaf);
    if (group->num_rows() <= 0 || chunk->num_values() <= 0) continue;
    if (chunk->total_uncompressed_size() > most_bytes) largest = at;
    most_bytes = std::max(most_bytes, chunk->total_uncompressed_size());
  }
  return largest;
}

bool rebuilds_dictionary(const parquet::arrow::SchemaManifest& manifest, int leaf) {
  const parquet::arrow::SchemaField* field = nullptr;
  check(manifest.GetColumnField(leaf, &field));
  return field->field->type()->id() == arrow::Type::DICTIONARY &&
         (manifest.GetParent(field) != nullptr || !is_flat_text(*field));
}

}  // namespace

LeafCost leaf_cost(const parquet::arrow::FileReader& file, int leaf) {
  const int largest = group_of_largest_chunk(*file.parquet_reader()->metadata(), leaf);
  if (largest < 0) return {};
  const auto group = file.parquet_reader()->RowGroup(largest);
  const auto chunk = group->metadata()->ColumnChunk(leaf);
  const std::size_t chunk_bytes = chunk->total_uncompressed_size();
  const std::size_t values = chunk->num_values();
  const std::size_t rows = group->metadata()->num_rows();

  std::size_t value_bytes = std::max(chunk_bytes / values, sizeof(double));
  std::size_t dictionary_bytes = 0;
  const auto pages = group->GetColumnPageReader(leaf);
  std::shared_ptr<parquet::Page> page = pages->NextPage();
  std::size_t page_bytes = std::min(chunk_bytes, kUsualPageBytes);
  if (page && page->type() == parquet::PageType::DICTIONARY_PAGE) {
    const std::size_t entries = static_cast<const parquet::DictionaryPage&>(*page).num_values();
    value_bytes = std::max(value_bytes, page->size() / std::max<std::size_t>(entries, 1));
    page_bytes = std::max<std::size_t>(page_bytes, page->size());
    dictionary_bytes = page->size() + entries * (sizeof(parquet::ByteArray) + sizeof(std::int32_t));
    page = pages->NextPage();
  }
  if (page) page_bytes = std::max<std::size_t>(page_bytes, page->size());
  if (rebuilds_dictionary(file.manifest(), leaf))
    dictionary_bytes += kCopiesOfRebuiltDictionary * chunk_bytes;

  // A page is held both packed and unpacked.
  return {.page_bytes = kStreamBufferBytes + dictionary_bytes + 2 * page_bytes,
          .row_bytes = (values + rows - 1) / rows * (value_bytes + kLevelAndOffsetBytes)};
}

}  // namespace calsweep::input
