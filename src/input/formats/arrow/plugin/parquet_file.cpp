// A Parquet file, whose pieces are its row groups.
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <optional>

#include "input/formats/arrow/plugin/readers.hpp"
#include "input/formats/arrow/plugin/row_group_reader.hpp"

namespace calsweep::input {
namespace {

constexpr std::int64_t kStreamBufferBytes = 64 << 10;
/// Writers end a page soon after 1 MB, unless they make every page longer.
constexpr std::size_t kUsualPageBytes = 1200 << 10;
/// A number, its two levels and an offset.
constexpr std::size_t kLeastValueBytes = 20;
/// Trials come before the budget, so they may take no more than the smallest budget leaves free.
constexpr std::int64_t kMostTrialBytes = 80 << 20;
constexpr std::size_t kMostUntriedBytes = 1 << 20;
constexpr std::size_t kBatchBytesForField = 16 << 10;
constexpr std::size_t kTrialRows = 1024;

/// The memory that a reader holds.
struct Cost {
  std::size_t page_bytes = 0;  ///< With the dictionaries.
  std::size_t row_bytes = 0;   ///< For each row of a batch.
  std::size_t fields = 1;

  /// A power of two, since Arrow copies a batch to trim buffers of any other length.
  [[nodiscard]] std::size_t batch_rows(std::size_t most) const {
    // Each field of each batch has a fixed cost, so a wide table gets more room.
    const std::size_t room = std::max<std::size_t>(kMostBatchBytes, fields * kBatchBytesForField);
    return std::bit_floor(std::clamp<std::size_t>(room / (row_bytes + 1), 1, most));
  }
};

/// What the footer says of a field in one row group.
struct StoredField {
  int group = 0;
  std::size_t packed_bytes = 0, bytes = 0, values = 0;
  bool has_dictionary = false;
};

struct TrialBytes {
  std::size_t peak = 0;
  std::size_t held = 0;  ///< By the reader and its first batch.
};

class ParquetFile final : public ArrowFile {
 public:
  explicit ParquetFile(ArrowInput input) : input_(std::move(input)) {
    arrow_options_.set_pre_buffer(false);
    arrow_options_.set_use_threads(false);
    arrow_options_.set_arrow_extensions_enabled(true);
    arrow_options_.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Reaches year 9999.
    try {
      whole_ = open_reader(arrow::system_memory_pool());
    } catch (const std::domain_error&) {
      // Its writer's Arrow schema names a type that Arrow lacks. Parquet's own schema will do.
      footer_ = parquet::ReadMetaData(input_);
      const auto notes =
          std::const_pointer_cast<arrow::KeyValueMetadata>(footer_->key_value_metadata());
      if (!notes || !notes->Delete("ARROW:schema").ok()) throw;
      whole_ = open_reader(arrow::system_memory_pool());
    }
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
      if (is_flat_text(field_at(at))) fields[at] = fields[at]->WithType(arrow::binary_view());
    }
    check(arrow::ExportSchema(arrow::Schema(fields, schema->metadata()), out));
  }

  [[nodiscard]] Reader open_piece(std::size_t piece, std::span<const int> fields,
                                  std::size_t batch_rows) const override {
    arrow::MemoryPool* const pool = arrow::system_memory_pool();
    const auto group = std::make_shared<RowGroupReader>(
        open_reader(pool), piece, fields, cost_of(fields).batch_rows(batch_rows), pool);
    return [group](ArrowArray* out) {
      if (const auto batch = group->next()) check(arrow::ExportArray(*batch, out));
    };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int> fields,
                                         std::size_t batch_rows) const override {
    const Cost cost = cost_of(fields);
    const std::size_t longest = piece_rows.empty() ? 0 : std::ranges::max(piece_rows);
    // Arrow's buffers grow by doubling.
    return cost.page_bytes + 2 * cost.row_bytes * std::min(longest, cost.batch_rows(batch_rows));
  }

