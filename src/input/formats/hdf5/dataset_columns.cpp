#include "input/formats/hdf5/dataset_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "input/formats/hdf5/library.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

/// What netCDF fills with, and masks, when a variable names no fill value.
constexpr std::array kNetcdfFills = {-127.0,       255.0,   -32767.0, 65535.0,  -2147483647.0,
                                     4294967295.0, -0x1p63, 0x1p64,   0x1.ep122};

/// Returns the obstacle, if there is one.
std::string read_shape(hid_t dataset, const std::string& matlab_class, bool rows_first,
                       DatasetShape& shape) {
  const runtime::Hdf5Handle space(H5Dget_space(dataset));
  const int rank = H5Sget_simple_extent_ndims(space.get());
  if (rank < 1) return "is a single value, not a column.";
  if (rank > 2) return fmt::format("has {} dimensions. Store it as a column or a matrix.", rank);
  std::array<hsize_t, 2> extent = {1, 1};
  H5Sget_simple_extent_dims(space.get(), extent.data(), nullptr);
  // MATLAB's dimensions are in the other order.
  const bool matlab_matrix = matlab_class == "char" || (!matlab_class.empty() && extent[1] > 1);
  shape.transposed = rank == 2 && (matlab_matrix || (extent[0] == 1 && !rows_first));
  if (shape.transposed) std::swap(extent[0], extent[1]);
  const UInt128 row_bytes =
      UInt128{extent[1]} * H5Tget_size(runtime::Hdf5Handle(H5Dget_type(dataset)).get());
  if (extent[0] > kMaxRows || row_bytes > kMaxRowBytes || row_bytes == 0) {
    return fmt::format("declares {} rows of {} bytes. The limits are {} rows, of 1 to {} bytes.",
                       extent[0], row_bytes, kMaxRows, kMaxRowBytes);
  }
  shape.rows = extent[0];
  shape.width = extent[1];
  return {};
}

void read_gaps(hid_t dataset, StoredColumn& column) {
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : number_attribute(dataset, name)) {
      const bool single = column.info.precision == Precision::single;
      if (!is_gap(mark)) column.gap_marks.push_back(single ? static_cast<float>(mark) : mark);
    }
  }
  const runtime::Hdf5Handle creation(H5Dget_create_plist(dataset));
  H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
  double fill = 0;
  if (H5Pfill_value_defined(creation.get(), &status) < 0 || status != H5D_FILL_VALUE_USER_DEFINED ||
      H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill) < 0) {
    return;
  }
  column.info.fill = fill;
  if (column.gap_marks.empty() && std::ranges::count(kNetcdfFills, fill) > 0) {
    column.gap_marks.push_back(fill);
  }
}

void read_time_units(hid_t dataset, ColumnInfo& info) {
  const std::string units = text_attribute(dataset, "units");
  info.time_scale = parse_time_scale(units);
  if (units.find(" since ") == std::string::npos) return;
  constexpr Time kGregorianStart = -141'427 * kTimeInDay;
  const std::string calendar = text_attribute(dataset, "calendar");
  const bool mixed =
      calendar.empty() || same_word(calendar, "standard") || same_word(calendar, "gregorian");
  if (info.time_scale && (same_word(calendar, "proleptic_gregorian") ||
                          (mixed && info.time_scale->epoch >= kGregorianStart))) {
    info.kind = ColumnKind::time;
    return;
  }
  info.time_obstacle = fmt::format(
      "has the units {}{}, which are not a fixed unit since a Gregorian date. Store Unix seconds.",
      in_quotes(units), calendar.empty() ? "" : " in the calendar " + in_quotes(calendar));
}

