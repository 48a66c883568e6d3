// A dataset's rows in the type that it stores, for many workers at once.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "input/formats/hdf5/filters.hpp"
#include "input/formats/hdf5/storage_check.hpp"
#include "input/formats/hdf5/stored_column.hpp"
#include "input/formats/hdf5/string_heap.hpp"

namespace calsweep::input {

/// Contiguous data is read with pread, and chunks are fetched raw and decoded by the worker.
/// libhdf5 reads the rest, one worker at a time.
class DatasetReader {
 public:
  /// One worker's memory.
  struct Scratch {
    ByteBuffer stored_rows;
    ByteBuffer rows;
    ByteBuffer slab;
    std::array<ByteBuffer, 2> chunk_buffers;
    std::span<const char> chunk;
    std::uint64_t chunk_number = 0;
    std::unique_ptr<std::pmr::monotonic_buffer_resource> strings =
        std::make_unique<std::pmr::monotonic_buffer_resource>(std::size_t{1} << 16);
  };

  /// `subject` opens messages: "a.h5: dataset /outcome". Unless `findings` is null, as for a
  /// sample, it calls `check_storage`.
  DatasetReader(hid_t file, DatasetShape shape, std::string subject, StorageFindings* findings);

  [[nodiscard]] const DatasetShape& shape() const { return shape_; }
  [[nodiscard]] std::size_t row_bytes() const { return shape_.width * element_bytes_; }
  [[nodiscard]] std::uint64_t chunk_rows() const { return chunk_rows_; }
  /// What a worker holds, or libhdf5 for it, to decode chunks.
  [[nodiscard]] std::size_t decoding_bytes() const {
    return slab_bytes_ + (slab_bytes_ > chunk_bytes_ ? 2 : 1) * chunk_bytes_;
  }

  /// The bytes hold until the next call with this scratch.
  std::span<const char> read(std::uint64_t first, std::size_t count, Scratch& scratch) const;

 private:
  enum class Method { contiguous, chunks, library };

  [[nodiscard]] hid_t id() const { return dataset_.get(); }
  void choose_contiguous(hid_t creation);
  void choose_chunks(hid_t file, hid_t creation, bool is_raw_readable);
  [[nodiscard]] std::size_t stored_row_bytes() const {
    return row_bytes() + shape_.width * string_offsets_.size() * kReferenceExcess;
  }
  std::span<const char> read_stored(std::uint64_t first, std::size_t count, Scratch& scratch) const;
  using Corner = std::array<hsize_t, H5S_MAX_RANK>;
  /// A slab is the chunks that hold the same rows.
  std::span<const char> load_slab(std::uint64_t number, Scratch& scratch) const;
  /// Empty if it was never written.
  std::span<const char> load_chunk(const Corner& corner, Scratch& scratch) const;
  void place_in_slab(std::span<const char> chunk, const Corner& corner, std::span<char> slab) const;
  /// Returns how many rows the box has that starts at `first`, which are `most` or fewer.
  std::uint64_t choose_box(std::uint64_t first, std::uint64_t most, Corner& start,
                           Corner& extent) const;
  void read_with_library(std::uint64_t first, std::size_t count, Scratch& scratch,
                         std::span<char> out) const;
  [[noreturn]] void refuse_damaged(std::uint64_t row, const std::string& cause) const;

  DatasetShape shape_;
  std::string subject_;
  runtime::Hdf5Handle dataset_;
  runtime::Hdf5Handle type_;
  std::size_t element_bytes_ = 0;
  Method method_ = Method::library;

  RawFile file_;
  std::vector<std::size_t> string_offsets_;
  std::uint64_t address_ = 0;
  std::uint64_t chunk_rows_ = 1;
  std::size_t chunk_bytes_ = 0, slab_bytes_ = 0;
  /// Of the dataset and of a chunk, with the rows' dimension first.
  std::vector<std::uint64_t> lengths_, chunk_lengths_;
  std::uint64_t chunks_in_slab_ = 1;
  std::vector<Filter> filters_;
};

/// The first values of a column as labels: a sample, or the names of pandas' columns or categories.
std::vector<std::string> read_labels(hid_t file, const StoredColumn& column, std::uint64_t most,
                                     StorageFindings* findings);

/// Learns what a column of text holds from its first values.
void sample_text(hid_t file, const StoredColumn& stored, ColumnInfo& column);

}  // namespace calsweep::input
