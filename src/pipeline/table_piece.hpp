// Turns rows into columns, each row after the names of its slice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "calsweep/table.hpp"
#include "core/rule.hpp"
#include "runtime/parallel.hpp"
#include "slicing/slices.hpp"

namespace calsweep::pipeline {

/// The longest text of each column in the whole run, which results.h5 needs in advance.
class TextWidths {
 public:
  TextWidths(const slicing::SliceCatalog& catalog, std::span<const Rule> rules) {
    for (const slicing::Slice& slice : catalog.slices) {
      population_ = std::max(population_, slice.population.size());
      group_ = std::max(group_, slice.group.size());
      period_ = std::max(period_, slice.period.size());
    }
    for (const Rule& rule : rules) rule_ = std::max(rule_, rule.name.size());
    for (const std::string& side : catalog.sides) side_ = std::max(side_, side.size());
  }

  [[nodiscard]] std::size_t of(std::string_view column) const {
    if (column == "population") return population_;
    if (column == "group") return group_;
    if (column == "period") return period_;
    if (column == "rule") return rule_;
    if (column == "first" || column == "second") return side_;
    return std::string_view(column == "interval" ? "(0.123456789, 0.123456789]" : "log_score")
        .size();
  }

 private:
  std::size_t population_ = 1, group_ = 1, period_ = 1, rule_ = 1, side_ = 1;
};

template <class Row>
struct SliceRows {
  const slicing::Slice* slice;
  std::span<const Row> rows;
};

template <class Value>
using ColumnOf = std::conditional_t<std::is_arithmetic_v<Value>, std::vector<Value>, Column::Texts>;

template <class Row>
Table table_piece(const std::vector<SliceRows<Row>>& parts, const TextWidths& widths, int threads) {
  const auto visit_all = [](const slicing::Slice& slice, const Row& row, auto visit) {
    visit("population", slice.population);
    visit("group", slice.group);
    visit("period", slice.period);
    row.columns(visit);
  };
  std::vector<std::size_t> firsts = {0};
  for (const auto& part : parts) firsts.push_back(firsts.back() + part.rows.size());
  Table table = {Row::kTable, {}};
  visit_all({}, {}, [&]<class Value>(const char* name, const Value&) {
    table.columns.push_back(
        {name, ColumnOf<Value>(firsts.back()), std::is_arithmetic_v<Value> ? 0 : widths.of(name)});
  });
  runtime::parallel_for(parts.size(), threads, [&](std::size_t part, int) {
    std::size_t at = firsts[part];
    for (const Row& row : parts[part].rows) {
      Column* column = table.columns.data();
      visit_all(*parts[part].slice, row, [&]<class Value>(const char*, const Value& value) {
        std::get<ColumnOf<Value>>((column++)->values)[at] = value;
      });
      ++at;
    }
  });
  return table;
}

}  // namespace calsweep::pipeline
