// Arrow's own format. A file's pieces are its batches. A stream is one piece, since a batch may
// depend on the dictionaries before it.
#include <arrow/array/array_dict.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "input/formats/arrow/plugin/ipc_index.hpp"

namespace calsweep::input {
namespace {

arrow::ipc::IpcReadOptions ipc_options(std::span<const int> fields = {}) {
  arrow::ipc::IpcReadOptions options;
  options.memory_pool = arrow::system_memory_pool();
  options.included_fields.assign(fields.begin(), fields.end());
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  return options;
}

/// The format has no checksums, and Arrow hands over offsets as they are stored.
class BatchValidator {
 public:
  void validate(const arrow::RecordBatch& batch) {
    check(batch.Validate());
    for (int at = 0; at < batch.num_columns(); ++at) {
      const std::shared_ptr<arrow::Array> column = batch.column(at);
      if (column->type_id() != arrow::Type::DICTIONARY) {
        check(column->ValidateFull());
        continue;
      }
      // Batches share a dictionary, and the source checks each index.
      const auto& coded = static_cast<const arrow::DictionaryArray&>(*column);
      check(coded.indices()->ValidateFull());
      const std::scoped_lock lock(mutex_);
      if (sound_[at] != column->data()->dictionary) check(coded.dictionary()->ValidateFull());
      sound_[at] = column->data()->dictionary;
    }
  }

 private:
  std::mutex mutex_;
  std::map<int, std::shared_ptr<arrow::ArrayData>> sound_;
};

class IpcFile final : public ArrowFile {
 public:
  explicit IpcFile(const ArrowInput& input)
      : input_(input),
        schema_(checked(arrow::ipc::RecordBatchFileReader::Open(input, ipc_options()))->schema()),
        index_(IpcIndex::of_file(input)) {
    piece_rows = index_.batch_rows();
  }

  void export_schema(ArrowSchema* out) const override { check(arrow::ExportSchema(*schema_, out)); }

  [[nodiscard]] Reader open_piece(std::size_t piece, std::span<const int> fields,
                                  std::size_t) const override {
    return [shared = reader_of(fields), piece, is_read = false](ArrowArray* out) mutable {
      if (std::exchange(is_read, true)) return;
      // The first batch to be read loads the dictionaries, which the others only look at.
      std::unique_lock lock(shared->mutex);
      if (shared->has_dictionaries) lock.unlock();
      const auto batch = checked(shared->reader->ReadRecordBatch(static_cast<int>(piece)));
      if (lock) shared->has_dictionaries = true;
      if (lock) lock.unlock();
      shared->validator.validate(*batch);
      check(arrow::ExportRecordBatch(*batch, out));
    };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int> fields, std::size_t) const override {
    return index_.batch_bytes(*schema_, fields) + index_.dictionary_bytes();
  }

 private:
  struct SharedReader {
    std::vector<int> fields;
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader;
    BatchValidator validator;
    std::mutex mutex;
    bool has_dictionaries = false;
  };

  [[nodiscard]] std::shared_ptr<SharedReader> reader_of(std::span<const int> fields) const {
    const std::scoped_lock lock(mutex_);
    if (!latest_ || !std::ranges::equal(latest_->fields, fields)) {
      auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(input_, ipc_options(fields)));
      latest_ = std::make_shared<SharedReader>();
      latest_->fields.assign(fields.begin(), fields.end());
      latest_->reader = std::move(reader);
    }
    return latest_;
  }

  ArrowInput input_;
  std::shared_ptr<arrow::Schema> schema_;
  IpcIndex index_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<SharedReader> latest_;
};

class IpcStream final : public ArrowFile {
 public:
  explicit IpcStream(const ArrowInput& input)
      : input_(input), index_(IpcIndex::of_stream(input)), schema_(open_reader({})->schema()) {
    const std::vector<std::int64_t> rows = index_.batch_rows();
    piece_rows.push_back(std::accumulate(rows.begin(), rows.end(), std::int64_t{0}));
    lacks_end_marker = !index_.has_end_marker;
  }

  void export_schema(ArrowSchema* out) const override { check(arrow::ExportSchema(*schema_, out)); }

  [[nodiscard]] Reader open_piece(std::size_t, std::span<const int> fields,
                                  std::size_t) const override {
    return [reader = open_reader(fields),
            validator = std::make_shared<BatchValidator>()](ArrowArray* out) {
      const auto batch = checked(reader->Next());
      if (!batch) return;
      validator->validate(*batch);
      check(arrow::ExportRecordBatch(*batch, out));
    };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int> fields, std::size_t) const override {
    return index_.largest_body_bytes() + index_.batch_bytes(*schema_, fields) +
           index_.dictionary_bytes();
  }

 private:
  [[nodiscard]] std::shared_ptr<arrow::RecordBatchReader> open_reader(
      std::span<const int> fields) const {
    const auto bytes =
        checked(arrow::io::RandomAccessFile::GetStream(input_, 0, checked(input_->GetSize())));
    return checked(arrow::ipc::RecordBatchStreamReader::Open(bytes, ipc_options(fields)));
  }

  ArrowInput input_;
  IpcIndex index_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::unique_ptr<ArrowFile> open_ipc_file(const ArrowInput& input) {
  IpcIndex::require_footer(input);
  return std::make_unique<IpcFile>(input);
}

std::unique_ptr<ArrowFile> open_ipc_stream(const ArrowInput& input) {
  return std::make_unique<IpcStream>(input);
}

}  // namespace calsweep::input
