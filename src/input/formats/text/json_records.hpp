// The records at a path in a JSON document, and what they inherit.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "input/formats/text/json_document.hpp"

namespace calsweep::input {

inline constexpr std::int32_t kNoParent = -1;

struct JsonRecord {
  std::string_view text;  ///< In the document.
  std::uint32_t line = 0;
  std::int32_t parent = kNoParent;
};

/// An object around some records, without its lists of objects. Or the name that * matched, as
/// an object with the member "key".
struct JsonParent {
  std::string text;  ///< With `kBlockPadding` bytes to spare.
  std::uint32_t line = 0;
  std::int32_t parent = kNoParent;
  std::uint32_t depth = 0;  ///< How many parents it has.
  std::string_view path;    ///< A start of the table's, or "top".
};

struct JsonRecords {
  std::deque<JsonRecord> records;
  std::deque<JsonParent> parents;
  std::size_t longest_bytes = 0;  ///< Of a record or a parent.
  std::size_t held_bytes = 0;
};

/// `path` is dotted, passes through lists, and has * for any member. It must outlive the result.
/// Throws InputError if a list there mixes objects with other values.
JsonRecords find_json_records(JsonDocument& document, std::string_view path);

}  // namespace calsweep::input
