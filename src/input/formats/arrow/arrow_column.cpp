#include "input/formats/arrow/arrow_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

struct PlainType {
  std::string_view format;
  std::string_view shown;
  ArrowLeaf leaf;
  int bytes;
};

constexpr std::array<PlainType, 19> kPlainTypes = {{
    {"n", "null", ArrowLeaf::null, 0},
    {"b", "bool", ArrowLeaf::bit, 0},
    {"c", "int8", ArrowLeaf::signed_integer, 1},
    {"s", "int16", ArrowLeaf::signed_integer, 2},
    {"i", "int32", ArrowLeaf::signed_integer, 4},
    {"l", "int64", ArrowLeaf::signed_integer, 8},
    {"C", "uint8", ArrowLeaf::unsigned_integer, 1},
    {"S", "uint16", ArrowLeaf::unsigned_integer, 2},
    {"I", "uint32", ArrowLeaf::unsigned_integer, 4},
    {"L", "uint64", ArrowLeaf::unsigned_integer, 8},
    {"e", "float16", ArrowLeaf::floating, 2},
    {"f", "float32", ArrowLeaf::floating, 4},
    {"g", "float64", ArrowLeaf::floating, 8},
    {"u", "text", ArrowLeaf::text, 4},
    {"z", "text", ArrowLeaf::text, 4},
    {"U", "text", ArrowLeaf::text, 8},
    {"Z", "text", ArrowLeaf::text, 8},
    {"vu", "text", ArrowLeaf::text_view, 16},
    {"vz", "text", ArrowLeaf::text_view, 16},
}};

/// Extension types whose stored values mean what they seem to.
constexpr std::array<std::string_view, 5> kKnownExtensions = {
    "arrow.bool8", "arrow.fixed_shape_tensor", "arrow.json", "arrow.uuid", "pandas.interval"};

/// The numbers after the colon, as in "d:12,4".
std::vector<int> parameters_of(std::string_view format) {
  std::vector<int> numbers;
  const char* const end = format.data() + format.size();
  for (const char* at = format.data() + format.find(':'); at < end && (*at == ':' || *at == ',');) {
    at = std::from_chars(at + 1, end, numbers.emplace_back()).ptr;
  }
  return numbers;
}

/// A unit's letter as places of a second.
int places_of_unit(char unit) { return unit == 's' ? 0 : unit == 'm' ? 3 : unit == 'u' ? 6 : 9; }

void store_as(ArrowColumn& column, ArrowLeaf leaf, int bytes, std::string_view shown,
              ColumnKind kind) {
  column.leaf = leaf;
  column.bytes = bytes;
  column.info.type = shown;
  column.info.kind = kind;
}

void describe_time(ArrowColumn& column, int bytes, std::int64_t nanoseconds) {
  store_as(column, ArrowLeaf::signed_integer, bytes, "time", ColumnKind::time);
  column.info.time_scale = TimeScale{.nanoseconds = nanoseconds};
}

void refuse_type(ArrowColumn& column, std::string_view what) {
  column.info.type = "other";
  column.info.obstacle = fmt::format("holds {}. Cast it to numbers, text or timestamps.", what);
}

void describe_leaf(std::string_view format, std::string_view extension, ArrowColumn& column) {
  const auto* plain = std::ranges::find(kPlainTypes, format, &PlainType::format);
  if (extension == "arrow.uuid" && format == "w:16") {
    store_as(column, ArrowLeaf::uuid, 16, "uuid", ColumnKind::text);
  } else if (extension == "arrow.bool8" && format == "c") {
    store_as(column, ArrowLeaf::bool_byte, 1, "bool", ColumnKind::text);
  } else if (plain != kPlainTypes.end()) {
    const bool is_number =
        plain->leaf >= ArrowLeaf::signed_integer && plain->leaf < ArrowLeaf::text;
    store_as(column, plain->leaf, plain->bytes, plain->shown,
             is_number ? ColumnKind::number : ColumnKind::text);
    if (format == "e") column.info.precision = Precision::half;
    if (format == "f") column.info.precision = Precision::single;
  } else if (format.starts_with("w:")) {
    store_as(column, ArrowLeaf::fixed_text, parameters_of(format).at(0), "text", ColumnKind::text);
  } else if (format.starts_with("d:")) {
    const std::vector<int> parameters = parameters_of(format);
    const int bits = parameters.size() > 2 ? parameters[2] : 128;
    store_as(column, ArrowLeaf::decimal, bits / 8, "decimal", ColumnKind::number);
    column.places = parameters.at(1);
    column.info.mark = DecimalMark::point;
    if (column.places < -100 || column.places > 100)
      refuse_type(column, "decimals of a vast scale");
  } else if (format == "tdD") {
    describe_time(column, 4, kTimeInDay * 1000);
  } else if (format == "tdm") {
    describe_time(column, 8, 1'000'000);
  } else if (format.starts_with("ts")) {  // The count is of UTC, whatever the zone.
    constexpr std::array kNanoseconds = {1'000'000'000, 1'000'000, 1'000, 1};
    describe_time(column, 8, kNanoseconds[places_of_unit(format[2]) / 3]);
  } else if (format.starts_with("tD")) {
    store_as(column, ArrowLeaf::duration, 8, "seconds", ColumnKind::number);
    column.places = places_of_unit(format[2]);
    column.info.time_obstacle = "holds durations, not times. Name a column of dates.";
  } else {
    refuse_type(column, format.starts_with("tt")   ? "times of day"
                        : format.starts_with("ti") ? "calendar intervals"
                        : format.starts_with("+u") ? "a union of types"
                        : format == "+m"           ? "maps"
                        : format == "+r"           ? "run-end encoded values"
                                                   : "Arrow's type " + in_quotes(format));
  }
}

