// A list of numbers in each row of a batch: a forecaster's classes, or an ensemble's members.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "input/reshape/forecaster_columns.hpp"
#include "input/source/class_rows.hpp"
#include "input/source/scale.hpp"

namespace calsweep::input {

/// The items of a list such as [0.1, 0.9], ["0.1", "0.9"], NumPy's [0.1 0.9] or
/// array([np.float32(0.1), np.float32(0.9)]). Text that is no list is one item, and a gap has none.
void split_list(std::string_view text, std::vector<std::string_view>& items);

class ClassValues {
 public:
  explicit ClassValues(Scale scale) : scale_(scale) {}

  /// The first of the runs are the list's columns.
  void read(const ForecasterColumns& list, const Source& source, std::span<const Values> runs);
  /// From a scale that is not linear. Logits go through a softmax.
  void make_probabilities();

  /// NaN for a gap, and infinity for text that is no number.
  [[nodiscard]] std::span<const double> of_row(std::size_t row) const {
    return values_.subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  [[nodiscard]] Distribution distribution(std::size_t row) const;
  /// One item of each of those rows. Text that is no number stays as it was, so that the message
  /// about it can show it.
  Values at(std::span<const std::size_t> rows, std::span<const std::size_t> items,
            ValueBuffer& buffer) const;

 private:
  void read_columns(const ForecasterColumns& list, const Source& source,
                    std::span<const Values> runs);
  void read_whole_rows(const Values& run, const ColumnInfo& column);
  void read_lists(const Values& run, const ColumnInfo& column);
  void note_unreadable(std::size_t place, std::string_view text);
  void cut_evenly(std::size_t width);

  Scale scale_;
  std::span<const double> values_;  ///< In `own_`, or where the source has them.
  std::vector<double> own_;
  std::vector<std::size_t> starts_;
  std::map<std::size_t, std::string_view> unreadable_;
  bool were_converted_ = false;
  std::vector<double> numbers_;
  ValueBuffer buffer_;
};

}  // namespace calsweep::input
