// The tables of --questions as one: for each question, the labels in the columns that are in use.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/forecast_key.hpp"
#include "input/formats/origin.hpp"
#include "input/source/source.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::input {

/// Throws InputError if the batch's column `at`, which is a key, has lost digits.
void require_whole_keys(const Source& source, const ColumnBatch& batch, std::size_t at,
                        const ColumnInfo& key);

class QuestionStore {
 public:
  /// A short text lies in the cell itself, so that one cache miss finds a question and its values.
  struct Cell {
    static constexpr std::uint8_t kUnset = 0, kLong = 255;
    std::uint8_t mark = kUnset;  ///< Else one more than the text's size.
    std::array<char, 7> bytes{};
  };

  /// Opens the tables, which have the questions in their column `key`. Throws InputError.
  QuestionStore(std::span<const Origin> origins, const std::string& key, const InputPlan& plan);

  /// Puts a column to use, and returns its place among a question's cells.
  std::size_t use(const ColumnRequest& request);
  [[nodiscard]] bool gives_outcomes() const {
    return std::ranges::any_of(used_, &ColumnRequest::is_outcome);
  }

  /// Reads the columns in use, unless they are held already, and returns the memory that they
  /// need. If that is more than `most_bytes`, nothing is held. Throws InputError on a conflict.
  std::uint64_t load(std::uint64_t most_bytes = UINT64_MAX);

  void prefetch(std::uint64_t hash) const {
    __builtin_prefetch(&cells_[first_slot(hash) * stride()]);
  }
  /// Null if no table has a question whose label has this hash.
  [[nodiscard]] const Cell* find(std::uint64_t hash) const {
    const Cell* const slot = &cells_[slot_of(hash) * stride()];
    return std::bit_cast<std::uint64_t>(*slot) == 0 ? nullptr : slot + 1;
  }
  /// A short text points into `cell`.
  [[nodiscard]] std::string_view text(const Cell& cell) const {
    if (cell.mark == Cell::kLong) return long_texts_[std::bit_cast<std::uint64_t>(cell) >> 8];
    return {cell.bytes.data(), cell.mark == Cell::kUnset ? 0U : cell.mark - 1U};
  }

  /// The other files that the tables' columns lie in.
  [[nodiscard]] std::vector<std::filesystem::path> linked_files() const;

  std::vector<ColumnInfo> columns;  ///< Of every table, but for the key. All hold text.
  std::vector<std::string> warnings;
  std::string first_key;  ///< For a message.

 private:
  struct Table {
    std::unique_ptr<Source> source;
    ColumnRequest key;
    std::vector<std::pair<std::size_t, ColumnRequest>> own;  ///< Its columns among `columns`.
    std::vector<std::size_t> places = {};  ///< In a question's cells, of those that are selected.
    std::vector<ColumnRequest> selected = {};
  };

  void add_table(std::unique_ptr<Source> source, const std::string& key);
  void add_column(Table& table, const ColumnRequest& request, std::string name);
  std::uint64_t select();
  void hold(const Table& table, const ColumnBatch& batch, std::uint64_t most_bytes);
  void make_room(std::size_t slots);
  void set(Cell& cell, std::string_view label);

  /// A slot is a hash, and then a cell for each column in use.
  [[nodiscard]] std::size_t stride() const { return 1 + used_.size(); }
  [[nodiscard]] std::size_t first_slot(std::uint64_t hash) const {
    return static_cast<std::size_t>(UInt128{hash} * slots_ >> 64);
  }
  [[nodiscard]] std::size_t slot_of(std::uint64_t hash) const;

  std::string missing_label_;
  std::vector<Table> tables_;
  std::vector<ColumnRequest> used_;
  bool is_loaded_ = false;
  bool overflowed_ = false;
  std::size_t slots_ = 0;
  std::size_t questions_ = 0;
  std::uint64_t long_bytes_ = 0;
  runtime::HostArray<Cell> memory_;
  std::span<Cell> cells_;
  std::deque<std::string> long_texts_;
};

}  // namespace calsweep::input
