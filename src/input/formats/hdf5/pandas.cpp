#include "input/formats/hdf5/pandas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "calsweep/error.hpp"
#include "input/formats/hdf5/dataset_columns.hpp"
#include "input/formats/hdf5/dataset_reader.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/storage_check.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

/// A pickle's strings are Latin-1, with \uXXXX and \UXXXXXXXX for the other characters.
std::string unescape(std::string_view escaped) {
  std::string text;
  while (!escaped.empty()) {
    const std::size_t digits = escaped.starts_with("\\u") ? 4 : escaped.starts_with("\\U") ? 8 : 0;
    std::uint32_t code = static_cast<unsigned char>(escaped[0]);
    const bool is_escape = digits > 0 && escaped.size() >= digits + 2;
    if (is_escape) std::from_chars(escaped.data() + 2, escaped.data() + 2 + digits, code, 16);
    append_utf8(text, code);
    escaped.remove_prefix(is_escape ? digits + 2 : 1);
  }
  return text;
}

/// The strings and integers in a pickle of protocol 0, which has one on a line. Nothing is run.
std::vector<std::string> pickled_names(std::string_view pickle) {
  std::vector<std::string> names;
  for (std::size_t end = 0; (end = pickle.find('\n')) != std::string_view::npos;) {
    const std::string_view line = pickle.substr(0, end);
    const std::size_t opcode = line.find_first_not_of("(asld");
    if (opcode != std::string_view::npos && (line[opcode] == 'V' || line[opcode] == 'I')) {
      names.push_back(unescape(line.substr(opcode + 1)));
    }
    pickle.remove_prefix(end + 1);
  }
  return names;
}

/// Takes "datetime64", which is in nanoseconds, "datetime64[us]" and "datetime64[ns, UTC]".
void apply_dtype(std::string_view dtype, ColumnInfo& info) {
  constexpr std::string_view kDatetime = "datetime64";
  if (!dtype.starts_with(kDatetime) || info.kind != ColumnKind::number) return;
  dtype.remove_prefix(kDatetime.size());
  info.time_scale =
      parse_time_scale(dtype.empty() ? "ns" : dtype.substr(1, dtype.find_first_of(",]") - 1));
  if (info.time_scale) info.kind = ColumnKind::time;
}

void split_block(const StoredColumn& block, const std::vector<std::string>& names,
                 std::vector<StoredColumn>& columns) {
  for (std::size_t at = 0; at < names.size() && columns.size() <= kMaxColumns; ++at) {
    StoredColumn& column = columns.emplace_back(block);
    column.info.name = names[at];
    column.info.width = 1;
    column.offset += at * block.bytes;
  }
}

struct Child {
  runtime::Hdf5Handle dataset;
  std::vector<StoredColumn> columns;
};

Child open_child(hid_t file, const std::string& path) {
  Child child = {runtime::Hdf5Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT)), {}};
  if (child.dataset) child.columns = dataset_columns(child.dataset.get(), path, "", true).columns;
  return child;
}

std::optional<std::vector<StoredColumn>> table_columns(hid_t file, hid_t group,
                                                       const std::string& path) {
  auto [table, members] = open_child(file, path + "/table");
  if (!table) return std::nullopt;
  const std::vector<std::string> info = pickled_names(text_attribute(group, "info"));
  const auto index_name = std::ranges::find(info, "index_name");
  std::vector<StoredColumn> columns;
  for (StoredColumn& member : members) {
    const std::string stored_name = member.info.name;
    const std::string kind = text_attribute(table.get(), stored_name + "_kind");
    apply_dtype(stored_name == "index" ? kind : text_attribute(table.get(), stored_name + "_dtype"),
                member.info);
    member.gap_text = text_attribute(group, "nan_rep");
    if (text_attribute(table.get(), stored_name + "_meta") == "category") {
      member.categories = fmt::format("{}/meta/{}/meta/table", path, stored_name);
      member.info.type = "category";
      member.info.kind = ColumnKind::text;
    }
    if (stored_name == "index" && info.end() - index_name > 1) member.info.name = index_name[1];
    const std::vector<std::string> names = pickled_names(kind);
    if (names.size() == member.info.width) {
      split_block(member, names, columns);
    } else {
      columns.push_back(member);
    }
  }
  return columns;
}

std::vector<StoredColumn> fixed_columns(hid_t file, const std::string& path) {
  std::vector<StoredColumn> columns;
  if (auto [axis, index] = open_child(file, path + "/axis1"); index.size() == 1) {
    index[0].info.name = text_attribute(axis.get(), "name");
    apply_dtype(text_attribute(axis.get(), "kind"), index[0].info);
    if (index[0].info.name != "N.") columns.push_back(index[0]);  // "N." is a pickled None.
  }
  for (std::size_t number = 0; number < kMaxColumns; ++number) {
    const Child items = open_child(file, fmt::format("{}/block{}_items", path, number));
    auto [values, block] = open_child(file, fmt::format("{}/block{}_values", path, number));
    if (items.columns.size() != 1 || block.size() != 1) break;
    const std::vector<std::string> names = read_labels(file, items.columns[0], kMaxColumns + 1);
    ColumnInfo& info = block[0].info;
    apply_dtype(text_attribute(values.get(), "value_type"), info);
    if (text_attribute(values.get(), "PSEUDOATOM") == "object") {
      info.type = "pickle";
      info.obstacle =
          "is a Python pickle, which only Python can read. Write the frame with "
          "to_hdf(..., format=\"table\").";
    } else if (info.width != names.size()) {
      info.obstacle = "is in a block whose shape does not fit its names. Is the frame empty?";
    }
    split_block(block[0], names, columns);
  }
  return columns;
}

}  // namespace

std::optional<std::vector<StoredColumn>> pandas_columns(hid_t file, hid_t group,
                                                        const std::string& path) {
  const std::string type = text_attribute(group, "pandas_type");
  if (type == "frame") return fixed_columns(file, path);
  if (type == "frame_table" || type == "series_table") return table_columns(file, group, path);
  return std::nullopt;
}

void read_categories(hid_t file, StoredColumn& column) {
  auto [table, members] = open_child(file, column.categories);
  if (members.size() != 2) {
    throw InputError(fmt::format("{}, which names the categories of column {}, is missing.",
                                 dataset_subject(file_of(file), column.categories),
                                 in_quotes(column.info.name)));
  }
  apply_dtype(text_attribute(table.get(), "values_dtype"), members[1].info);
  for (std::string& label : read_labels(file, members[1], kMaxRows)) {
    column.labels.emplace_back(column.labels.size(), std::move(label));
  }
  column.categories.clear();
}

}  // namespace calsweep::input
