#include "results/files/hdf5_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace calsweep::results {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::size_t kMostBlockRows = 8192;
constexpr std::size_t kMostBlockBytes = 4 << 20;
constexpr const char* kFilesAttribute = "calsweep_files";

runtime::Hdf5Handle stored_type(const Column& column) {
  if (std::holds_alternative<Column::Texts>(column.values)) {
    return hdf5_text_type(column.max_text_bytes);
  }
  const bool integers = std::holds_alternative<Column::Integers>(column.values);
  return runtime::Hdf5Handle(H5Tcopy(integers ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

std::size_t stored_bytes(const Column& column) {
  const bool is_text = std::holds_alternative<Column::Texts>(column.values);
  return is_text ? std::max<std::size_t>(column.max_text_bytes, 1) : sizeof(double);
}

/// Fills one column's next places in a block, which hold zeros.
struct CellStore {
  template <class Value>
  void store(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      std::memcpy(next, &value, sizeof value);
    } else {
      if (value.size() > width) throw std::logic_error("A text is wider than its column.");
      std::ranges::copy(value, next);
    }
    next += width;
  }

  char* next;
  std::size_t width;
};

/// Makes room in the block for so many more rows.
std::vector<CellStore> extend(std::vector<std::string>& block, const Table& heading,
                              std::size_t rows) {
  std::vector<CellStore> stores;
  stores.reserve(block.size());
  for (std::size_t column = 0; column < block.size(); ++column) {
    const std::size_t width = stored_bytes(heading.columns[column]);
    const std::size_t before = block[column].size();
    block[column].resize(before + rows * width);
    stores.push_back({&block[column][before], width});
  }
  return stores;
}

}  // namespace

Hdf5Tables::Hdf5Tables(const std::filesystem::path& path) : file_(path) {
  file_.add_attribute(file_.root(), "format", "calsweep results");
  file_.add_attribute(file_.root(), "format_version", kFormatVersion);
}

void Hdf5Tables::append(const TablePiece& piece) {
  Stream& stream = streams_[std::string(piece.table_name())];
  if (stream.block.empty()) {
    stream.heading = piece.heading();
    stream.block.resize(stream.heading.columns.size());
    std::size_t row_bytes = 0;
    for (const Column& column : stream.heading.columns) row_bytes += stored_bytes(column);
    stream.block_rows = std::clamp<std::size_t>(kMostBlockBytes / row_bytes, 1, kMostBlockRows);
  }
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    for (std::span left(rows); !left.empty();) {
      const std::size_t count = std::min(left.size(), stream.block_rows - stream.held);
      std::vector<CellStore> stores = extend(stream.block, stream.heading, count);
      for (const auto& row : left.first(count)) {
        CellStore* column = stores.data();
        const auto store = [&](const char*, const auto& value) { (column++)->store(value); };
        name.columns(store);
        row.columns(store);
      }
      left = left.subspan(count);
      if ((stream.held += count) == stream.block_rows) write_block(stream);
    }
  });
}

void Hdf5Tables::write_block(Stream& stream) {
  const std::size_t rows = std::exchange(stream.held, 0);
  if (!stream.group) {
    stream.group = file_.add_group(stream.heading.name);
    // A table that fills no block is stored contiguously, which is quicker to write.
    const DatasetLayout layout{.rows = rows, .chunk_rows = rows == stream.block_rows ? rows : 0};
    for (const Column& column : stream.heading.columns) {
      stream.datasets.push_back(
          file_.add_dataset(stream.group.get(), column.name, stored_type(column).get(), layout));
    }
  }
  for (std::size_t column = 0; column < stream.block.size(); ++column) {
    file_.write_rows(stream.datasets[column].get(), stream.written, rows,
                     stream.block[column].data());
    stream.block[column].clear();
  }
  stream.written += rows;
}

void Hdf5Tables::finish(const std::set<std::string>& result_files) {
  for (auto& [name, stream] : streams_) write_block(stream);
  for (auto& [name, stream] : streams_) {
    for (runtime::Hdf5Handle& dataset : stream.datasets) file_.close(dataset);
    file_.close(stream.group);
  }
  file_.add_attribute(file_.root(), kFilesAttribute, fmt::to_string(fmt::join(result_files, ",")));
  file_.finish();
}

std::set<std::string> recorded_result_files(const std::filesystem::path& path) {
  std::set<std::string> names;
  std::istringstream stream(read_root_attribute(path, kFilesAttribute).value_or(""));
  for (std::string name; std::getline(stream, name, ',');) names.insert(name);
  return names;
}

}  // namespace calsweep::results