std::optional<ArrowStep> list_step(std::string_view format) {
  using Kind = ArrowStep::Kind;
  if (format == "+l" || format == "+L") return ArrowStep{Kind::list, format == "+l" ? 4 : 8};
  if (format == "+vl" || format == "+vL")
    return ArrowStep{Kind::list_view, format == "+vl" ? 4 : 8};
  if (format.starts_with("+w:")) return ArrowStep{Kind::fixed_list, parameters_of(format).at(0)};
  return std::nullopt;
}

std::string name_of(const ArrowSchema& schema) { return schema.name != nullptr ? schema.name : ""; }

/// Adds the columns in `schema`, which `column`'s steps reach.
void add_columns(const ArrowSchema& schema, ArrowColumn column, bool in_list,
                 std::vector<ArrowColumn>& columns) {
  const std::string_view format = schema.format;
  const std::string_view extension = metadata_of(schema, "ARROW:extension:name").value_or("");
  const std::optional<ArrowStep> list = list_step(format);
  if (!extension.empty() && std::ranges::count(kKnownExtensions, extension) == 0) {
    refuse_type(column, "the extension type " + in_quotes(extension));
  } else if (column.steps.size() > kMaxNesting || (in_list && list)) {
    refuse_type(column, in_list ? "lists of lists" : "values nested too deeply");
  } else if (schema.dictionary != nullptr) {
    ArrowColumn index;
    describe_leaf(format, "", index);
    column.steps.push_back(
        {ArrowStep::Kind::dictionary, index.bytes, index.leaf == ArrowLeaf::signed_integer});
    return add_columns(*schema.dictionary, std::move(column), in_list, columns);
  } else if (list) {
    column.steps.push_back(*list);
    column.is_ragged = list->kind != ArrowStep::Kind::fixed_list;
    if (!column.is_ragged) column.info.width = std::max(list->size, 1);
    return add_columns(*schema.children[0], std::move(column), true, columns);
  } else if (format == "+s") {
    for (int member = 0; member < schema.n_children; ++member) {
      ArrowColumn inner = column;
      inner.info.name += '.' + name_of(*schema.children[member]);
      inner.steps.push_back({ArrowStep::Kind::member, member});
      add_columns(*schema.children[member], std::move(inner), in_list, columns);
    }
    return;
  } else {
    describe_leaf(format, extension, column);
    column.info.has_whole_rows = in_list && column.info.kind == ColumnKind::number;
  }
  columns.push_back(std::move(column));
}

}  // namespace

std::vector<ArrowColumn> arrow_columns(const ArrowSchema& table) {
  std::vector<ArrowColumn> columns;
  for (int field = 0; field < table.n_children; ++field) {
    ArrowColumn column;
    column.info.name = name_of(*table.children[field]);
    column.field = field;
    add_columns(*table.children[field], std::move(column), false, columns);
  }
  return columns;
}

// The metadata is a count of pairs, then each key and value after its length.
std::optional<std::string_view> metadata_of(const ArrowSchema& schema, std::string_view key) {
  const char* at = schema.metadata;
  if (at == nullptr) return std::nullopt;
  const auto take_count = [&] {
    std::int32_t count = 0;
    std::memcpy(&count, at, sizeof count);
    at += sizeof count;
    return count;
  };
  const auto take_text = [&] {
    const std::int32_t bytes = take_count();
    at += bytes;
    return std::string_view(at - bytes, bytes);
  };
  for (std::int32_t pairs = take_count(); pairs > 0; --pairs) {
    const std::string_view found = take_text();
    const std::string_view value = take_text();
    if (found == key) return value;
  }
  return std::nullopt;
}

}  // namespace calsweep::input