 private:
  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open_reader(
      arrow::MemoryPool* pool) const {
    parquet::ReaderProperties options(pool);
    options.enable_buffered_stream();  // Else a column of a row group is read whole.
    options.set_buffer_size(kStreamBufferBytes);
    options.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(input_, options, footer_));
    return checked(builder.memory_pool(pool)->properties(arrow_options_)->Build());
  }

  [[nodiscard]] const parquet::arrow::SchemaField& field_at(std::size_t field) const {
    return whole_->manifest().schema_fields[field];
  }

  [[nodiscard]] StoredField where_largest(int field) const {
    std::vector<int> leaves;
    add_leaves(field_at(field), leaves);
    StoredField largest;
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      StoredField here = {group};
      for (const auto columns = footer_->RowGroup(group); const int leaf : leaves) {
        const auto chunk = columns->ColumnChunk(leaf);
        here.packed_bytes += chunk->total_compressed_size();
        here.bytes += chunk->total_uncompressed_size();
        here.values += chunk->num_values();
        here.has_dictionary |= chunk->has_dictionary_page();
      }
      if (piece_rows[group] > 0 && here.bytes > largest.bytes) largest = here;
    }
    return largest;
  }

  /// Reads one batch in a capped pool. Nothing if it does not fit.
  [[nodiscard]] std::optional<TrialBytes> try_reading(int field, int group,
                                                      std::size_t rows) const {
    arrow::ProxyMemoryPool counted(arrow::system_memory_pool());
    arrow::CappedMemoryPool pool(&counted, kMostTrialBytes);
    try {
      RowGroupReader reader(open_reader(&pool), group, {&field, 1}, rows, &pool);
      const std::shared_ptr<arrow::Array> batch = reader.next();
      return TrialBytes{static_cast<std::size_t>(counted.max_memory()),
                        static_cast<std::size_t>(counted.bytes_allocated())};
    } catch (const parquet::ParquetStatusException& error) {
      if (!error.status().IsOutOfMemory()) throw;
      return std::nullopt;
    }
  }

  /// The footer gives the size of neither pages nor decoded values, so they are tried.
  [[nodiscard]] Cost measured_cost(int field) const {
    const StoredField stored = where_largest(field);
    if (stored.bytes == 0) return {};
    // At worst one page holds it all, packed and unpacked. A dictionary is also copied and indexed.
    Cost cost = {
        stored.packed_bytes + (stored.has_dictionary ? 4 : 1) * stored.bytes,
        std::max(stored.bytes, kLeastValueBytes * stored.values) / piece_rows[stored.group]};
    // A trial takes longer the more columns there are, and a small column needs none.
    if (field_at(field).is_leaf() && cost.page_bytes <= kMostUntriedBytes)
      return {cost.page_bytes + 2 * kStreamBufferBytes, cost.row_bytes};
    const std::size_t rows = cost.batch_rows(kTrialRows);
    const auto one = try_reading(field, stored.group, 1);
    const auto many = one ? try_reading(field, stored.group, rows) : std::nullopt;
    if (!one || !many) return cost;
    // Later pages may be longer than the first.
    return {one->peak + 2 * std::min(stored.bytes, kUsualPageBytes),
            std::max(cost.row_bytes, (many->held - std::min(many->held, one->held)) / rows)};
  }

  [[nodiscard]] Cost cost_of(std::span<const int> fields) const {
    const std::scoped_lock lock(mutex_);
    Cost total = {.fields = fields.size()};
    for (const int field : fields) {
      if (!costs_.contains(field)) costs_[field] = measured_cost(field);
      total.page_bytes += costs_[field].page_bytes;
      total.row_bytes += costs_[field].row_bytes;
    }
    return total;
  }

  ArrowInput input_;
  parquet::ArrowReaderProperties arrow_options_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<parquet::arrow::FileReader> whole_;
  mutable std::mutex mutex_;
  mutable std::map<int, Cost> costs_;
};

}  // namespace

std::unique_ptr<ArrowFile> open_parquet(const ArrowInput& input) {
  return std::make_unique<ParquetFile>(input);
}

}  // namespace calsweep::input
