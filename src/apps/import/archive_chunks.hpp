// Gathers batches that come in any order into chunks, and writes those in order.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "apps/import/merged_table.hpp"
#include "results/files/hdf5_writer.hpp"

namespace calsweep::apps {

class ArchiveChunks {
 public:
  /// Adds a dataset for each column to the file.
  ArchiveChunks(results::Hdf5Writer& file, std::span<const MergedColumn> columns,
                std::span<const Survey> surveys, std::uint64_t rows);

  /// Safe to call from many workers. False if a cell does not fit its column's type.
  bool put(std::uint64_t first_row, std::span<const ColumnCells> columns);

  [[nodiscard]] hid_t dataset(std::size_t column) const { return datasets_[column].id.get(); }
  /// Closes the datasets. False if some rows never came.
  bool finish();

 private:
  struct Dataset {
    StoredAs type;
    std::size_t width;
    runtime::Hdf5Handle id;
  };
  struct Chunk {
    std::vector<std::vector<std::byte>> bytes;
    std::vector<std::vector<std::string>> long_texts;
    std::size_t rows = 0;
    std::size_t filled = 0;
    bool compressed = false;
  };

  Chunk& chunk_at(std::uint64_t number);
  void count_filled(Chunk& chunk, std::size_t rows);
  void write(const Chunk& chunk, std::uint64_t first_row);

  results::Hdf5Writer& file_;
  std::uint64_t rows_;
  std::size_t chunk_rows_;
  std::vector<Dataset> datasets_;

  std::mutex mutex_;
  /// By column: the room of finished chunks, since fresh memory is slow.
  std::vector<std::vector<std::vector<std::byte>>> spare_bytes_;
  std::map<std::uint64_t, Chunk> chunks_;
  std::uint64_t written_ = 0;
};

}  // namespace calsweep::apps
