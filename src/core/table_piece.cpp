#include "core/table_piece.hpp"

#include <algorithm>
#include <type_traits>

namespace calsweep::inline core {
namespace {

std::size_t width_in_advance(const TextWidths& widths, std::string_view column) {
  constexpr std::size_t kLongestOwnWords = 32;
  if (column == "population") return widths.population;
  if (column == "group") return widths.group;
  if (column == "period") return widths.period;
  if (column == "rule") return widths.rule;
  if (column == "first" || column == "second" || column == "side") return widths.side;
  if (column == "interval") return std::string_view("(0.123456789, 0.123456789]").size();
  if (column == "support" || column == "measure") return std::string_view("log_score").size();
  return kLongestOwnWords;
}

template <class Value>
using ColumnOf = std::conditional_t<std::is_arithmetic_v<Value>, std::vector<Value>, Column::Texts>;

/// Calls `visit(column, value)` for each cell of the piece.
void for_each_cell(const TablePiece& piece, Table& table, const auto& visit) {
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    for (const auto& row : rows) {
      Column* column = table.columns.data();
      const auto next = [&](const char*, const auto& value) { visit(*column++, value); };
      name.columns(next);
      row.columns(next);
    }
  });
}

}  // namespace

std::string SliceName::text(std::string_view separator) const {
  std::string text;
  for (const std::string* part : {&population, &group, &period}) {
    if (*part != "all") text.append(text.empty() ? "" : separator).append(*part);
  }
  return text.empty() ? "all forecasts" : text;
}

std::string_view TablePiece::table_name() const {
  return std::visit([]<class Row>(const Rows<Row>&) { return Row::kTable; }, slices);
}

Table TablePiece::heading() const {
  Table table = {std::string(table_name()), {}};
  const auto add = [&]<class Value>(const char* name, const Value&) {
    const bool has_width = widths && !std::is_arithmetic_v<Value>;
    table.columns.push_back(
        {name, ColumnOf<Value>(), has_width ? width_in_advance(*widths, name) : 0});
  };
  SliceName().columns(add);
  std::visit([&]<class Row>(const Rows<Row>&) { Row().columns(add); }, slices);
  for_each_cell(*this, table, []<class Value>(Column& column, const Value& value) {
    if constexpr (!std::is_arithmetic_v<Value>) {
      column.max_text_bytes = std::max(column.max_text_bytes, value.size());
    }
  });
  return table;
}

Table TablePiece::table() const {
  Table table = heading();
  for_each_cell(*this, table, []<class Value>(Column& column, const Value& value) {
    std::get<ColumnOf<Value>>(column.values).emplace_back(value);
  });
  return table;
}

}  // namespace calsweep::inline core
