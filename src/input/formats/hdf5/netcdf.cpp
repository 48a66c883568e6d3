#include "input/formats/hdf5/netcdf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "input/formats/hdf5/library.hpp"

namespace calsweep::input {
namespace {

/// What netCDF fills with, and masks, when a variable names no fill value. A byte has no such
/// value, as it has none to spare.
constexpr std::array kDefaultFills = {-32767.0, 65535.0, -2147483647.0, 4294967295.0,
                                      -0x1p63,  0x1p64,  0x1.ep122};

/// Empty if it is absent. Unless it is `count` numbers, the column cannot be read.
NumberAttribute required_numbers(hid_t dataset, const char* name, std::size_t count,
                                 StoredColumn& column) {
  NumberAttribute attribute = number_attribute(dataset, name);
  const auto& values = attribute.values;
  const auto is_nan = [](double value) { return std::isnan(value); };
  if (values.empty() || (values.size() == count && std::ranges::none_of(values, is_nan))) {
    return attribute;
  }
  column.info.obstacle = fmt::format("has a {} that is not {}. Correct or remove the attribute.",
                                     name, count == 1 ? "one number" : "two numbers");
  return {};
}

/// netCDF-3 has only signed integers, and marks those that are meant otherwise.
void read_signedness(hid_t dataset, StoredColumn& column) {
  const std::string is_unsigned = text_attribute(dataset, "_Unsigned");
  if (is_unsigned.empty() || !column.holds_integers() || column.coded) return;
  const bool is_signed = !same_word(is_unsigned, "true");
  column.encoding = is_signed ? Encoding::signed_integer : Encoding::unsigned_integer;
  column.info.type = fmt::format("{}int{}", is_signed ? "" : "u", 8 * column.bytes);
}

/// An attribute's value as the column would hold it.
double as_stored(double value, hid_t dataset, const StoredColumn& column) {
  if (column.info.precision == Precision::single) return static_cast<float>(value);
  if (!column.holds_integers() || !has_attribute(dataset, "_Unsigned")) return value;
  const double period = std::ldexp(1, static_cast<int>(8 * column.bytes));
  if (column.encoding == Encoding::unsigned_integer) return value < 0 ? value + period : value;
  return value >= period / 2 ? value - period : value;
}

/// The decimal of at most four digits that a float32 stands for, as 0.01F does for 0.01.
std::optional<double> round_decimal(double value) {
  const auto decimal = parse_number(fmt::format("{:.4g}", value), DecimalMark::point);
  if (!decimal || static_cast<float>(decimal->value) != value) return std::nullopt;
  return decimal->value;
}

/// Values unpack in the type of the attributes. Steps of a round decimal stay exact, though:
/// 30 times 0.01F is short of 0.3, and would fall in another bin.
void read_packing(hid_t dataset, StoredColumn& column) {
  const NumberAttribute scale = required_numbers(dataset, "scale_factor", 1, column);
  const NumberAttribute shift = required_numbers(dataset, "add_offset", 1, column);
  NumberMeaning& meaning = column.meaning;
  meaning.scale = scale.first_or(1);
  meaning.shift = shift.first_or(0);
  const auto round_scale = scale.is_float32 ? round_decimal(meaning.scale) : meaning.scale;
  const auto round_shift = shift.is_float32 ? round_decimal(meaning.shift) : meaning.shift;
  const bool all_float32 =
      (scale.is_float32 || scale.values.empty()) && (shift.is_float32 || shift.values.empty());
  const bool fits_float32 = column.bytes <= 2 || column.info.precision == Precision::single;
  if ((!round_scale || !round_shift) && all_float32 && fits_float32) {
    meaning.in_float32 = true;
  } else {
    meaning.scale = round_scale.value_or(meaning.scale);
    meaning.shift = round_shift.value_or(meaning.shift);
  }
}

void read_gaps(hid_t dataset, StoredColumn& column) {
  NumberMeaning& meaning = column.meaning;
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : number_attribute(dataset, name).values) {
      if (!is_gap(mark)) meaning.gap_marks.push_back(as_stored(mark, dataset, column));
    }
  }
  const runtime::Hdf5Handle creation = owned(H5Dget_create_plist(dataset));
  H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
  checked(H5Pfill_value_defined(creation.get(), &status));
  const bool is_bitfield = H5Tget_class(owned(H5Dget_type(dataset)).get()) == H5T_BITFIELD;
  if (status != H5D_FILL_VALUE_USER_DEFINED || is_bitfield || column.coded) return;
  double fill = 0;
  checked(H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill));
  column.info.fill = as_stored(fill, dataset, column);
  if (!has_attribute(dataset, "_FillValue") && std::ranges::count(kDefaultFills, fill) > 0) {
    meaning.gap_marks.push_back(*column.info.fill);
  }
}

