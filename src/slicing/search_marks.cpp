#include "slicing/search_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/expressions/selection.hpp"

namespace calsweep::slicing {

std::uint64_t NewMarks::operator()(std::uint64_t marks) const {
  std::uint64_t changed = 0;
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    changed |= std::uint64_t{numbers[column][marks >> (column * bits) & ((1U << bits) - 1)]}
               << (column * bits);
  }
  return changed;
}

SearchMarks::SearchMarks(std::span<const std::string> columns, input::ExtraColumns& extra)
    : numbers_(columns.size()) {
  if (columns.size() > kMaxSearchColumns) {
    throw InputError(fmt::format("--search names {} columns, and the limit is {}. Leave some out.",
                                 columns.size(), kMaxSearchColumns));
  }
  for (const std::string& column : columns) {
    const std::size_t place = input::place_of_column(extra.labels, trimmed(column));
    if (std::ranges::count(places_, place) > 0)
      throw InputError(fmt::format("--search names the column \"{}\" twice.", column));
    places_.push_back(place);
    values_.columns.emplace_back(trimmed(column));
  }
  values_.labels.resize(columns.size());
  values_.bits = 64 / std::max<std::uint32_t>(columns.size(), 4);
}

std::uint32_t SearchMarks::number_of(std::size_t column, const std::string& label) {
  std::vector<std::string>& labels = values_.labels[column];
  const auto [entry, is_new] = numbers_[column].try_emplace(label, labels.size());
  if (!is_new) return entry->second;
  labels.push_back(label);
  std::size_t subgroups = 0, values = 0;
  for (const auto& own : values_.labels) {
    subgroups += (1 + values) * own.size();
    values += own.size();
  }
  if (subgroups <= kMaxSubgroups && labels.size() <= 1U << values_.bits) return entry->second;
  const auto widest = std::ranges::max_element(values_.labels, {}, &std::vector<std::string>::size);
  throw InputError(fmt::format(
      "--search has too many values: the limits are {} subgroups, and {} values in a column. The "
      "column \"{}\" has the most: leave it out, or put its values into a few classes.",
      kMaxSubgroups, 1U << values_.bits, values_.columns[widest - values_.labels.begin()]));
}

void SearchMarks::fill(input::RowChunk& chunk) {
  if (places_.empty()) return;
  chunk.marks.assign(chunk.keys.size(), 0);
  for (std::size_t column = 0; column < places_.size(); ++column) {
    const input::LabelColumn& labels = chunk.labels[places_[column]];
    std::vector<std::uint64_t> shifted;
    for (const std::scoped_lock lock(mutex_); const std::string& label : labels.texts) {
      shifted.push_back(std::uint64_t{number_of(column, label)} << (column * values_.bits));
    }
    for (std::size_t row = 0; row < chunk.keys.size(); ++row)
      chunk.marks[row] |= shifted[labels.codes[row]];
  }
}

NewMarks SearchMarks::merge(
    std::span<const std::vector<std::vector<std::string>>> labels_of_ranks) {
  const auto old =
      std::exchange(values_.labels, std::vector<std::vector<std::string>>(places_.size()));
  NewMarks changes = {std::vector<std::vector<std::uint32_t>>(places_.size()), values_.bits};
  for (std::size_t column = 0; column < places_.size(); ++column) {
    numbers_[column].clear();
    for (const auto& of_rank : labels_of_ranks) {
      for (const std::string& label : of_rank[column]) number_of(column, label);
    }
    for (const std::string& label : old[column])
      changes.numbers[column].push_back(number_of(column, label));
  }
  return changes;
}

}  // namespace calsweep::slicing
