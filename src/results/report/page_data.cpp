#include "results/report/page_data.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/rule.hpp"
#include "results/report/axis_range.hpp"
#include "results/report/markup.hpp"
#include "results/whole_archive.hpp"

namespace calsweep::results::report {
namespace {

bool is_among(const void* cell, const auto&... members) { return ((cell == &members) || ...); }

/// Whether the page needs this member of the row.
bool is_shown(const auto& /*row*/, const void* /*cell*/) { return true; }
bool is_shown(const BinRow& row, const void* cell) {
  return !is_among(cell, row.primary, row.bin, row.lower, row.upper, row.on_edge, row.flip,
                   row.rate_se, row.percentile_low, row.percentile_high, row.weight);
}
bool is_shown(const RuleRow& row, const void* cell) {
  return is_among(cell, row.rule, row.bins_requested, row.bins, row.empty_bins, row.sparse_bins,
                  row.ece, row.ece_low, row.ece_high, row.ece_noise);
}
bool is_shown(const SliceRow& row, const void* cell) {
  return !is_among(cell, row.ks, row.ks_p, row.kuiper, row.kuiper_p, row.spiegelhalter_z);
}
bool is_shown(const HistogramRow& row, const void* cell) {
  return is_among(cell, row.count, row.unresolved);
}

void for_each_shown(const auto& row, const auto& visit) {
  const auto if_shown = [&](const char* column, const auto& value) {
    if (is_shown(row, &value)) visit(column, value);
  };
  row.columns(if_shown);
}

/// Decimals beyond those that the page prints.
constexpr int kSpareDecimals = 4;
int spare_decimals(const auto& /*rows*/) { return kSpareDecimals; }

/// Bins are most of the data, so they get none, unless their axes may magnify them.
int spare_decimals(std::span<const BinRow> bins) {
  const auto all_near = [&](double end) {
    return std::ranges::none_of(
        bins, [&](const BinRow& bin) { return std::abs(bin.mean_probability - end) > kWidestCut; });
  };
  const bool has_tails =
      std::ranges::any_of(bins, [](const BinRow& bin) { return is_rule_for_tails(bin.rule); });
  return has_tails || all_near(0) || all_near(1) ? kSpareDecimals : 0;
}

void append_number(double value, int spare_decimals, std::string& json) {
  if (!std::isfinite(value)) {
    json += "null";
    return;
  }
  const double size = std::abs(value);
  const bool stays_whole = size < 1e-9 || size > 1e9;  // Such as a tiny P-value, or a large count.
  const double kept = stays_whole ? value : rounded(value, figure_decimals(value) + spare_decimals);
  std::array<char, 32> digits{};
  json.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), kept));
}

/// Stops near `most_bytes`, at the end of a rule if the rows are bins.
template <class Row>
void append_rows(std::span<const Row> rows, std::size_t most_bytes, std::string& json) {
  constexpr bool kAreBins = std::is_same_v<Row, BinRow>;
  const int spare = spare_decimals(rows);
  std::map<std::string_view, std::string_view> texts_above;
  std::size_t last_whole = json.size();
  for (std::size_t row = 0; row < rows.size() && json.size() < most_bytes; ++row) {
    json += row == 0 ? "[" : ",[";
    for_each_shown(rows[row], [&]<class Value>(const char* column, const Value& value) {
      if constexpr (std::is_arithmetic_v<Value>) {
        append_number(static_cast<double>(value), spare, json);
      } else {
        const bool repeats = std::exchange(texts_above[column], value) == value && row > 0;
        json += repeats ? "0" : json_string(value);
      }
      json += ',';
    });
    json.back() = ']';
    if constexpr (kAreBins) {
      if (row + 1 < rows.size() && rows[row + 1].rule == rows[row].rule) continue;
    }
    if (json.size() < most_bytes) last_whole = json.size();
  }
  json.resize(last_whole);
}

}  // namespace

template <class Row>
void PageData::offer(const std::string& part_name, const SliceName& name, std::span<const Row> rows,
                     RankedTexts& room) {
  Part& part = parts_[part_name];
  if (part.slices == 0) {
    for_each_shown(Row(), [&](const char* column, const auto&) {
      part.columns.push_back(json_string(column));
    });
  }
  const std::size_t kind = (name.population == "all" ? 0 : 4) + (name.group == "all" ? 0 : 2) +
                           (name.period == "all" ? 0 : 1);
  const RankedTexts::Rank rank = {name.depth(), part.slices_of_kind[kind]++, kind,
                                  std::hash<std::string>{}(part_name)};
  room.offer(rank, [&] {
    std::string json = fmt::format(R"(["{}",{},[{},{},{}],[)", part_name, part.slices,
                                   json_string(name.population), json_string(name.group),
                                   json_string(name.period));
    append_rows(rows, room.budget() / 10 * 9, json);
    return json += "]]";
  });
  ++part.slices;
  part.rows += rows.size();
}

void PageData::add(const TablePiece& piece) {
  piece.for_each_slice([&]<class Row>(const SliceName& name, const std::vector<Row>& all) {
    const std::span rows(all);
    if constexpr (std::is_same_v<Row, BinRow>) {
      const auto primary = static_cast<std::size_t>(end_of_primary(all) - all.begin());
      offer("bins", name, rows.first(primary), primaries_);
      offer("sweep", name, rows.subspan(primary), sweeps_);
    } else if constexpr (std::is_same_v<Row, RuleRow>) {
      offer("rule", name, rows.first(1), primaries_);
      offer(Row::kTable, name, rows, rules_);
    } else if constexpr (std::is_same_v<Row, SliceRow>) {
      offer(Row::kTable, name, rows, primaries_);
    } else if constexpr (std::is_same_v<Row, HistogramRow>) {
      offer(Row::kTable, name, rows, rules_);
    } else if constexpr (std::is_same_v<Row, ComparisonRow>) {
      offer(Row::kTable, name, rows, comparisons_);
    } else if constexpr (std::is_same_v<Row, RecalibrationRow>) {
      offer(Row::kTable, name, rows, recalibrations_);
    } else if constexpr (std::is_same_v<Row, FinalMapRow>) {
      offer(Row::kTable, name, rows, maps_);
    } else if constexpr (std::is_same_v<Row, SkillRow> || std::is_same_v<Row, LeaderboardRow>) {
      offer(Row::kTable, name, rows, decisions_);
    } else if constexpr (std::is_same_v<Row, EdgeRow> || std::is_same_v<Row, TimelineRow>) {
      offer(Row::kTable, name, rows, edges_and_times_);
    } else if constexpr (std::is_same_v<Row, SubgroupRow>) {
      offer(Row::kTable, name, rows, subgroups_);
    }
  });
}

std::string PageData::json() const {
  std::vector<std::string> parts;
  parts.reserve(parts_.size());
  for (const auto& [name, part] : parts_) {
    parts.push_back(fmt::format(R"("{}":{{"columns":[{}],"slices":{},"rows":{}}})", name,
                                fmt::join(part.columns, ","), part.slices, part.rows));
  }
  std::vector<std::string_view> pieces;
  for (const auto* room : {&primaries_, &rules_, &sweeps_, &comparisons_, &recalibrations_, &maps_,
                           &decisions_, &subgroups_, &edges_and_times_}) {
    for (const auto& [rank, text] : room->texts()) pieces.emplace_back(text);
  }
  return fmt::format("{{\"parts\":{{{}}},\n\"pieces\":[{}]}}", fmt::join(parts, ","),
                     fmt::join(pieces, ",\n"));
}

}  // namespace calsweep::results::report
