#include "input/formats/hdf5/pandas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/formats/hdf5/dataset_columns.hpp"
#include "input/formats/hdf5/dataset_reader.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/pickle.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

using Columns = std::vector<StoredColumn>;

constexpr const char* kDefaultGapText = "nan";

/// The unit in "datetime64[us]" or "datetime64[ns, UTC]". Without one it is nanoseconds.
std::optional<TimeScale> unit_of(std::string_view dtype) {
  const std::size_t bracket = dtype.find('[');
  if (bracket == std::string_view::npos) return parse_time_unit("ns");
  dtype.remove_prefix(bracket + 1);
  return parse_time_unit(dtype.substr(0, dtype.find_first_of(",]")));
}

/// Times are stored in UTC, whatever their zone.
void apply_dtype(const std::string& dtype, StoredColumn& column) {
  constexpr Time kDayBeforeYear1 = -719'163 * kTimeInDay;
  ColumnInfo& info = column.info;
  const bool is_time = dtype.starts_with("datetime64");
  const bool is_duration = dtype.starts_with("timedelta64");
  if (info.kind != ColumnKind::number) return;
  if (dtype.starts_with("period")) {
    info.obstacle = "holds pandas' periods. Store their times, with to_timestamp().";
  } else if ((is_time || is_duration) && !unit_of(dtype)) {
    info.obstacle = fmt::format("has the unknown type {}. Store seconds.", in_quotes(dtype));
  } else if (is_duration) {
    column.meaning.duration = unit_of(dtype);
    info.type = "duration";
    info.time_obstacle = "holds durations, not times. Name a column of times.";
  } else if (is_time || dtype == "date") {
    info.kind = ColumnKind::time;
    info.time_scale = is_time ? unit_of(dtype) : TimeScale{kTimeInDay * 1000, kDayBeforeYear1};
  }
}

void make_categorical(StoredColumn& codes, StoredColumn categories) {
  if (!codes.holds_integers()) throw Hdf5Failure("the codes of its categories are not integers");
  if (!categories.info.obstacle.empty()) codes.info.obstacle = categories.info.obstacle;
  codes.categories = std::make_shared<const StoredColumn>(std::move(categories));
  codes.coded = true;
  codes.info.type = "category";
  codes.info.kind = ColumnKind::text;
}

void split_block(const StoredColumn& block, const std::vector<std::string>& names,
                 Columns& columns) {
  for (std::size_t at = 0; at < names.size() && columns.size() <= kMaxColumns; ++at) {
    StoredColumn& column = columns.emplace_back(block);
    column.info.name = names[at];
    column.info.width = 1;
    column.offset += at * block.bytes;
  }
}

StoredColumn stacked_names_obstacle() {
  StoredColumn column;
  column.info.name = "columns";
  column.info.type = kUnreadableType;
  column.info.obstacle = "is a pandas MultiIndex. Give each column of the frame one name.";
  return column;
}

/// One group that pandas wrote.
class Frame {
 public:
  Frame(hid_t file, hid_t group, std::string path)
      : file_(file), group_(group), path_(std::move(path)) {}

  /// The format "table": one compound dataset, whose members are columns or blocks of them.
  [[nodiscard]] Columns table_columns(bool may_have_categories = true) const {
    const auto [table, members] = open("table");
    const std::string info = text_attribute(group_, "info");
    if (pickled_value(info, "type") == "VMultiIndex\n") return {stacked_names_obstacle()};
    Columns columns;
    for (StoredColumn member : members) {
      const std::string stored_name = member.info.name;
      const auto attribute = [&, id = table.get()](const char* suffix) {
        return text_attribute(id, stored_name + suffix);
      };
      const bool is_index = stored_name == "index";
      const std::string_view frequency = pickled_value(info, "freq");
      const bool is_period = is_index && attribute("_kind") == "integer" && !frequency.empty() &&
                             !frequency.starts_with('N');
      apply_dtype(is_period ? "period" : attribute(is_index ? "_kind" : "_dtype"), member);
      member.gap_text = table_gap_text(table.get(), stored_name);
      if (attribute("_meta") == "category" && may_have_categories) {
        make_categorical(member, table_categories(stored_name));
      }
      const std::vector<std::string> names = pickled_names(
          is_index ? std::string(pickled_value(info, "index_name")) : attribute("_kind"));
      if (names.size() == member.info.width) {
        split_block(member, names, columns);
      } else {
        columns.push_back(member);
      }
    }
    return columns;
  }

  /// The format "fixed": a matrix and a list of names for each type.
  [[nodiscard]] Columns fixed_columns() const {
    if (text_attribute(group_, "axis0_variety") == "multi") return {stacked_names_obstacle()};
    Columns columns = index_columns("axis1");
    const double blocks = number_attribute(group_, "nblocks").first_or(kNoNumber);
    if (!(blocks >= 0)) throw Hdf5Failure("pandas' count of its blocks is missing");
    for (int number = 0; number < std::min<double>(blocks, kMaxColumns); ++number) {
      StorageFindings findings;
      const std::vector<std::string> names = read_labels(
          file_, array(fmt::format("block{}_items", number)), kMaxColumns + 1, &findings);
      StoredColumn block = array(fmt::format("block{}_values", number));
      if (block.info.obstacle.empty() && block.dataset.rows > 0 &&
          block.info.width != names.size()) {
        throw Hdf5Failure("the shape of a block does not fit its names");
      }
      split_block(block, names, columns);
    }
    return columns;
  }

  [[nodiscard]] Columns series_columns() const {
    Columns columns = index_columns("index");
    const std::string name = name_of(group_);
    columns.emplace_back(array("values")).info.name = name.empty() ? "values" : name;
    return columns;
  }

