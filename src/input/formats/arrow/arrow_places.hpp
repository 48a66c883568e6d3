// Where a run of a column's rows is in the innermost of its nested arrays.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "input/formats/arrow/arrow_column.hpp"

namespace calsweep::input {

/// Item `index` of a buffer, which need not be aligned.
template <class Item>
Item item_at(const void* buffer, std::int64_t index) {
  Item item;
  std::memcpy(&item, static_cast<const char*>(buffer) + index * sizeof item, sizeof item);
  return item;
}

inline bool bit_at(const void* bits, std::int64_t index) {
  return (item_at<std::uint8_t>(bits, index >> 3) >> (index & 7) & 1) != 0;
}

/// Calls `action` with a zero of the integer type.
template <class Action>
decltype(auto) with_integer_type(int bytes, bool is_signed, const Action& action) {
  if (bytes == 1) return is_signed ? action(std::int8_t{}) : action(std::uint8_t{});
  if (bytes == 2) return is_signed ? action(std::int16_t{}) : action(std::uint16_t{});
  if (bytes == 4) return is_signed ? action(std::int32_t{}) : action(std::uint32_t{});
  return is_signed ? action(std::int64_t{}) : action(std::uint64_t{});
}

/// Rows of one field of a struct array.
struct ArrowRun {
  const ArrowArray& records;
  const ArrowArray& field;
  std::int64_t first = 0;
  std::size_t rows = 0;
};

/// The places stay a range until a null, a list or a dictionary scatters them.
class ArrowPlaces {
 public:
  /// A row of a list, counted from the run's first.
  struct ListRow {
    std::size_t row = 0;
    std::int64_t length = 0;
  };

  /// Follows the column's steps. Throws std::out_of_range if an array points past another's end.
  void find(const ArrowRun& run, const ArrowColumn& column, std::size_t element);

  [[nodiscard]] const ArrowArray& array() const { return *array_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool is_range() const { return is_range_; }
  /// Of a range. Places include the array's offset.
  [[nodiscard]] std::int64_t first() const { return first_; }
  /// The first of the longest.
  [[nodiscard]] ListRow longest_list() const { return longest_; }

  /// Sets `out` to `value_at(place)` for each row, or to `gap`.
  template <class Value, class ValueAt>
  void gather(std::vector<Value>& out, Value gap, const ValueAt& value_at) const {
    out.resize(rows_);
    Value* const values = out.data();
    const auto rows = static_cast<std::int64_t>(rows_);
    if (is_range_) {
      for (std::int64_t row = 0, first = first_; row < rows; ++row)
        values[row] = value_at(first + row);
      return;
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      values[row] = places_[row] == kNowhere ? gap : value_at(places_[row]);
    }
  }

 private:
  static constexpr std::int64_t kNowhere = -1;

  template <class PlaceAt>
  void move_each(const PlaceAt& place_at);
  void enter(const ArrowArray& array);
  /// Each row gives way to so many of its list's items.
  void enter_list(const ArrowStep& step, std::int64_t first_item, std::int64_t items);
  void enter_dictionary(const ArrowStep& step);

  const ArrowArray* array_ = nullptr;
  std::size_t rows_ = 0;
  bool is_range_ = true;
  std::int64_t first_ = 0;
  std::vector<std::int64_t> places_;
  std::vector<std::pair<std::int64_t, std::int64_t>> lists_;  ///< Their starts and lengths.
  ListRow longest_;
};

}  // namespace calsweep::input
