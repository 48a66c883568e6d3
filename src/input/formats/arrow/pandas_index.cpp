#include "input/formats/arrow/pandas_index.hpp"

#include <nlohmann/json.hpp>

namespace calsweep::input {

std::optional<ArrowColumn> pandas_range_index(const ArrowSchema& table, std::uint64_t rows) {
  const std::optional<std::string_view> text = metadata_of(table, "pandas");
  if (!text || table.n_children == 0) return std::nullopt;
  auto metadata = nlohmann::json::parse(*text, nullptr, false);
  if (!metadata.is_object() || !metadata["index_columns"].is_array()) return std::nullopt;
  for (auto& index : metadata["index_columns"]) {
    if (!index.is_object() || index["kind"] != "range" || !index["name"].is_string()) continue;
    const auto integer = [&](const char* key) {
      return index[key].is_number_integer() ? index[key].get<std::int64_t>() : 0;
    };
    ArrowColumn column;
    column.info.name = index["name"];
    column.info.type = "int64";
    column.info.kind = ColumnKind::number;
    const auto [start, step] = column.range.emplace(integer("start"), integer("step"));
    const Int128 length =
        step == 0 ? -1 : (Int128{integer("stop")} - start + step - (step > 0 ? 1 : -1)) / step;
    if (length != rows) {
      column.info.obstacle =
          "is pandas' index of a table with other rows. Call reset_index() before writing.";
    }
    return column;
  }
  return std::nullopt;
}

}  // namespace calsweep::input
