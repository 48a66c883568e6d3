#include "results/files/hdf5_tables.hpp"

#include <fmt/format.h>

#include <sstream>

#include "results/files/table_buffer.hpp"

namespace calsweep::results {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kFilesAttribute = "calsweep_files";

runtime::Hdf5Handle stored_type(const Column& column) {
  if (std::holds_alternative<Column::Texts>(column.values)) {
    return hdf5_text_type(column.max_text_bytes);
  }
  const bool integers = std::holds_alternative<Column::Integers>(column.values);
  return runtime::Hdf5Handle(H5Tcopy(integers ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

template <class Number>
const void* stored_values(const std::vector<Number>& values, std::size_t, std::string&) {
  return values.data();
}

const void* stored_values(const Column::Texts& texts, std::size_t width, std::string& packed) {
  packed.assign(texts.size() * width, '\0');
  for (std::size_t row = 0; row < texts.size(); ++row) texts[row].copy(&packed[row * width], width);
  return packed.data();
}

}  // namespace

Hdf5Tables::Hdf5Tables(const std::filesystem::path& path) : file_(path) {
  file_.add_attribute(file_.root(), "format", "calsweep results");
  file_.add_attribute(file_.root(), "format_version", kFormatVersion);
}

void Hdf5Tables::write(const Table& block) {
  Stream& stream = streams_[block.name];
  const std::size_t rows = block.rows();
  if (!stream.group) {
    stream.group = file_.add_group(block.name);
    const DatasetLayout layout{.rows = rows, .chunk_rows = rows == kTableBlockRows ? rows : 0};
    for (const Column& column : block.columns) {
      stream.datasets.push_back(
          file_.add_dataset(stream.group.get(), column.name, stored_type(column).get(), layout));
    }
  }
  std::string packed;
  for (std::size_t index = 0; index < block.columns.size(); ++index) {
    const Column& column = block.columns[index];
    const void* stored = std::visit(
        [&](const auto& values) { return stored_values(values, column.max_text_bytes, packed); },
        column.values);
    file_.write_rows(stream.datasets[index].get(), stream.written, rows, stored);
  }
  stream.written += rows;
}

void Hdf5Tables::finish(const std::set<std::string>& result_files) {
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
