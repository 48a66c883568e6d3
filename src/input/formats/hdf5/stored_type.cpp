// From an HDF5 datatype to an encoding.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {
namespace {

bool is_ieee(hid_t type, std::size_t bytes) {
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponent_bits = 0;
  std::size_t mantissa = 0;
  std::size_t mantissa_bits = 0;
  H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits);
  const std::size_t expected = bytes == 2 ? 10 : bytes == 4 ? 23 : 52;
  return bytes > 1 && mantissa == 0 && mantissa_bits == expected && exponent == expected &&
         sign == 8 * bytes - 1 && sign == exponent + exponent_bits &&
         H5Tget_ebias(type) == (std::size_t{1} << (exponent_bits - 1)) - 1;
}

void describe_number(hid_t type, StoredColumn& column) {
  const bool is_float = H5Tget_class(type) == H5T_FLOAT;
  const bool is_signed = H5Tget_class(type) == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
  const std::size_t bytes = column.bytes;
  const H5T_order_t order = H5Tget_order(type);
  column.info.kind = ColumnKind::number;
  column.info.type = fmt::format("{}{}",
                                 is_float    ? "float"
                                 : is_signed ? "int"
                                             : "uint",
                                 8 * bytes);
  column.swapped = (order == H5T_ORDER_BE) != (std::endian::native == std::endian::big);
  column.encoding = is_float    ? Encoding::ieee_float
                    : is_signed ? Encoding::signed_integer
                                : Encoding::unsigned_integer;
  const bool plain = std::has_single_bit(bytes) && bytes <= 8 && order != H5T_ORDER_VAX &&
                     H5Tget_precision(type) == 8 * bytes && (!is_float || is_ieee(type, bytes));
  if (!plain) {
    column.encoding = Encoding::other_number;
    column.type = std::make_shared<runtime::Hdf5Handle>(H5Tcopy(type));
    if (bytes > 16 || H5Tget_precision(type) + H5Tget_offset(type) > 8 * bytes) {
      column.info.obstacle = "has a damaged or unknown number format. Store it as float64.";
    }
  } else if (is_float && bytes < 8) {
    column.info.precision = bytes == 2 ? Precision::half : Precision::single;
  }
}

/// h5py's bool is read as its numbers, and any other enumeration as its names.
void describe_enumeration(hid_t type, StoredColumn& column) {
  const runtime::Hdf5Handle base(H5Tget_super(type));
  describe_number(base.get(), column);
  if (column.encoding == Encoding::other_number || H5Tget_size(base.get()) != column.bytes) {
    column.info.obstacle = "is an enumeration of an unusual type. Store it as integers or text.";
    return;
  }
  for (int member = 0; member < H5Tget_nmembers(type); ++member) {
    std::int64_t code = 0;
    H5Tget_member_value(type, member, &code);
    H5Tconvert(base.get(), H5T_NATIVE_INT64, 1, &code, nullptr, H5P_DEFAULT);
    column.labels.emplace_back(code, take_name(H5Tget_member_name(type, member)));
  }
  std::ranges::sort(column.labels);
  const bool is_bool = column.labels == decltype(column.labels){{0, "FALSE"}, {1, "TRUE"}};
  if (is_bool) column.labels.clear();
  column.info.type = is_bool ? "bool" : "enum";
  column.info.kind = is_bool ? ColumnKind::number : ColumnKind::text;
}

}  // namespace

void describe_type(hid_t type, StoredColumn& column) {
  column.bytes = H5Tget_size(type);
  const H5T_class_t type_class = H5Tget_class(type);
  if (type_class == H5T_INTEGER || type_class == H5T_FLOAT || type_class == H5T_BITFIELD) {
    describe_number(type, column);
    if (type_class == H5T_BITFIELD && column.bytes == 1) column.info.type = "bool";  // PyTables'.
  } else if (type_class == H5T_ENUM) {
    describe_enumeration(type, column);
  } else if (type_class == H5T_STRING) {
    const bool variable = H5Tis_variable_str(type) > 0;
    column.info.type = "text";
    column.encoding = variable ? Encoding::variable_text : Encoding::fixed_text;
    column.space_padded = !variable && H5Tget_strpad(type) == H5T_STR_SPACEPAD;
  } else {
    column.info.type = "other";
    column.info.obstacle = "holds neither numbers nor strings. Store it as one or the other.";
  }
}

}  // namespace calsweep::input