void describe_plain(hid_t dataset, hid_t type, const std::string& matlab_class,
                    StoredColumn& column) {
  ColumnInfo& info = column.info;
  const bool letters = column.encoding == Encoding::fixed_text && column.bytes == 1;
  const bool matlab_text = matlab_class == "char" && column.bytes == 2;
  if (letters || matlab_text) {  // A matrix of characters is a column of strings.
    column.bytes *= column.dataset.width;
    column.encoding = letters ? Encoding::fixed_text : Encoding::utf16_text;
    info.type = "text";
    info.kind = ColumnKind::text;
    return;
  }
  info.width *= column.dataset.width;
  if (matlab_class == "cell" || H5Aexists(dataset, "MATLAB_object_decode") > 0) {
    info.obstacle =
        "is a MATLAB cell array or object. Save text with char(), times with datenum().";
  }
  if (const std::string mark = text_attribute(dataset, "decimal_mark"); !mark.empty()) {
    info.mark = mark == "comma" ? DecimalMark::comma : DecimalMark::point;
  }
  if (info.kind != ColumnKind::number || H5Tget_class(type) == H5T_ARRAY) return;
  read_gaps(dataset, column);
  read_time_units(dataset, info);
  column.scale = decimal_attribute(dataset, "scale_factor").value_or(1);
  column.shift = decimal_attribute(dataset, "add_offset").value_or(0);
  if (column.scale != 1 || column.shift != 0) info.fill.reset();
  info.may_be_datenum = matlab_class == "double";
  info.label_places = static_cast<int>(
      std::clamp(decimal_attribute(dataset, "label_places").value_or(0), 0.0, 17.0));
}

/// Describes a value's type, or that of the elements of a one-dimensional array.
void describe_field(hid_t type, StoredColumn& column) {
  if (H5Tget_class(type) != H5T_ARRAY || H5Tget_array_ndims(type) != 1) {
    describe_type(type, column);
    return;
  }
  describe_type(runtime::Hdf5Handle(H5Tget_super(type)).get(), column);
  column.info.width = H5Tget_size(type) / std::max<std::size_t>(1, column.bytes);
}

/// A nested member is named "outer.inner".
void add_members(hid_t type, const StoredColumn& outer, std::size_t depth,
                 std::vector<StoredColumn>& columns) {
  const int members = H5Tget_nmembers(type);
  for (int member = 0; member < members && columns.size() <= kMaxColumns; ++member) {
    StoredColumn column = outer;
    column.info.name += take_name(H5Tget_member_name(type, member));
    column.offset += H5Tget_member_offset(type, member);
    const runtime::Hdf5Handle member_type(H5Tget_member_type(type, member));
    if (H5Tget_member_offset(type, member) + UInt128{H5Tget_size(member_type.get())} >
        H5Tget_size(type)) {
      column.info.obstacle = "lies outside its row: the file is damaged.";
    }
    if (H5Tget_class(member_type.get()) == H5T_COMPOUND && depth < kMaxNesting) {
      column.info.name += '.';
      add_members(member_type.get(), column, depth + 1, columns);
    } else {
      describe_field(member_type.get(), column);
      columns.push_back(std::move(column));
    }
  }
}

}  // namespace

DatasetColumns dataset_columns(hid_t dataset, const std::string& path, const std::string& name,
                               bool rows_first) {
  if (text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not")) return {};
  const runtime::Hdf5Handle type(H5Dget_type(dataset));
  const std::string matlab_class = text_attribute(dataset, "MATLAB_class");
  StoredColumn column;
  column.dataset.path = path;
  column.info.obstacle = read_shape(dataset, matlab_class, rows_first, column.dataset);
  DatasetColumns found;
  found.is_compound = H5Tget_class(type.get()) == H5T_COMPOUND && column.dataset.width == 1;
  if (found.is_compound) {
    add_members(type.get(), column, 1, found.columns);
    return found;
  }
  column.info.name = name;
  describe_field(type.get(), column);
  describe_plain(dataset, type.get(), matlab_class, column);
  found.columns.push_back(std::move(column));
  return found;
}

}  // namespace calsweep::input
