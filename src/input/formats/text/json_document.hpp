// A whole JSON document in memory, and a walk through its values.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "input/source/settings.hpp"

namespace calsweep::input {

inline constexpr std::size_t kMaxDocumentBytes = std::size_t{256} << 20;

/// Where a walk through a document has come to.
struct JsonPlace {
  std::string_view path;  ///< The names of the members that lead here, joined by dots.
  std::string_view key;   ///< The last, as it is written, with its colon. Empty in an array.
  /// From its first letter. It is whole in `leave`, and may end in spaces.
  std::string_view value;

  [[nodiscard]] bool is_object() const { return value[0] == '{'; }
  [[nodiscard]] bool is_array() const { return value[0] == '['; }
};

class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;
  /// Each is called for every value, before and after any that it contains.
  virtual void enter(const JsonPlace& place) = 0;
  virtual void leave(const JsonPlace& place) = 0;
};

class JsonDocument {
 public:
  /// Throws InputError if the text is above the limit, or not UTF-8.
  JsonDocument(const std::filesystem::path& path, const InputSettings& settings);

  /// Throws InputError, with the line, where the text is not JSON.
  void walk(JsonVisitor& visitor);

  /// Quick if each call asks for a later letter.
  std::uint32_t line_of(const char* letter);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The most that reading and walking it have held.
  [[nodiscard]] std::size_t peak_bytes() const { return text_.capacity() + parser_bytes_; }

 private:
  class Walker;

  std::string name_;
  std::string text_;
  std::size_t parser_bytes_ = 0;
  std::size_t counted_bytes_ = 0;
  std::uint32_t counted_lines_ = 0;
};

}  // namespace calsweep::input
