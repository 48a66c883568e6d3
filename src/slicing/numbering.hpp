// Dense numbers for the keys that occur in one chunk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace calsweep::slicing {

/// Sets `numbers[row]` to the number of `key_of(row)`, which is below `key_count`. Keys are
/// numbered from 0 as they are first seen. Returns the first row of each.
template <class KeyOf>
std::vector<std::size_t> number_keys(std::span<std::uint32_t> numbers, std::uint64_t key_count,
                                     KeyOf key_of) {
  std::vector<std::size_t> first_rows;
  const auto number_with = [&](auto successors) {
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      std::uint32_t& successor = successors[key_of(row)];  // The number plus one.
      if (successor == 0) [[unlikely]] {
        first_rows.push_back(row);
        successor = static_cast<std::uint32_t>(first_rows.size());
      }
      numbers[row] = successor - 1;
    }
  };
  if (key_count <= 4 * numbers.size()) {
    number_with(std::vector<std::uint32_t>(key_count));
  } else {
    number_with(std::unordered_map<std::uint64_t, std::uint32_t>());
  }
  return first_rows;
}

}  // namespace calsweep::slicing
