// A column of an Arrow table: the way from a field down to its values, and how they are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "input/formats/arrow/c_interface.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

/// From an array to the one inside it.
struct ArrowStep {
  enum class Kind { member, list, list_view, fixed_list, dictionary };
  Kind kind = Kind::member;
  int size = 0;  ///< The member's place, the fixed length, or the bytes of an offset or index.
  bool is_signed = true;  ///< Of a dictionary's indices.
};

enum class ArrowLeaf {
  null,
  bit,
  bool_byte,
  signed_integer,
  unsigned_integer,
  floating,
  decimal,
  duration,
  text,
  text_view,
  fixed_text,
  uuid,
};

struct ArrowColumn {
  ColumnInfo info;
  int field = 0;
  std::vector<ArrowStep> steps;
  ArrowLeaf leaf = ArrowLeaf::null;
  int bytes = 0;   ///< Of a value, or of an offset into text.
  int places = 0;  ///< A decimal or a duration is its integer over ten to this power.
  /// Its width is that of its longest row, which the schema does not tell.
  bool is_ragged = false;
  /// The first value and the step of a column that is not stored.
  std::optional<std::pair<std::int64_t, std::int64_t>> range;
};

/// A struct gives a column for each member, named outer.inner.
std::vector<ArrowColumn> arrow_columns(const ArrowSchema& table);

std::optional<std::string_view> metadata_of(const ArrowSchema& schema, std::string_view key);

}  // namespace calsweep::input
