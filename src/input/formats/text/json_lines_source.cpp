// JSON Lines: an object on each line, whose members are the columns.
#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "core/words.hpp"
#include "input/formats/text/json_fields.hpp"
#include "input/formats/text/text_source.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

/// By `folded_name`.
using ColumnNumbers = std::unordered_map<std::string, std::size_t>;

/// Rows mostly repeat their names in one order, so what was found for each is remembered.
template <class Found>
class NameCache {
 public:
  void start_row() { next_ = 0; }

  template <class Find>
  Found look_up(std::string_view name, const Find& find) {
    if (next_ == entries_.size()) {
      if (next_ > kMaxColumns) return find();
      entries_.emplace_back(name, find());
    } else if (entries_[next_].first != name) {
      entries_[next_] = {std::string(name), find()};
    }
    return entries_[next_++].second;
  }

 private:
  std::vector<std::pair<std::string, Found>> entries_;
  std::size_t next_ = 0;
};

class ColumnFinder final : public JsonFields::Handler {
 public:
  ColumnFinder(Source& source, ColumnNumbers& numbers) : source_(source), numbers_(numbers) {}

  void start_row(std::uint64_t line) override {
    line_ = line;
    cache_.start_row();
  }
  bool wants(std::string_view name, bool is_container) override {
    if (!is_container) cache_.look_up(name, [&] { return add(name); });
    return false;
  }
  void cell(std::string_view) override {}

 private:
  bool add(std::string_view name) {
    if (!numbers_.try_emplace(folded_name(name), numbers_.size()).second) return false;
    name_bytes_ += name.size();
    if (numbers_.size() > kMaxColumns || name_bytes_ > kMaxRowBytes) {
      refuse_line(source_.name, line_,
                  fmt::format("the limit is {} different names, of {} bytes in all.", kMaxColumns,
                              kMaxRowBytes));
    }
    ColumnInfo& column = source_.columns.emplace_back();
    column.name = name;
    column.type = "text";
    return true;
  }

  Source& source_;
  ColumnNumbers& numbers_;
  NameCache<bool> cache_;
  std::uint64_t line_ = 0;
  std::size_t name_bytes_ = 0;
};

class JsonRowBuilder final : public JsonFields::Handler {
 public:
  JsonRowBuilder(const Source& source, const ColumnNumbers& numbers, const std::vector<int>& slots,
                 ParsedRows& rows)
      : source_(source),
        numbers_(numbers),
        slots_(slots),
        rows_(rows),
        set_on_line_(rows.cells.size()) {}

  void start_row(std::uint64_t line) override {
    rows_.add_row(source_.name, line);
    cache_.start_row();
  }

  bool wants(std::string_view name, bool) override {
    slot_ = cache_.look_up(name, [&] {
      const auto found = numbers_.find(folded_name(name));
      return found == numbers_.end() ? kNoSlot : slots_[found->second];
    });
    if (slot_ == kNoSlot) return false;
    const std::uint64_t line = rows_.lines.back();
    if (std::exchange(set_on_line_[slot_], line) != line) return true;
    refuse_line(
        source_.name, line,
        fmt::format("the object has two members named {}. Remove or rename one.", in_quotes(name)));
  }

  void cell(std::string_view text) override { rows_.cells[slot_].back() = rows_.keep(text); }

 private:
  const Source& source_;
  const ColumnNumbers& numbers_;
  const std::vector<int>& slots_;
  ParsedRows& rows_;
  std::vector<std::uint64_t> set_on_line_;
  NameCache<int> cache_;
  int slot_ = kNoSlot;
};

class JsonLinesSource final : public TextSource {
 public:
  JsonLinesSource(const TextHead& head, const InputSettings& settings)
      : TextSource(head, settings) {
    ColumnFinder finder(*this, numbers_);
    JsonFields(name).split(first_block(head), finder);
    if (columns.empty()) refuse_line(name, 1, "the first objects have no members.");
    learn_from(head);
  }

  void find_every_column() override {
    const std::size_t known = columns.size();
    ColumnFinder finder(*this, numbers_);
    JsonFields fields(name);
    BlockReader blocks = open_blocks();
    for (TextBlock block; blocks.next(block);) {
      check_text(block.text, name, block.first_line);
      fields.split(block, finder);
    }
    for (ColumnInfo& late : std::span(columns).subspan(known)) {
      late.mark = settings_.mark;
      late.date_order = settings_.date_order;
    }
  }

 private:
  [[nodiscard]] BlockParser make_parser(const std::vector<int>& slots) const override {
    return [this, &slots, fields = std::make_shared<JsonFields>(name)](const TextBlock& block,
                                                                       ParsedRows& rows) {
      JsonRowBuilder builder(*this, numbers_, slots, rows);
      fields->split(block, builder);
    };
  }

  ColumnNumbers numbers_;
};

}  // namespace

std::unique_ptr<Source> open_json_lines_source(const TextHead& head,
                                               const InputSettings& settings) {
  return std::make_unique<JsonLinesSource>(head, settings);
}

}  // namespace calsweep::input
