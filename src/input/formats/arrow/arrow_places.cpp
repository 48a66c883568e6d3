#include "input/formats/arrow/arrow_places.hpp"

#include <algorithm>
#include <stdexcept>

#include "input/source/source.hpp"

namespace calsweep::input {

void ArrowPlaces::find(const ArrowRun& run, const ArrowColumn& column, std::size_t element) {
  rows_ = run.rows;
  is_range_ = true;
  first_ = run.first;
  longest_ = {};
  enter(run.records);
  enter(run.field);
  for (const ArrowStep& step : column.steps) {
    if (step.kind == ArrowStep::Kind::member) {
      enter(*array_->children[step.size]);
    } else if (step.kind == ArrowStep::Kind::dictionary) {
      enter_dictionary(step);
    } else if (element == kWholeRow) {
      enter_list(step, 0, static_cast<std::int64_t>(column.info.width));
    } else {
      enter_list(step, static_cast<std::int64_t>(element), 1);
    }
  }
}

template <class PlaceAt>
void ArrowPlaces::move_each(const PlaceAt& place_at) {
  gather(places_, kNowhere, place_at);
  is_range_ = false;
}

void ArrowPlaces::enter(const ArrowArray& array) {
  array_ = &array;
  const std::int64_t offset = array.offset;
  if (is_range_) {
    if (first_ + static_cast<std::int64_t>(rows_) > array.length) {
      throw std::out_of_range("an array is shorter than the one around it");
    }
    first_ += offset;
  } else if (offset != 0) {
    move_each([&](std::int64_t place) { return place + offset; });
  }
  const void* const valid = array.n_buffers > 0 ? array.buffers[0] : nullptr;
  if (array.null_count == 0 || valid == nullptr) return;
  move_each([&](std::int64_t place) { return bit_at(valid, place) ? place : kNowhere; });
}

void ArrowPlaces::enter_list(const ArrowStep& step, std::int64_t first_item, std::int64_t items) {
  const ArrowArray& values = *array_->children[0];
  const auto offset_at = [&](int buffer, std::int64_t place) -> std::int64_t {
    if (step.size == 4) return item_at<std::int32_t>(array_->buffers[buffer], place);
    return item_at<std::int64_t>(array_->buffers[buffer], place);
  };
  move_each([](std::int64_t place) { return place; });
  lists_.assign(rows_, {});
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::int64_t place = places_[row];
    if (place == kNowhere) continue;
    const bool is_fixed = step.kind == ArrowStep::Kind::fixed_list;
    const std::int64_t start = is_fixed ? place * step.size : offset_at(1, place);
    const std::int64_t length = is_fixed ? step.size
                                : step.kind == ArrowStep::Kind::list
                                    ? offset_at(1, place + 1) - start
                                    : offset_at(2, place);
    if (start < 0 || length < 0 || length > values.length - start) {
      throw std::out_of_range("a list points past its values");
    }
    if (length > longest_.length) longest_ = {row, length};
    lists_[row] = {start + first_item, length - first_item};
  }
  rows_ *= items;
  first_ = lists_.empty() ? 0 : lists_[0].first;
  is_range_ = std::ranges::all_of(lists_, [&](const auto& list) {
    return list.second >= items && list.first == first_ + (&list - lists_.data()) * items;
  });
  if (!is_range_) {
    places_.clear();
    for (const auto& [start, length] : lists_) {
      for (std::int64_t item = 0; item < items; ++item)
        places_.push_back(item < length ? start + item : kNowhere);
    }
  }
  enter(values);
}

void ArrowPlaces::enter_dictionary(const ArrowStep& step) {
  const ArrowArray& entries = *array_->dictionary;
  const void* const indices = array_->buffers[1];
  const auto count = static_cast<std::uint64_t>(entries.length);
  with_integer_type(step.size, step.is_signed, [&]<class Index>(Index) {
    move_each([&](std::int64_t place) {
      const auto index = static_cast<std::int64_t>(+item_at<Index>(indices, place));
      if (static_cast<std::uint64_t>(index) >= count) {
        throw std::out_of_range("an index points past its dictionary");
      }
      return index;
    });
  });
  enter(entries);
}

}  // namespace calsweep::input
