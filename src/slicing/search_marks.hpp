// Numbers the values of the columns of --search, and packs a row's numbers into its marks.
#pragma once

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "slicing/slices.hpp"

namespace calsweep::slicing {

inline constexpr std::size_t kMaxSearchColumns = 8;
inline constexpr std::size_t kMaxSubgroups = 100'000;

/// From one rank's numbers to those that all ranks share.
struct NewMarks {
  std::vector<std::vector<std::uint32_t>> numbers;
  std::uint32_t bits = 0;

  std::uint64_t operator()(std::uint64_t marks) const;
};

class SearchMarks {
 public:
  /// Adds the columns to `extra`. Throws InputError.
  SearchMarks(std::span<const std::string> columns, input::ExtraColumns& extra);

  /// Throws as soon as there are too many subgroups. Safe to call from many workers at once.
  void fill(input::RowChunk& chunk);
  [[nodiscard]] const SearchedValues& values() const { return values_; }
  /// Takes up every rank's labels, its own among them, in one order.
  NewMarks merge(std::span<const std::vector<std::vector<std::string>>> labels_of_ranks);

 private:
  std::uint32_t number_of(std::size_t column, const std::string& label);

  std::vector<std::size_t> places_;  ///< In a chunk's labels.
  std::mutex mutex_;
  SearchedValues values_;
  std::vector<std::unordered_map<std::string, std::uint32_t>> numbers_;
};

}  // namespace calsweep::slicing
