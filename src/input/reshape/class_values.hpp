// One forecaster's probabilities in a batch: for each row, a value for each class.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "input/source/column.hpp"
#include "input/source/scale.hpp"

namespace calsweep::input {

/// The items of a list such as [0.1, 0.9], ["0.1", "0.9"] or NumPy's [0.1 0.9]. Text that is no
/// list is one item, and a gap has none.
void split_list(std::string_view text, std::vector<std::string_view>& items);

class ClassValues {
 public:
  static constexpr std::size_t kNoPlace = SIZE_MAX;

  explicit ClassValues(Scale scale) : scale_(scale) {}

  void read_columns(std::span<const Values> runs, std::span<const ColumnInfo* const> columns);
  void read_lists(const Values& run, const ColumnInfo& column);

  /// NaN for a gap, and infinity for text that is no number.
  [[nodiscard]] std::span<const double> of_row(std::size_t row) const {
    return std::span(values_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  [[nodiscard]] std::size_t place(std::size_t row, std::size_t item) const {
    return item < of_row(row).size() ? starts_[row] + item : kNoPlace;
  }
  /// Text that is no number stays as it was, so that the message about it can show it.
  Values at(std::span<const std::size_t> places, ValueBuffer& buffer) const;

 private:
  Scale scale_;
  std::vector<double> values_;
  std::vector<std::size_t> starts_;
  std::map<std::size_t, std::string_view> unreadable_;
  std::vector<double> numbers_;
  ValueBuffer buffer_;
};

}  // namespace calsweep::input
