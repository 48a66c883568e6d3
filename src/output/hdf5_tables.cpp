#include "output/hdf5_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace calsweep {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kFilesAttribute = "calsweep_files";
constexpr std::size_t kChunkRows = 8192;

Hdf5Handle stored_type(const Column& column) {
  if (std::holds_alternative<Column::Texts>(column.values)) {
    return hdf5_text_type(column.max_text_bytes);
  }
  const bool integers = std::holds_alternative<Column::Integers>(column.values);
  return Hdf5Handle(H5Tcopy(integers ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

/// Widens `held` for the texts of `piece`, which can be done only before its dataset is made.
void fit_texts(const Column& piece, Column& held, bool stored) {
  const auto* texts = std::get_if<Column::Texts>(&piece.values);
  if (texts == nullptr) return;
  std::size_t longest = 1;
  for (const std::string& text : *texts) longest = std::max(longest, text.size());
  if (!stored) held.max_text_bytes = std::max({held.max_text_bytes, piece.max_text_bytes, longest});
  if (longest > held.max_text_bytes) {
    throw std::logic_error(fmt::format("the column '{}' outgrew its max_text_bytes", piece.name));
  }
}

void copy_rows(const Column& piece, std::size_t first, std::size_t count, Column& held) {
  std::visit(
      [&]<class Values>(Values& target) {
        const auto begin = std::get<Values>(piece.values).begin() + first;
        target.insert(target.end(), begin, begin + count);
      },
      held.values);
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

void Hdf5Tables::append(const Table& rows) {
  Stream& stream = streams_[rows.name];
  std::vector<Column>& held = stream.held.columns;
  if (!stream.group) {
    stream.group = file_.add_group(rows.name);
    for (const Column& column : rows.columns) {
      std::visit(
          [&]<class Values>(const Values&) {
            held.push_back({column.name, Values{}});
          },
          column.values);
    }
  }
  for (std::size_t column = 0; column < held.size(); ++column) {
    fit_texts(rows.columns[column], held[column], stream.written > 0);
  }
  for (std::size_t first = 0; first < rows.rows();) {
    const std::size_t count = std::min(rows.rows() - first, kChunkRows - stream.held.rows());
    for (std::size_t column = 0; column < held.size(); ++column) {
      copy_rows(rows.columns[column], first, count, held[column]);
    }
    first += count;
    if (stream.held.rows() < kChunkRows) break;
    if (stream.written == 0) add_datasets(stream, {.chunk_rows = kChunkRows});
    write_held(stream);
  }
}

void Hdf5Tables::add_datasets(Stream& stream, const DatasetLayout& layout) {
  for (const Column& column : stream.held.columns) {
    stream.datasets.push_back(
        file_.add_dataset(stream.group.get(), column.name, stored_type(column).get(), layout));
  }
}

void Hdf5Tables::write_held(Stream& stream) {
  const std::size_t rows = stream.held.rows();
  std::string packed;
  for (std::size_t index = 0; index < stream.datasets.size(); ++index) {
    Column& column = stream.held.columns[index];
    std::visit(
        [&](auto& values) {
          file_.write_rows(stream.datasets[index].get(), stream.written, rows,
                           stored_values(values, column.max_text_bytes, packed));
          values.clear();
        },
        column.values);
  }
  stream.written += rows;
}

void Hdf5Tables::finish(const std::set<std::string>& result_files) {
  for (auto& [name, stream] : streams_) {
    if (stream.written == 0) add_datasets(stream, {.rows = stream.held.rows()});
    write_held(stream);
    for (Hdf5Handle& dataset : stream.datasets) file_.close(dataset);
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

}  // namespace calsweep
