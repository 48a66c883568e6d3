#include "input/formats/text/json_fields.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

namespace json = simdjson::ondemand;

class JsonFields::Walker {
 public:
  explicit Walker(std::string_view file) : file_(file) {}

  void walk(std::string_view text, std::uint64_t line, Handler& handler) {
    line_ = line;
    handler_ = &handler;
    try {
      if (!text.starts_with('{') || !text.ends_with('}')) refuse_syntax();
      json::document document =
          parser_.iterate(text.data(), text.size(), text.size() + kBlockPadding);
      document_ = &document;
      name_.clear();
      walk_members(document.get_object(), 1, true);
      if (document.current_location().error() == simdjson::SUCCESS) refuse_syntax();
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      refuse_syntax();
    }
  }

 private:
  /// A longer array is one column, but fills those that shorter ones have made.
  static constexpr std::size_t kLongestSpread = 8;

  void walk_members(json::object object, std::size_t depth, bool makes_columns) {
    const std::size_t outer = name_.size();
    for (auto member : object) {
      if (depth > 1) name_ += '.';
      name_ += std::string_view(member.unescaped_key());
      walk_value(member.value(), depth, makes_columns);
      name_.resize(outer);
    }
  }

  /// Returns whether the array is a column, as a short list of objects is not.
  bool walk_elements(json::array array, std::size_t depth, bool makes_columns) {
    const bool spread = std::size_t{array.count_elements()} <= kLongestSpread;
    const std::size_t outer = name_.size();
    bool plain = false;
    std::size_t index = 0;
    for (json::value element : array) {
      if (index == kLongestSpread) continue;
      plain = plain || !element.raw_json_token().starts_with('{');
      name_ += {'[', static_cast<char>('0' + index++), ']'};
      walk_value(element, depth, makes_columns && spread);
      name_.resize(outer);
    }
    return makes_columns && (plain || !spread);
  }

  void walk_value(json::value value, std::size_t depth, bool makes_columns) {
    if (depth > kMaxNesting || name_.size() > kMaxLabelBytes) refuse_deep_json(file_, line_);
    const std::string_view token = value.raw_json_token();
    if (!starts_json_value(token)) refuse_syntax();
    if (token[0] == '[') {
      const bool is_column = walk_elements(value.get_array(), depth + 1, makes_columns);
      if (handler_->wants(name_, is_column)) handler_->cell(minified_from(token.data()));
    } else if (token[0] == '{') {
      walk_members(value.get_object(), depth + 1, makes_columns);
      if (handler_->wants(name_, false)) handler_->cell(minified_from(token.data()));
    } else if (handler_->wants(name_, makes_columns)) {
      handler_->cell(token[0] == '"' ? std::string_view(value.get_string()) : bare_word(token));
    }
  }

  /// Python writes NaN, which is not JSON, for a gap.
  static std::string_view bare_word(std::string_view token) {
    while (static_cast<unsigned char>(token.back()) <= ' ' && token.size() > 1) {
      token.remove_suffix(1);
    }
    return token == "null" || token == "NaN" ? std::string_view() : token;
  }

  /// The container that has just been walked.
  std::string_view minified_from(const char* first) {
    const std::size_t bytes = static_cast<const char*>(document_->current_location()) - first;
    minified_.resize(bytes + kBlockPadding);
    std::size_t kept = 0;
    if (simdjson::minify(first, bytes, minified_.data(), kept) != simdjson::SUCCESS) {
      refuse_syntax();
    }
    return {minified_.data(), kept};
  }

  [[noreturn]] void refuse_syntax() const {
    refuse_line(file_, line_,
                "this is not one whole JSON object. Mend or remove it, or if JSON Lines has "
                "objects that span lines, convert the file with jq -c.");
  }

  std::string file_;
  json::parser parser_;
  json::document* document_ = nullptr;
  std::string name_;
  std::string minified_;
  std::uint64_t line_ = 0;
  Handler* handler_ = nullptr;
};

JsonFields::JsonFields(std::string_view file) : walker_(std::make_unique<Walker>(file)) {}
JsonFields::~JsonFields() = default;

void JsonFields::split(std::string_view text, std::uint64_t line, Handler& handler) {
  walker_->walk(text, line, handler);
}

void refuse_deep_json(std::string_view file, std::uint64_t line) {
  refuse_line(file, line,
              fmt::format("the limits are {} levels of nesting and names of {} bytes.", kMaxNesting,
                          kMaxLabelBytes));
}

}  // namespace calsweep::input
