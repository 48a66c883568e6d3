#include "apps/inspect/column_clues.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

namespace calsweep::apps {
namespace {

/// Of the rows that `counts`, the share for which `holds`.
double share_of(std::size_t rows, const auto& counts, const auto& holds) {
  double counted = 0;
  double held = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!counts(row)) continue;
    ++counted;
    held += holds(row) ? 1 : 0;
  }
  return counted > 0 ? held / counted : 0;
}

double share_of_values(const ColumnSummary& column, const auto& holds) {
  return share_of(
      column.sample.size(), [&](std::size_t row) { return !column.sample[row].empty(); }, holds);
}

}  // namespace

Columns readable_columns(const TableSummary& table) {
  Columns columns;
  for (const ColumnSummary& column : table.columns) {
    if (column.obstacle.empty()) columns.push_back(&column);
  }
  return columns;
}

const ColumnSummary* column_named(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnSummary* column) { return input::alike_names(column->name, name); });
  return found == columns.end() ? nullptr : *found;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  int last = ' ';
  for (const unsigned char letter : name) {
    const auto is_part = [](int own) { return std::isalnum(own) != 0 || own >= 0x80; };
    const bool starts = !is_part(last) || (std::isupper(letter) != 0 && std::islower(last) != 0) ||
                        (std::isdigit(letter) != 0) != (std::isdigit(last) != 0);
    if (is_part(letter) && starts) words.emplace_back();
    if (is_part(letter)) words.back() += static_cast<char>(std::tolower(letter));
    last = letter;
  }
  return words;
}

bool has_word(const ColumnSummary& column, Words words) {
  const std::vector<std::string> own = words_of(column.name);
  return std::ranges::find_first_of(own, words) != own.end();
}

double share_within(const ColumnSummary& column, double low, double high) {
  return share_of_values(column, [&](std::size_t row) {
    return column.numbers[row] >= low && column.numbers[row] <= high;
  });
}

double share_binary(const ColumnSummary& column) {
  return share_within(column, 0, 0) + share_within(column, 1, 1);
}

double overlap(const ColumnSummary& labels, std::span<const std::string> among) {
  const std::set<std::string_view> known(among.begin(), among.end());
  return share_of_values(labels,
                         [&](std::size_t row) { return known.contains(labels.sample[row]); });
}

bool add_up(const Columns& columns, double one) {
  std::vector<double> sums(columns[0]->numbers.size());
  for (const ColumnSummary* column : columns) {
    if (column->numbers.size() != sums.size()) return false;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      if (!std::isnan(column->numbers[row])) sums[row] += column->numbers[row];
    }
  }
  return share_of(
             sums.size(), [&](std::size_t row) { return sums[row] > 0; },
             [&](std::size_t row) { return std::abs(sums[row] / one - 1) <= 0.03; }) >= 0.9;
}

bool holds_fractions(const ColumnSummary& column) {
  return share_within(column, 0, 1) >= 0.9 && share_binary(column) < 1;
}

bool is_price(const ColumnSummary& column) {
  return has_word(column, {"market", "price", "crowd", "community", "baseline", "consensus"}) &&
         holds_fractions(column);
}

double direction(std::span<const double> forecasts, std::span<const double> outcomes) {
  std::vector<std::pair<double, double>> pairs;
  double mean = 0;
  double rate = 0;
  for (std::size_t row = 0; row < std::min(forecasts.size(), outcomes.size()); ++row) {
    if (std::isnan(forecasts[row]) || (outcomes[row] != 0 && outcomes[row] != 1)) continue;
    pairs.emplace_back(forecasts[row], outcomes[row]);
    const auto count = static_cast<double>(pairs.size());
    mean += (forecasts[row] - mean) / count;
    rate += (outcomes[row] - rate) / count;
  }
  double products = 0;
  double squares = 0;
  for (const auto& [forecast, outcome] : pairs) {
    products += (forecast - mean) * (outcome - rate);
    squares += (forecast - mean) * (forecast - mean);
  }
  const double variance = squares * rate * (1 - rate);
  return variance > 0 ? products / std::sqrt(variance) : 0;
}

}  // namespace calsweep::apps
