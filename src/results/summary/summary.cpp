#include "results/summary/summary.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace calsweep::results {
namespace {

constexpr std::size_t kEveryRow = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kOverviewRows = 24;
constexpr std::size_t kTestRows = 30;
constexpr std::size_t kFindingsOfAKind = 6;

/// Findings about all forecasts come first, then those of groups, then those of populations.
void keep_broadest(Excerpt& excerpt, SummaryRow finding) {
  const auto rank = [](const SummaryRow& row) {
    return std::pair(row.text("population") != "all", row.text("group") != "all");
  };
  const auto place = std::ranges::upper_bound(excerpt.rows, rank(finding), {}, rank);
  excerpt.rows.insert(place, std::move(finding));
  if (excerpt.rows.size() > kFindingsOfAKind) excerpt.rows.pop_back();
}

}  // namespace

SummaryRow::SummaryRow(const Table& table, std::size_t row) {
  for (const Column& column : table.columns) {
    const auto copy = [&]<class Value>(const std::vector<Value>& values) {
      if constexpr (std::is_same_v<Value, std::string>) {
        cells_.emplace_back(column.name, values[row]);
      } else {
        cells_.emplace_back(column.name, static_cast<double>(values[row]));
      }
    };
    std::visit(copy, column.values);
  }
}

double SummaryRow::number(std::string_view column) const {
  for (const auto& [name, cell] : cells_) {
    if (name == column && std::holds_alternative<double>(cell)) return std::get<double>(cell);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

std::string_view SummaryRow::text(std::string_view column) const {
  for (const auto& [name, cell] : cells_) {
    if (name == column && cell.index() == 1) return std::get<std::string>(cell);
  }
  return {};
}

void Summary::add(const Table& rows) {
  const std::string_view table = rows.name;
  constexpr std::array kShown = {"bins",        "rules",    "slices",
                                 "comparisons", "findings", "recalibration"};
  if (std::ranges::count(kShown, table) == 0 || rows.rows() == 0) return;
  const Column::Texts& population = rows.texts("population");
  const Column::Texts& group = rows.texts("group");
  const Column::Texts& period = rows.texts("period");
  const auto* primary = table == "bins" || table == "rules" ? &rows.integers("primary") : nullptr;

  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const auto keep = [&](Excerpt& excerpt, std::size_t limit) {
      if (excerpt.total++ < limit) excerpt.rows.emplace_back(rows, row);
    };
    const bool in_population = population[row] != "all";
    const bool in_group = group[row] != "all";
    const int names = int{in_population} + int{in_group} + int{period[row] != "all"};
    Overview& overview = in_population ? populations : in_group ? groups : periods;
    const std::size_t overview_rows = in_population ? kEveryRow : kOverviewRows;

    if (table == "slices") {
      ++slices;
      if (names == 0) whole = SummaryRow(rows, row);
      if (names == 1) keep(overview.slices, overview_rows);
    } else if (table == "rules") {
      if (names == 0) keep(rules, kEveryRow);
      if (names == 1 && (*primary)[row] != 0) keep(overview.rules, overview_rows);
    } else if (table == "findings") {
      const std::string& kind = rows.texts("kind")[row];
      ++findings[kind].total;
      if (names == 0 || kind.ends_with("_gap")) keep_broadest(findings[kind], {rows, row});
    } else if (table == "recalibration") {
      ++recalibration_rows;
      if (names == 0 || (names == 1 && rows.texts("measure")[row] == "brier")) {
        keep(recalibration, kTestRows);
      }
    } else if (names > 0) {
      return;  // The slice all/all/all comes first.
    } else if (table == "bins") {
      if ((*primary)[row] != 0) keep(bins, kEveryRow);
    } else {
      keep(comparisons, kTestRows);
    }
  }
}

std::string slice_text(const SummaryRow& row) {
  std::string text;
  for (const char* column : {"population", "group", "period"}) {
    if (row.text(column) == "all") continue;
    text += text.empty() ? "" : ", ";
    text += row.text(column);
  }
  return text.empty() ? "all forecasts" : text;
}

}  // namespace calsweep::results
