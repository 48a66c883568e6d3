#include "input/formats/text/json_document.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "calsweep/error.hpp"
#include "input/formats/text/blocks.hpp"
#include "input/formats/text/json_fields.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

namespace json = simdjson::ondemand;

class JsonDocument::Walker {
 public:
  Walker(JsonDocument& owner, JsonVisitor& visitor)
      : owner_(owner), visitor_(visitor), text_(owner.text_), reached_(text_.data()) {}

  /// Returns the bytes that the parser used.
  std::size_t walk() {
    const simdjson::error_code fault = start(text_);
    if (fault == simdjson::MEMALLOC) throw std::bad_alloc();
    if (fault != simdjson::SUCCESS) refuse_broken_string();
    try {
      reached_ = text_.data() + text_.find_last_not_of(" \t\r\n");
      const std::string_view whole = text_.substr(text_.find_first_not_of(" \t\r\n"));
      if (*reached_ != (whole[0] == '[' ? ']' : '}')) {
        refuse("the JSON stops short, or other text follows it. Copy the file again, or mend it.");
      }
      reached_ = whole.data();
      walk_value(document_, {}, whole, 0);
    } catch (const simdjson::simdjson_error&) {
      refuse_syntax();
    }
    if (position() != text_.data() + text_.size()) {
      reached_ = position();
      refuse("more follows the end of the JSON. If each object is a row, convert it with jq -c.");
    }
    return parser_bytes_;
  }

 private:
  simdjson::error_code start(std::string_view text) {
    return parser_.iterate(text.data(), text.size(), text.size() + kBlockPadding).get(document_);
  }

  /// Of the next token.
  const char* position() {
    const char* next = nullptr;
    return document_.current_location().get(next) == simdjson::SUCCESS
               ? next
               : text_.data() + text_.size();
  }

  template <class Value>
  void walk_value(Value& value, std::string_view key, std::string_view token, std::size_t depth) {
    if (!starts_json_value(token)) refuse_syntax();
    reached_ = token.data();
    if (depth > kMaxNesting || path_.size() > kMaxLabelBytes) {
      refuse_deep_json(owner_.name_, owner_.line_of(reached_));
    }
    const bool is_container = token[0] == '{' || token[0] == '[';
    // simdjson keeps the offset of each value, comma, key, colon and closing bracket, and each key.
    parser_bytes_ +=
        sizeof(std::uint32_t) * (2 + (key.empty() ? 0 : 2) + (is_container ? 1 : 0)) + key.size();
    visitor_.enter({path_, key, token});
    if (token[0] == '{') walk_members(value.get_object(), depth);
    if (token[0] == '[') {
      for (json::value element : value.get_array()) {
        walk_value(element, {}, element.raw_json_token(), depth + 1);
      }
    }
    if (is_container) token = {token.data(), position()};
    reached_ = token.data() + token.size();
    visitor_.leave({path_, key, token});
  }

  void walk_members(json::object object, std::size_t depth) {
    const std::size_t outer = path_.size();
    for (json::field member : object) {
      const char* const key = member.key().raw() - 1;
      if (outer > 0) path_ += '.';
      path_ += std::string_view(member.unescaped_key());
      const std::string_view token = member.value().raw_json_token();
      walk_value(member.value(), {key, token.data()}, token, depth + 1);
      path_.resize(outer);
    }
  }

  /// simdjson does not say where, but no string spans lines.
  [[noreturn]] void refuse_broken_string() {
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view line = first_line(rest);
      reached_ = line.data();
      const simdjson::error_code fault = start(line);
      if (fault != simdjson::SUCCESS && fault != simdjson::EMPTY) break;
      rest.remove_prefix(line.size());
    }
    refuse("a string is not closed, or holds a tab or another control code. Mend it.");
  }

  [[noreturn]] void refuse_syntax() {
    const std::size_t at = reached_ - text_.data();
    refuse(fmt::format("this is not JSON, at or just after byte {} of the text. Mend it.", at + 1));
  }

  [[noreturn]] void refuse(std::string_view fault) {
    refuse_line(owner_.name_, owner_.line_of(reached_), fault);
  }

  JsonDocument& owner_;
  JsonVisitor& visitor_;
  std::string_view text_;
  const char* reached_;
  json::parser parser_;
  json::document document_;
  std::string path_;
  std::size_t parser_bytes_ = 0;
};

JsonDocument::JsonDocument(const std::filesystem::path& path, const InputSettings& settings)
    : name_(path.string()) {
  TextStream stream(path, settings.plan.encoding);
  const auto check_size = [&](std::uint64_t bytes) {
    constexpr std::uint64_t kUsualBytesForByte = 3;
    const bool fits_memory = settings.memory == 0 || kUsualBytesForByte * bytes <= settings.memory;
    if (bytes <= kMaxDocumentBytes && fits_memory) return;
    throw InputError(fmt::format(
        "{} is a JSON document above {}. JSON Lines has no limit: convert it with jq -c '.[]', or "
        "jq -c '.NAME[]' if the records are in the member NAME.",
        name_,
        bytes > kMaxDocumentBytes ? fmt::format("the limit of {} MiB", kMaxDocumentBytes >> 20)
                                  : "a third of --memory, and would be held whole"));
  };
  check_size(stream.file_bytes());
  text_.reserve(stream.file_bytes() + kBlockBytes + kBlockPadding);
  while (stream.append_to(text_, kBlockBytes)) check_size(text_.size());
  if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  text_.reserve(text_.size() + kBlockPadding);
  check_text(text_, name_, 1);
}

void JsonDocument::walk(JsonVisitor& visitor) { parser_bytes_ = Walker(*this, visitor).walk(); }

std::uint32_t JsonDocument::line_of(const char* letter) {
  const std::size_t at = letter - text_.data();
  if (at < counted_bytes_) counted_bytes_ = counted_lines_ = 0;
  counted_lines_ += count_line_ends({text_.data() + counted_bytes_, letter});
  counted_bytes_ = at;
  return counted_lines_ + 1;
}

}  // namespace calsweep::input
