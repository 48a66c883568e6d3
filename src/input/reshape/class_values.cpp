#include "input/reshape/class_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/words.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/probabilities.hpp"

namespace calsweep::input {

void split_list(std::string_view text, std::vector<std::string_view>& items) {
  items.clear();
  text = trimmed(text);
  if (is_missing_text(text)) return;
  if (text.find_first_of("[({") != 0 || text.find_last_of("])}") != text.size() - 1) {
    items.push_back(text);
    return;
  }
  text = text.substr(1, text.size() - 2);
  const bool has_commas = text.find(',') != std::string_view::npos;
  while (!text.empty()) {
    std::string_view item = text.substr(0, text.find_first_of(has_commas ? "," : " \r\n"));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    item = without_outer_spaces(item);
    if (item.size() > 1 && item.find_first_of("\"'") == 0 && item.back() == item.front()) {
      item = item.substr(1, item.size() - 2);
    }
    if (has_commas || !item.empty()) items.push_back(item);
  }
}

void ClassValues::read_columns(std::span<const Values> runs,
                               std::span<const ColumnInfo* const> columns) {
  unreadable_.clear();
  for (std::size_t item = 0; item < runs.size(); ++item) {
    probabilities_in(runs[item], *columns[item], scale_, numbers_);
    values_.resize(numbers_.size() * runs.size());
    const double fill = gap_fill(*columns[item], scale_.one);
    const auto* texts = std::get_if<std::span<const std::string_view>>(&runs[item]);
    for (std::size_t row = 0; row < numbers_.size(); ++row) {
      const std::size_t place = row * runs.size() + item;
      values_[place] = numbers_[row] == fill ? kNoNumber : numbers_[row];
      if (texts != nullptr && std::isinf(numbers_[row])) unreadable_[place] = (*texts)[row];
    }
  }
  starts_.resize(numbers_.size() + 1);
  for (std::size_t row = 0; row < starts_.size(); ++row) starts_[row] = row * runs.size();
}

void ClassValues::read_lists(const Values& run, const ColumnInfo& column) {
  unreadable_.clear();
  values_.clear();
  starts_ = {0};
  const ColumnInfo plain;
  std::vector<std::string_view> items;
  for (const std::string_view list : labels_of(run, column, buffer_)) {
    split_list(list, items);
    for (const std::string_view item : items) {
      values_.push_back(probability_in(item, plain, scale_));
      if (std::isinf(values_.back())) unreadable_[values_.size() - 1] = item;
    }
    starts_.push_back(values_.size());
  }
}

Values ClassValues::at(std::span<const std::size_t> places, ValueBuffer& buffer) const {
  buffer.numbers.resize(places.size());
  std::ranges::transform(places, buffer.numbers.begin(), [&](std::size_t place) {
    return place == kNoPlace ? kNoNumber : values_[place];
  });
  if (unreadable_.empty()) return buffer.numbers;
  labels_of(std::span<const double>(buffer.numbers), {}, buffer);
  for (std::size_t row = 0; row < places.size(); ++row) {
    if (const auto text = unreadable_.find(places[row]); text != unreadable_.end()) {
      buffer.texts[row] = text->second;
    }
  }
  return buffer.texts;
}

}  // namespace calsweep::input
