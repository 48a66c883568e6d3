// JSON Lines: an object on each line, whose members are the columns.
#include "input/formats/text/block_source.hpp"
#include "input/formats/text/json_columns.hpp"

namespace calsweep::input {
namespace {

/// Calls `visit(text, line)` for each line that is not blank.
template <class Visit>
void for_each_line(const TextBlock& block, const Visit& visit) {
  std::string_view rest = block.text;
  const bool has_returns = rest.find('\r') != kNowhere;
  for (std::uint64_t line = block.first_line; !rest.empty(); ++line) {
    std::string_view text = has_returns ? first_line(rest) : rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(text.size());
    text = trimmed(text.substr(0, text.size() - (text.ends_with("\r\n") ? 2 : 1)));
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (!text.empty()) visit(text, line);
  }
}

class JsonLinesSource final : public BlockSource {
 public:
  JsonLinesSource(const TextHead& head, const InputSettings& settings)
      : BlockSource(head, settings) {
    TextBlock block = first_block(head);
    JsonColumnFinder finder(*this, numbers_, settings_);
    find_columns(block, finder);
    if (columns.empty()) refuse_line(name, 1, "the first objects have no members.");
    learn_from(std::move(block));
  }

  void find_every_column() override {
    JsonColumnFinder finder(*this, numbers_, settings_);
    BlockReader blocks = open_blocks();
    for (TextBlock block; blocks.next(block);) {
      check_text(block.text, name, block.first_line);
      find_columns(block, finder);
    }
  }

 private:
  static void find_columns(const TextBlock& block, JsonColumnFinder& finder) {
    for_each_line(block,
                  [&](std::string_view text, std::uint64_t line) { finder.add_names(text, line); });
  }

  [[nodiscard]] BlockParser make_parser(const Slots& slots) const override {
    return [builder = std::make_shared<JsonRowBuilder>(*this, numbers_, slots)](TextBlock& block,
                                                                                ParsedRows& rows) {
      for_each_line(block, [&](std::string_view text, std::uint64_t line) {
        builder->add_row(text, line, rows);
      });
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