 private:
  struct Child {
    runtime::Hdf5Handle dataset;
    Columns columns;
  };

  static std::string name_of(hid_t object) {
    const std::string name = text_attribute(object, "name");
    return name == kPickledNone ? "" : name;
  }

  [[nodiscard]] Child open(const std::string& name) const {
    Child child = {owned(H5Dopen2(group_, name.c_str(), H5P_DEFAULT)), {}};
    child.columns = dataset_columns(child.dataset.get(), path_ + '/' + name, "", true).columns;
    const std::string encoding = text_attribute(group_, "encoding");
    const bool is_wide = same_word(encoding.substr(0, 3), "utf") &&
                         encoding.find_first_of("13") != std::string::npos;  // UTF-16 or UTF-32.
    for (StoredColumn& column : child.columns) {
      if (!is_wide || column.info.type != "text") continue;
      column.info.obstacle = fmt::format("is text in {}. Write it in UTF-8.", in_quotes(encoding));
    }
    return child;
  }

  /// The text that stands for none. From pandas 3.1 each column has its own, if it needs one.
  [[nodiscard]] std::string table_gap_text(hid_t table, const std::string& member) const {
    const std::string own = member + "_nan_rep";
    if (has_attribute(table, own)) return text_attribute(table, own);
    if (member == "index") return kDefaultGapText;
    const auto is_set = [&](const char* flag) {
      return number_attribute(group_, flag).first_or(0) == 1;
    };
    const bool is_level =
        std::ranges::count(pickled_names(text_attribute(group_, "levels")), member) > 0;
    if (is_set("data_col_nan_rep") || (is_level && is_set("mi_level_nan_rep"))) return {};
    const std::string shared = text_attribute(group_, "nan_rep");
    return shared == kPickledNone ? kDefaultGapText : shared;
  }

  [[nodiscard]] StoredColumn table_categories(const std::string& member) const {
    const std::string inner = fmt::format("meta/{}/meta", member);
    StoredColumn none;  // pandas writes no list if there are no categories.
    none.info.obstacle = "has no list of its categories. Store it as text.";
    for (const std::string& step : {std::string("meta"), "meta/" + member, inner}) {
      if (checked(H5Lexists(group_, step.c_str(), H5P_DEFAULT)) == 0) return none;
    }
    const runtime::Hdf5Handle group = owned(H5Gopen2(group_, inner.c_str(), H5P_DEFAULT));
    const Columns list = Frame(file_, group.get(), path_ + '/' + inner).table_columns(false);
    return list.size() == 2 ? list[1] : none;
  }

  /// A dataset of the format "fixed": a block of values, an index, or the codes of an index.
  [[nodiscard]] StoredColumn array(const std::string& name) const {
    auto [handle, columns] = open(name);
    if (columns.size() != 1) throw Hdf5Failure(name + " is not an array");
    const hid_t dataset = handle.get();
    StoredColumn& column = columns[0];
    column.info.name = name_of(dataset);
    const std::string kind = text_attribute(dataset, "kind");
    const bool is_period = text_attribute(dataset, "index_class") == "period";
    apply_dtype(is_period      ? "period"
                : kind.empty() ? text_attribute(dataset, "value_type")
                               : kind,
                column);
    // A column may well be called "nan".
    if (kind == "string" && !name.ends_with("_items")) {
      const bool has_own = has_attribute(dataset, "nan_rep");
      column.gap_text = has_own ? text_attribute(dataset, "nan_rep") : kDefaultGapText;
    }
    if (kind == "category" && !name.ends_with("_categories")) {
      make_categorical(column, array(name + "_categories"));
    }
    if (text_attribute(dataset, "PSEUDOATOM") == "object") {
      column.info.type = "pickle";
      column.info.obstacle =
          "is a Python pickle, which only Python can read. Write the frame with "
          "to_hdf(..., format=\"table\").";
    } else if (has_attribute(dataset, "shape")) {  // It holds one value, in place of none.
      column.dataset.rows = 0;
    }
    return column;
  }

  /// The levels of the index that have names.
  [[nodiscard]] Columns index_columns(const std::string& key) const {
    Columns columns;
    if (text_attribute(group_, key + "_variety") != "multi") columns.push_back(array(key));
    const double levels = number_attribute(group_, key + "_nlevels").first_or(0);
    for (int number = 0; number < std::min<double>(levels, kMaxColumns); ++number) {
      const StoredColumn level = array(fmt::format("{}_level{}", key, number));
      StoredColumn& codes = columns.emplace_back(array(fmt::format("{}_label{}", key, number)));
      make_categorical(codes, level);
      codes.info.name = level.info.name;
      codes.info.kind = level.info.kind;
      codes.info.time_obstacle = level.info.time_obstacle;
      if (level.info.kind == ColumnKind::number) codes.info.mark = DecimalMark::point;
    }
    std::erase_if(columns, [](const StoredColumn& column) { return column.info.name.empty(); });
    return columns;
  }

  hid_t file_;
  hid_t group_;
  std::string path_;
};

}  // namespace

bool is_pandas_group(hid_t group) { return has_writers_mark(group, "pandas_type"); }

std::optional<Columns> pandas_columns(hid_t file, hid_t group, const std::string& path) {
  if (!is_pandas_group(group)) return std::nullopt;
  const std::string type = text_attribute(group, "pandas_type");
  const Frame frame(file, group, path);
  if (type == "frame") return frame.fixed_columns();
  if (type == "series") return frame.series_columns();
  if (type == "frame_table" || type == "series_table") return frame.table_columns();
  throw Hdf5Failure(fmt::format("its pandas_type is {}", in_quotes(type)));
}

}  // namespace calsweep::input
