// From JSON objects to columns and rows, for JSON Lines and documents alike.
#pragma once

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "input/formats/text/json_fields.hpp"
#include "input/formats/text/parsed_rows.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// A source's columns by `folded_name`.
using ColumnNumbers = std::unordered_map<std::string, std::size_t>;

/// Rows mostly repeat their names in one order, so what was found for each is remembered.
class NameCache {
 public:
  void start_row() { next_ = 0; }

  template <class Find>
  int look_up(std::string_view name, const Find& find) {
    if (next_ == entries_.size()) {
      if (next_ > kMaxColumns) return find();
      entries_.emplace_back(name, find());
    } else if (entries_[next_].first != name) {
      entries_[next_] = {std::string(name), find()};
    }
    return entries_[next_++].second;
  }

 private:
  std::vector<std::pair<std::string, int>> entries_;
  std::size_t next_ = 0;
};

/// Adds a column to the source for each new name.
class JsonColumnFinder final : JsonFields::Handler {
 public:
  JsonColumnFinder(Source& source, ColumnNumbers& numbers, const InputSettings& settings)
      : source_(source), numbers_(numbers), settings_(settings), fields_(source.name) {}

  /// A name that one of the first `hiding` columns has is added as "prefix.name".
  void add_names(std::string_view object, std::uint64_t line, std::string_view prefix = {},
                 std::size_t hiding = 0);

 private:
  bool wants(std::string_view name, bool makes_column) override;
  std::size_t add(std::string_view name);

  Source& source_;
  ColumnNumbers& numbers_;
  const InputSettings& settings_;
  JsonFields fields_;
  NameCache cache_;
  std::uint64_t line_ = 0;
  std::string_view prefix_;
  std::size_t hiding_ = 0;
  std::size_t name_bytes_ = 0;
};

class JsonRowBuilder final : JsonFields::Handler {
 public:
  JsonRowBuilder(const Source& source, const ColumnNumbers& numbers, const Slots& slots)
      : source_(source), numbers_(numbers), slots_(slots), fields_(source.name) {}

  /// A cell's `data()` is null only where the object lacks the member. With a prefix, each member
  /// also fills the column "prefix.name".
  void add_row(std::string_view object, std::uint64_t line, ParsedRows& rows,
               std::string_view prefix = {});

 private:
  bool wants(std::string_view name, bool makes_column) override;
  void cell(std::string_view text) override;

  const Source& source_;
  const ColumnNumbers& numbers_;
  const Slots& slots_;
  JsonFields fields_;
  NameCache cache_;
  ParsedRows* rows_ = nullptr;
  std::string_view prefix_;
  std::string prefixed_;
  int slot_ = kNoSlot;
};

}  // namespace calsweep::input
