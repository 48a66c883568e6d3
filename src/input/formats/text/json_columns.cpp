#include "input/formats/text/json_columns.hpp"

#include <fmt/format.h>

#include "core/words.hpp"

namespace calsweep::input {

void JsonColumnFinder::add_names(std::string_view object, std::uint64_t line,
                                 std::string_view prefix, std::size_t hiding) {
  if (prefix != prefix_ || hiding != hiding_) cache_ = {};
  line_ = line;
  prefix_ = prefix;
  hiding_ = hiding;
  cache_.start_row();
  fields_.split(object, line, *this);
}

bool JsonColumnFinder::wants(std::string_view name, bool makes_column) {
  if (!makes_column) return false;
  cache_.look_up(name, [&] {
    const std::size_t column = add(name);
    return static_cast<int>(column < hiding_ ? add(fmt::format("{}.{}", prefix_, name)) : column);
  });
  return false;
}

std::size_t JsonColumnFinder::add(std::string_view name) {
  const auto [entry, is_new] = numbers_.try_emplace(folded_name(name), numbers_.size());
  if (!is_new) return entry->second;
  name_bytes_ += name.size();
  if (numbers_.size() > kMaxColumns || name_bytes_ > kMaxRowBytes) {
    refuse_line(source_.name, line_,
                fmt::format("the limit is {} different names, of {} bytes in all.", kMaxColumns,
                            kMaxRowBytes));
  }
  ColumnInfo& column = source_.columns.emplace_back();
  column.name = name;
  column.type = "text";
  column.mark = settings_.mark;
  column.date_order = settings_.date_order;
  return entry->second;
}

void JsonRowBuilder::add_row(std::string_view object, std::uint64_t line, ParsedRows& rows,
                             std::string_view prefix) {
  rows_ = &rows;
  rows.add_row(source_.name, line, [](std::size_t) { return std::string_view(); });
  cache_.start_row();
  prefix_ = {};
  fields_.split(object, line, *this);
  prefix_ = prefix;
  if (!prefix.empty()) fields_.split(object, line, *this);
}

bool JsonRowBuilder::wants(std::string_view name, bool) {
  if (!prefix_.empty()) name = prefixed_.assign(prefix_).append(".").append(name);
  slot_ = cache_.look_up(name, [&] {
    const auto found = numbers_.find(folded_name(name));
    return found == numbers_.end() ? kNoSlot : slots_[found->second];
  });
  if (slot_ == kNoSlot) return false;
  if (rows_->cells[slot_].back().data() == nullptr) return true;
  refuse_line(
      source_.name, rows_->lines.back(),
      fmt::format("the object has two members named {}. Remove or rename one.", in_quotes(name)));
}

void JsonRowBuilder::cell(std::string_view text) {
  rows_->cells[slot_].back() = text.empty() ? "" : rows_->keep(text);
}

}  // namespace calsweep::input
