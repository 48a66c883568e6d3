#include "input/reshape/class_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/words.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/probabilities.hpp"
#include "input/reshape/list_math.hpp"

namespace calsweep::input {
namespace {

/// Without the call that Python prints around it, as in np.float32(0.1) or tensor([0.1], dtype=x).
std::string_view unwrapped(std::string_view text) {
  const std::size_t open = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_.0123456789");
  if (open == 0 || open >= text.size() || text[open] != '(' || !text.ends_with(')')) return text;
  text = text.substr(open + 1, text.size() - open - 2);
  return text.starts_with('[') ? text.substr(0, text.rfind(']') + 1) : text;
}

/// The first item's length, up to a separator that is in no inner list.
std::size_t item_bytes(std::string_view text, bool has_commas) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    depth += letter == '[' || letter == '(' ? 1 : letter == ']' || letter == ')' ? -1 : 0;
    if (depth <= 0 &&
        (has_commas ? letter == ',' : letter == ' ' || letter == '\r' || letter == '\n'))
      return at;
  }
  return text.size();
}

/// An item such as ["-3.89", "False"] is a number with a remark, as lm-evaluation-harness writes.
std::string_view without_remark(std::string_view item, std::vector<std::string_view>& parts) {
  if (item.find_first_of("[(") != 0) return item;
  split_list(item, parts);
  const bool is_pair =
      parts.size() == 2 && (same_word(parts[1], "true") || same_word(parts[1], "false"));
  return is_pair ? parts[0] : item;
}

}  // namespace

void split_list(std::string_view text, std::vector<std::string_view>& items) {
  items.clear();
  text = unwrapped(trimmed(text));
  if (is_missing_text(text)) return;
  if (text.find_first_of("[({") != 0 || text.find_last_of("])}") != text.size() - 1) {
    items.push_back(text);
    return;
  }
  text = text.substr(1, text.size() - 2);
  const bool has_commas = text.find(',') != std::string_view::npos;
  while (!text.empty()) {
    std::string_view item = text.substr(0, item_bytes(text, has_commas));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    item = unwrapped(without_outer_spaces(item));
    if (item.size() > 1 && item.find_first_of("\"'") == 0 && item.back() == item.front()) {
      item = item.substr(1, item.size() - 2);
    }
    if (has_commas || !item.empty()) items.push_back(item);
  }
}

void ClassValues::read(const ForecasterColumns& list, const Source& source,
                       std::span<const Values> runs) {
  unreadable_.clear();
  were_converted_ = false;
  const ColumnInfo& first = source.columns[list.columns[0].column];
  if (list.holds_lists) return read_lists(runs[0], first);
  if (list.columns[0].element == kWholeRow) return read_whole_rows(runs[0], first);
  read_columns(list, source, runs);
}

void ClassValues::note_unreadable(std::size_t place, std::string_view text) {
  if (!std::isinf(own_[place])) return;
  if (same_word(trimmed(text).substr(0, 4), "-inf") && !scale_.is_linear()) {
    own_[place] = -HUGE_VAL;
  } else {
    unreadable_[place] = text;
  }
}

void ClassValues::cut_evenly(std::size_t width) {
  starts_.resize(values_.size() / width + 1);
  for (std::size_t row = 0; row < starts_.size(); ++row) starts_[row] = row * width;
}

void ClassValues::read_columns(const ForecasterColumns& list, const Source& source,
                               std::span<const Values> runs) {
  const std::size_t width = list.columns.size();
  for (std::size_t item = 0; item < width; ++item) {
    const ColumnInfo& column = source.columns[list.columns[item].column];
    probabilities_in(runs[item], column, scale_, numbers_);
    own_.resize(numbers_.size() * width);
    const double fill = gap_fill(column, scale_.one);
    const auto* texts = std::get_if<std::span<const std::string_view>>(&runs[item]);
    for (std::size_t row = 0; row < numbers_.size(); ++row) {
      own_[row * width + item] = numbers_[row] == fill ? kNoNumber : numbers_[row];
      if (texts != nullptr) note_unreadable(row * width + item, (*texts)[row]);
    }
  }
  values_ = own_;
  cut_evenly(width);
}

void ClassValues::read_whole_rows(const Values& run, const ColumnInfo& column) {
  const double fill = gap_fill(column, scale_.one);
  const auto* stored = std::get_if<std::span<const double>>(&run);
  if (stored != nullptr && column.precision != Precision::half && is_gap(fill)) {
    values_ = *stored;
  } else {
    probabilities_in(run, column, scale_, own_);
    std::ranges::replace(own_, fill, kNoNumber);
    values_ = own_;
  }
  cut_evenly(column.width);
}

void ClassValues::read_lists(const Values& run, const ColumnInfo& column) {
  own_.clear();
  starts_ = {0};
  const ColumnInfo plain;
  std::vector<std::string_view> items, parts;
  for (const std::string_view list : labels_of(run, column, buffer_)) {
    split_list(list, items);
    for (std::string_view item : items) {
      item = without_remark(item, parts);
      own_.push_back(probability_in(item, plain, scale_));
      note_unreadable(own_.size() - 1, item);
    }
    starts_.push_back(own_.size());
  }
  values_ = own_;
}

void ClassValues::make_probabilities() {
  if (scale_.is_linear()) return;
  own_.resize(values_.size());
  for (std::size_t row = 0; row + 1 < starts_.size(); ++row) {
    const std::span<const double> given = of_row(row);
    const std::span<double> made(own_.data() + starts_[row], given.size());
    if (scale_.kind == Scale::Kind::odds) {
      std::ranges::transform(given, made.begin(),
                             [&](double odds) { return scale_.probability_of(odds); });
    } else if (scale_.kind == Scale::Kind::log) {
      exponentials(given, 1, 0, made);
    } else if (const double top = sums_of(given).greatest; std::isfinite(top)) {
      const double per_sum = 1 / exponentials(given, 1, top, made);
      for (double& value : made) value *= per_sum;
    } else {
      std::ranges::transform(given, made.begin(), [](double logit) { return std::abs(logit); });
    }
  }
  values_ = own_;
  were_converted_ = true;
}

Distribution ClassValues::distribution(std::size_t row) const {
  const std::span<const double> values = of_row(row);
  const ListSums sums = sums_of(values);
  Distribution found = {values, scale_.one, sums.sum, sums.squares, sums.given};
  if (sums.given == 0) return found;
  found.is_possible = sums.least >= 0 && sums.greatest <= scale_.one;
  found.top = place_of(values, sums.least < 0 ? sums.least : sums.greatest);
  return found;
}

Values ClassValues::at(std::span<const std::size_t> rows, std::span<const std::size_t> items,
                       ValueBuffer& buffer) const {
  buffer.numbers.resize(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::span<const double> own = of_row(rows[at]);
    buffer.numbers[at] = items[at] < own.size() ? own[items[at]] : kNoNumber;
  }
  // Rounding must not make a certainty of a finite logit or logarithm.
  constexpr double kTick = 1e-9;
  const double most = scale_.kind == Scale::Kind::logit ? 1 - kTick : 1;
  for (double& value : were_converted_ ? std::span(buffer.numbers) : std::span<double>())
    value = value > 0 && value <= 1 ? std::clamp(value, kTick, most) : value;
  if (unreadable_.empty()) return buffer.numbers;
  labels_of(std::span<const double>(buffer.numbers), {}, buffer);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto text = unreadable_.find(starts_[rows[at]] + items[at]);
    if (text != unreadable_.end() && !of_row(rows[at]).empty()) buffer.texts[at] = text->second;
  }
  return buffer.texts;
}

}  // namespace calsweep::input
