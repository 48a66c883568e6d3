// Chunks made from columns of text, as a reader would decode them.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/decimal.hpp"
#include "input/archive.hpp"
#include "input/source/time_text.hpp"

namespace calsweep {

/// Columns by name. An empty cell is missing.
using Cells = std::map<std::string, std::vector<std::string>>;

inline input::RowChunk chunk_of(const Cells& cells, const input::ExtraColumns& extra) {
  input::RowChunk chunk;
  chunk.keys.assign(cells.begin()->second.size(), forecast_key(kTicksInOne / 2, Outcome::yes));
  if (cells.contains("probability")) {
    std::ranges::transform(cells.at("probability"), chunk.keys.begin(), [](const auto& cell) {
      return cell.empty() ? kMissingKey
                          : forecast_key(static_cast<Tick>(*parse_decimal(cell)), Outcome::yes);
    });
  }
  for (const std::string& name : extra.labels) {
    input::LabelColumn& column = chunk.labels.emplace_back();
    for (const std::string& cell : cells.at(name)) {
      column.codes.push_back(std::ranges::find(column.texts, cell) - column.texts.begin());
      if (column.codes.back() == column.texts.size()) column.texts.push_back(cell);
      column.hashes.push_back(input::hash_label(cell));
    }
  }
  for (const std::string& name : extra.times) {
    auto& column = chunk.times.emplace_back();
    for (const auto& cell : cells.at(name))
      column.push_back(input::parse_time(cell).value_or(kNoTime));
  }
  for (const std::string& name : extra.decimals) {
    auto& column = chunk.decimals.emplace_back();
    for (const auto& cell : cells.at(name)) {
      column.push_back(parse_decimal(cell).value_or(kNoDecimal));
    }
  }
  return chunk;
}

}  // namespace calsweep
