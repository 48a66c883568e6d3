#include "input/formats/text/json_fields.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "core/cell_text.hpp"
#include "input/formats/text/records.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

namespace json = simdjson::ondemand;

class JsonFields::Walker {
 public:
  explicit Walker(std::string_view file) : file_(file) {}

  void walk_line(std::string_view text, std::uint64_t line, Handler& handler) {
    line_ = line;
    handler_ = &handler;
    if (text.starts_with('[')) {
      refuse_line(file_, line,
                  "this is an array, but JSON Lines has one object on each line. "
                  "Convert it with jq -c '.[]'.");
    }
    try {
      if (!text.starts_with('{') || !text.ends_with('}')) refuse_syntax();
      json::document document =
          parser_.iterate(text.data(), text.size(), text.size() + kBlockPadding);
      handler.start_row(line);
      name_.clear();
      walk_members(document.get_object(), 1);
      if (document.current_location().error() == simdjson::SUCCESS) refuse_syntax();
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      refuse_syntax();
    }
  }

 private:
  static constexpr std::size_t kLongestSpread = 8;

  void walk_members(json::object object, std::size_t depth) {
    const std::size_t outer = name_.size();
    for (auto member : object) {
      if (depth > 1) name_ += '.';
      name_ += std::string_view(member.unescaped_key());
      walk_value(member.value(), depth);
      name_.resize(outer);
    }
  }

  void walk_elements(json::array array, std::size_t depth) {
    const bool spread = std::size_t{array.count_elements()} <= kLongestSpread;
    const bool wanted = handler_->wants(name_, spread);
    if (!spread) {
      const std::string_view text = array.raw_json();
      if (wanted) handler_->cell(trimmed(text));
      return;
    }
    if (wanted) handler_->cell("[]");
    const std::size_t outer = name_.size();
    char index = '0';
    for (auto element : array) {
      name_ += {'[', index++, ']'};
      walk_value(element.value(), depth + 1);
      name_.resize(outer);
    }
  }

  void walk_value(json::value value, std::size_t depth) {
    if (depth > kMaxNesting || name_.size() > kMaxLabelBytes) {
      refuse_line(file_, line_,
                  fmt::format("the limits are {} levels of nesting and names of {} bytes.",
                              kMaxNesting, kMaxLabelBytes));
    }
    const std::string_view token = value.raw_json_token();
    if (token.empty() || std::string_view(",:]}").find(token[0]) != kNowhere) refuse_syntax();
    if (token[0] == '[') {
      walk_elements(value.get_array(), depth);
      return;
    }
    const bool wanted = handler_->wants(name_, token[0] == '{');
    if (token[0] == '{') {
      if (wanted) handler_->cell("{}");
      walk_members(value.get_object(), depth + 1);
    } else if (wanted && token[0] == '"') {
      handler_->cell(value.get_string());
    } else if (wanted) {  // Python writes NaN, which is not JSON, for a gap.
      const std::string_view word = trimmed(token);
      handler_->cell(word == "null" || word == "NaN" ? std::string_view() : word);
    }
  }

  [[noreturn]] void refuse_syntax() const {
    refuse_line(file_, line_,
                "this is not one whole JSON object. Mend or remove the line, or if objects span "
                "lines, convert the file with jq -c.");
  }

  std::string file_;
  json::parser parser_;
  std::string name_;
  std::uint64_t line_ = 0;
  Handler* handler_ = nullptr;
};

JsonFields::JsonFields(std::string_view file) : walker_(std::make_unique<Walker>(file)) {}
JsonFields::~JsonFields() = default;

void JsonFields::split(const TextBlock& block, Handler& handler) {
  std::string_view rest = block.text;
  const bool has_returns = rest.find('\r') != kNowhere;
  for (std::uint64_t line = block.first_line; !rest.empty(); ++line) {
    const std::size_t end =
        std::min(rest.size() - 1, has_returns ? rest.find_first_of("\r\n") : rest.find('\n'));
    std::string_view text = trimmed(rest.substr(0, end));
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    rest.remove_prefix(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
    if (!text.empty()) walker_->walk_line(text, line, handler);
  }
}

}  // namespace calsweep::input
