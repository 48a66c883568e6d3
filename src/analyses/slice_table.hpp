// A small table that is built a row at a time and emitted whole. Each row opens with its slice.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "calsweep/table.hpp"
#include "slicing/slices.hpp"

namespace calsweep::analyses {

class SliceTable {
 public:
  using Cell = std::variant<std::int64_t, double, std::string>;

  SliceTable(std::string name, std::initializer_list<Column> columns) {
    table_.name = std::move(name);
    for (const char* part : {"population", "group", "period"}) {
      table_.columns.push_back({part, Column::Texts()});
    }
    table_.columns.insert(table_.columns.end(), columns);
  }

  /// A cell of the right type for each column.
  void add(const slicing::Slice& slice, std::initializer_list<Cell> cells) {
    std::size_t next = 0;
    const auto put = [&]<class Value>(const Value& value) {
      Column& column = table_.columns.at(next++);
      std::get<std::vector<Value>>(column.values).push_back(value);
      if constexpr (std::is_same_v<Value, std::string>) {
        column.max_text_bytes = std::max(column.max_text_bytes, value.size());
      }
    };
    put(slice.population);
    put(slice.group);
    put(slice.period);
    for (const Cell& cell : cells) std::visit(put, cell);
  }

  Table take() { return std::move(table_); }

 private:
  Table table_;
};

}  // namespace calsweep::analyses
