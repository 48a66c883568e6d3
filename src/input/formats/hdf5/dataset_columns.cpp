#include "input/formats/hdf5/dataset_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "input/formats/hdf5/grid.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/netcdf.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

/// Returns the obstacle, if there is one.
std::string read_shape(hid_t dataset, const std::string& matlab_class, bool rows_first,
                       DatasetShape& shape) {
  const runtime::Hdf5Handle space = owned(H5Dget_space(dataset));
  const int rank = checked(H5Sget_simple_extent_ndims(space.get()));
  if (rank < 1) return "is a single value, not a column.";
  std::vector<hsize_t> extent(std::max(rank, 2), 1), most = extent;
  checked(H5Sget_simple_extent_dims(space.get(), extent.data(), most.data()));
  if (!std::ranges::equal(extent, most, std::less_equal()))
    throw Hdf5Failure("its shape exceeds its own greatest shape");
  if (rank > 2) {
    shape.extent.assign(extent.begin(), extent.end());
    UInt128 cells = 1;
    for (const hsize_t length : extent) cells = std::min<UInt128>(cells * length, UINT64_MAX);
    extent = {static_cast<hsize_t>(cells), 1};
  }
  // MATLAB's dimensions are in the other order.
  const bool matlab_matrix = matlab_class == "char" || (!matlab_class.empty() && extent[1] > 1);
  shape.transposed = rank == 2 && (matlab_matrix || (extent[0] == 1 && !rows_first));
  if (shape.transposed) std::swap(extent[0], extent[1]);
  const UInt128 row_bytes = UInt128{extent[1]} * H5Tget_size(owned(H5Dget_type(dataset)).get());
  if (extent[0] > kMaxRows || row_bytes > kMaxRowBytes || row_bytes == 0) {
    return fmt::format("declares {} rows of {} bytes. The limits are {} rows, of 1 to {} bytes.",
                       extent[0], row_bytes, kMaxRows, kMaxRowBytes);
  }
  shape.rows = extent[0];
  shape.width = extent[1];
  return {};
}

/// What R's rhdf5 records of a vector. NA among integers and doubles needs no attribute.
void apply_r_attributes(hid_t dataset, StoredColumn& column) {
  ColumnInfo& info = column.info;
  if (has_attribute(dataset, "as.na")) column.gap_text = "NA";
  if (info.kind != ColumnKind::number) return;
  if (text_attribute(dataset, "storage.mode") == "logical" && column.bytes == 1) {
    column.meaning.gap_marks.push_back(INT8_MIN);
  }
  const std::vector<std::string> classes = texts_attribute(dataset, "class");
  if (std::ranges::count(classes, "Date") > 0) {
    info.kind = ColumnKind::time;
    info.time_scale = parse_time_unit("day");
  }
  const bool may_be_factor =
      std::ranges::count(classes, "factor") > 0 || has_attribute(dataset, "rhdf5-NA.OK");
  if (!may_be_factor || !column.holds_integers()) return;
  for (std::string& level : texts_attribute(dataset, "levels")) {
    column.labels.emplace_back(column.labels.size() + 1, std::move(level));
    column.coded = true;
    info.type = "factor";
    info.kind = ColumnKind::text;
  }
}

/// What `import` records, so that its numbers and texts read as those of the original did.
void apply_own_attributes(hid_t dataset, ColumnInfo& info) {
  if (const std::string mark = text_attribute(dataset, "decimal_mark"); !mark.empty()) {
    info.mark = mark == "comma" ? DecimalMark::comma : DecimalMark::point;
  }
  const double places = number_attribute(dataset, "label_places").first_or(0);
  info.label_places = places > 0 ? static_cast<int>(std::min(places, 17.0)) : 0;
}

void describe_plain(hid_t dataset, hid_t type, const std::string& matlab_class,
                    StoredColumn& column) {
  ColumnInfo& info = column.info;
  const bool letters = column.encoding == Encoding::fixed_text && column.bytes == 1;
  const bool matlab_text = matlab_class == "char" && column.bytes == 2;
  if (letters || matlab_text) {  // A matrix of characters is a column of strings.
    column.bytes *= column.dataset.width;
    column.encoding = letters ? Encoding::fixed_text : Encoding::utf16_text;
    if (column.dimensions.size() == 2)
      column.dimensions = {column.dimensions[column.dataset.transposed ? 1 : 0]};
    info.type = "text";
    info.kind = ColumnKind::text;
  } else {
    info.width *= column.dataset.width;
  }
  if (matlab_class == "cell" || has_attribute(dataset, "MATLAB_object_decode")) {
    info.obstacle =
        "is a MATLAB cell array or object. Save text with char(), times with datenum().";
  }
  info.may_be_datenum = matlab_class == "double";
  if (!info.obstacle.empty() || H5Tget_class(type) == H5T_ARRAY) return;
  apply_own_attributes(dataset, info);
  apply_netcdf_attributes(dataset, column);
  apply_r_attributes(dataset, column);
}

/// Describes a value's type, or that of the elements of a one-dimensional array.
void describe_field(hid_t type, StoredColumn& column) {
  if (H5Tget_class(type) != H5T_ARRAY || H5Tget_array_ndims(type) != 1) {
    describe_type(type, column);
    return;
  }
  describe_type(owned(H5Tget_super(type)).get(), column);
  column.info.width = H5Tget_size(type) / std::max<std::size_t>(1, column.bytes);
}

/// A nested member is named "outer.inner".
void add_members(hid_t type, const StoredColumn& outer, std::size_t depth,
                 std::vector<StoredColumn>& columns) {
  const int members = checked(H5Tget_nmembers(type));
  for (int member = 0; member < members && columns.size() <= kMaxColumns; ++member) {
    StoredColumn column = outer;
    column.info.name += take_name(H5Tget_member_name(type, member));
    column.offset += H5Tget_member_offset(type, member);
    const runtime::Hdf5Handle member_type = owned(H5Tget_member_type(type, member));
    if (H5Tget_member_offset(type, member) + UInt128{H5Tget_size(member_type.get())} >
        H5Tget_size(type)) {
      throw Hdf5Failure("a member lies outside its row");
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
  if (is_netcdf_dimension(dataset)) return {};
  const runtime::Hdf5Handle type = owned(H5Dget_type(dataset));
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
  if (column.info.width == 1) column.dimensions = dimensions_of(dataset, name);
  describe_plain(dataset, type.get(), matlab_class, column);
  found.columns.push_back(std::move(column));
  return found;
}

}  // namespace calsweep::input