/// CF wants the limits in the stored type. Older files give floats for packed integers, and mean
/// the unpacked values.
void read_valid_range(hid_t dataset, StoredColumn& column) {
  NumberMeaning& meaning = column.meaning;
  const auto limit = [&](const NumberAttribute& attribute, std::size_t at, bool is_least) {
    if (attribute.values.empty()) return;
    double value = attribute.values[at];
    if (attribute.is_float && column.holds_integers() && meaning.rescales()) {
      value = std::round((value - meaning.shift) / meaning.scale);
      is_least = is_least == (meaning.scale > 0);
    } else {
      value = as_stored(value, dataset, column);
    }
    (is_least ? meaning.least : meaning.greatest) = value;
  };
  limit(required_numbers(dataset, "valid_min", 1, column), 0, true);
  limit(required_numbers(dataset, "valid_max", 1, column), 0, false);
  const NumberAttribute range = required_numbers(dataset, "valid_range", 2, column);
  limit(range, 0, true);
  limit(range, 1, false);
  if (meaning.least > meaning.greatest) {
    column.info.obstacle = "has a valid range that holds no value. Correct or remove it.";
  }
}

void read_time_units(hid_t dataset, StoredColumn& column) {
  ColumnInfo& info = column.info;
  if (const auto unit = parse_time_unit(column.units)) {
    if (unit->nanoseconds != TimeScale().nanoseconds) column.meaning.duration = unit;
    info.time_scale = TimeScale();  // As a time, it counts from 1970.
    return;
  }
  info.time_scale = parse_time_scale(column.units);
  if (!names_an_epoch(column.units)) return;
  info.kind = ColumnKind::time;
  constexpr Time kGregorianStart = -141'427 * kTimeInDay;
  std::string calendar(trimmed(text_attribute(dataset, "calendar")));
  if (calendar.empty() && has_attribute(dataset, "month_lengths")) calendar = "month_lengths";
  const bool mixed =
      calendar.empty() || same_word(calendar, "standard") || same_word(calendar, "gregorian");
  if (info.time_scale && (same_word(calendar, "proleptic_gregorian") ||
                          (mixed && info.time_scale->epoch >= kGregorianStart))) {
    return;
  }
  info.time_scale.reset();
  info.time_obstacle = fmt::format(
      "has the units {}{}, which are not a fixed unit since a Gregorian date. Store Unix seconds.",
      in_quotes(column.units), calendar.empty() ? "" : " in the calendar " + in_quotes(calendar));
}

void read_unlimited_dimension(hid_t dataset, StoredColumn& column) {
  const NumberAttribute dimensions = number_attribute(dataset, "_Netcdf4Coordinates");
  if (dimensions.values.empty() || column.dataset.transposed) return;
  std::array<hsize_t, H5S_MAX_RANK> most{};
  checked(H5Sget_simple_extent_dims(owned(H5Dget_space(dataset)).get(), nullptr, most.data()));
  if (most[0] == H5S_UNLIMITED) column.unlimited_dimension = dimensions.values[0];
}

}  // namespace

bool is_netcdf_dimension(hid_t dataset) {
  return text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not");
}

void apply_netcdf_attributes(hid_t dataset, StoredColumn& column) {
  read_unlimited_dimension(dataset, column);
  if (column.info.type == "text") {
    column.gap_text = text_attribute(dataset, "missing_value");
    if (column.gap_text.empty()) column.gap_text = text_attribute(dataset, "_FillValue");
    return;
  }
  read_signedness(dataset, column);
  read_gaps(dataset, column);
  if (column.coded) return;
  read_packing(dataset, column);
  read_valid_range(dataset, column);
  column.units = text_attribute(dataset, "units");
  read_time_units(dataset, column);
  if (column.meaning.in_float32) column.info.precision = Precision::single;
  if (column.info.fill) column.info.fill = column.meaning.rescaled(*column.info.fill);
}

}  // namespace calsweep::input
