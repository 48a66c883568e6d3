#include "results/report/page_data.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <set>

#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

/// Every column is shown but these.
bool is_shown(std::string_view table, std::string_view column) {
  static const std::set<std::string_view> unused_in_bins = {
      "primary", "bin",     "lower",          "upper",          "on_edge",
      "flip",    "rate_se", "percentile_low", "percentile_high"};
  static const std::set<std::string_view> used_in_rules = {
      "rule", "bins_requested", "bins",     "empty_bins", "sparse_bins",
      "ece",  "ece_low",        "ece_high", "ece_noise",  "p_value"};
  if (column == "population" || column == "group" || column == "period") return false;
  if (table == "bins") return !unused_in_bins.contains(column);
  if (table == "rules") return used_in_rules.contains(column);
  return table != "histogram" || column == "count" || column == "unresolved";
}

/// Bins are most of the data, so they get only the three decimals that the page shows. Values near
/// 0 and 1 show more.
void append_number(double value, bool in_bins, std::string& json) {
  const double size = std::abs(value);
  const bool near_end = std::min(size, std::abs(1 - size)) < 5e-4;
  const double scale = near_end ? 1e10 : in_bins ? 1e3 : 1e7;
  if (!std::isfinite(value)) {
    json += "null";
  } else {
    const double rounded = size < 1e-9 || size > 1e9 ? value : std::round(value * scale) / scale;
    fmt::format_to(std::back_inserter(json), FMT_COMPILE("{}"), rounded);
  }
}

/// Stops near `most_bytes`, at the end of a rule if the rows are bins.
void append_rows(const SliceRows& rows, std::size_t most_bytes, std::string& json) {
  std::vector<const Column*> columns;
  for (const Column& column : rows.table.columns) {
    if (is_shown(rows.table.name, column.name)) columns.push_back(&column);
  }
  const Column* rule = rows.table.name == "bins" ? find_column(rows.table, "rule") : nullptr;
  std::size_t last_whole = json.size();
  for (std::size_t row = rows.begin; row < rows.end && json.size() < most_bytes; ++row) {
    json += row == rows.begin ? "[" : ",[";
    for (const Column* column : columns) {
      if (!std::holds_alternative<Column::Texts>(column->values)) {
        append_number(number_at(column, row), rule != nullptr, json);
      } else {
        const bool repeats = row > rows.begin && text_at(column, row) == text_at(column, row - 1);
        json += repeats ? "0" : json_string(text_at(column, row));
      }
      json += column == columns.back() ? ']' : ',';
    }
    const bool rule_goes_on =
        rule != nullptr && row + 1 < rows.end && text_at(rule, row + 1) == text_at(rule, row);
    if (!rule_goes_on && json.size() < most_bytes) last_whole = json.size();
  }
  json.resize(last_whole);
}

}  // namespace

void PageData::add(const SliceRows& rows) {
  const std::string& table = rows.table.name;
  if (table == "bins") {
    const Column* primary = find_column(rows.table, "primary");
    std::size_t split = rows.begin;
    while (split < rows.end && number_at(primary, split) == 1) ++split;
    offer("bins", {rows.table, rows.begin, split, rows.name}, primaries_);
    offer("sweep", {rows.table, split, rows.end, rows.name}, sweeps_);
  } else if (table == "slices") {
    offer(table, rows, primaries_);
  } else if (table == "rules") {
    offer("rule", {rows.table, rows.begin, rows.begin + 1, rows.name}, primaries_);
    offer(table, rows, rules_);
  } else if (table == "histogram") {
    offer(table, rows, rules_);
  } else if (table == "comparisons") {
    offer(table, rows, comparisons_);
  } else if (table == "recalibration") {
    offer(table, rows, recalibrations_);
  }
}

void PageData::offer(const std::string& name, const SliceRows& rows, RankedTexts& room) {
  Part& part = parts_[name];
  if (part.slices == 0) {
    for (const Column& column : rows.table.columns) {
      if (is_shown(rows.table.name, column.name)) part.columns.push_back(json_string(column.name));
    }
  }
  std::size_t kind = 0;
  for (const std::string_view label : rows.name) kind = 2 * kind + (label == "all" ? 0 : 1);
  const RankedTexts::Rank rank = {static_cast<std::size_t>(rows.depth()),
                                  part.slices_of_kind[kind]++, kind,
                                  std::hash<std::string>{}(name)};
  room.offer(rank, [&] {
    std::string json =
        fmt::format(R"(["{}",{},[{},{},{}],[)", name, part.slices, json_string(rows.name[0]),
                    json_string(rows.name[1]), json_string(rows.name[2]));
    append_rows(rows, room.budget() / 10 * 9, json);
    return json += "]]";
  });
  ++part.slices;
  part.rows += rows.end - rows.begin;
}

std::string PageData::json() const {
  std::vector<std::string> parts;
  parts.reserve(parts_.size());
  for (const auto& [name, part] : parts_) {
    parts.push_back(fmt::format(R"("{}":{{"columns":[{}],"slices":{},"rows":{}}})", name,
                                fmt::join(part.columns, ","), part.slices, part.rows));
  }
  std::vector<std::string_view> pieces;
  for (const auto* room : {&primaries_, &rules_, &sweeps_, &comparisons_, &recalibrations_}) {
    for (const auto& [rank, text] : room->texts()) pieces.emplace_back(text);
  }
  return fmt::format("{{\"parts\":{{{}}},\n\"pieces\":[{}]}}", fmt::join(parts, ","),
                     fmt::join(pieces, ",\n"));
}

}  // namespace calsweep::results::report
