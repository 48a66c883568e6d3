// From an HDF5 datatype to an encoding.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {
namespace {

/// The bits of a float's mantissa, if its fields follow one another as in IEEE 754, and its
/// exponent has the usual bias. Any other float is taken for damage.
std::optional<std::size_t> mantissa_bits_of(hid_t type) {
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponent_bits = 0;
  std::size_t mantissa = 0;
  std::size_t mantissa_bits = 0;
  checked(H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits));
  const auto first = static_cast<std::size_t>(checked(H5Tget_offset(type)));
  const bool in_order = mantissa == first && exponent == first + mantissa_bits &&
                        sign == exponent + exponent_bits &&
                        sign + 1 == first + H5Tget_precision(type);
  const bool is_vax = H5Tget_order(type) == H5T_ORDER_VAX;
  if (!in_order || exponent_bits < 2 || exponent_bits > 15) return std::nullopt;
  if (H5Tget_ebias(type) != (1U << (exponent_bits - 1)) + (is_vax ? 1 : -1)) return std::nullopt;
  return mantissa_bits;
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
  const auto mantissa_bits = is_float ? mantissa_bits_of(type) : std::nullopt;
  const bool is_ieee = bytes > 1 && mantissa_bits == (bytes == 2 ? 10U : bytes == 4 ? 23U : 52U);
  const bool plain = std::has_single_bit(bytes) && bytes <= 8 && order != H5T_ORDER_VAX &&
                     H5Tget_precision(type) == 8 * bytes && (!is_float || is_ieee);
  if (bytes > 16 || H5Tget_precision(type) + H5Tget_offset(type) > 8 * bytes ||
      H5Tget_precision(type) == 0 || (is_float && !mantissa_bits)) {
    column.info.obstacle = "has a damaged or unknown number format. Store it as float64.";
  }
  if (!plain) {
    column.encoding = Encoding::other_number;
    column.type = std::make_shared<runtime::Hdf5Handle>(owned(H5Tcopy(type)));
  } else if (is_float && bytes < 8) {
    column.info.precision = bytes == 2 ? Precision::half : Precision::single;
  }
}

/// The bools of h5py and of R's hdf5r are read as numbers, and any other enumeration as its names.
void describe_enumeration(hid_t type, StoredColumn& column) {
  const runtime::Hdf5Handle base = owned(H5Tget_super(type));
  if (H5Tget_size(base.get()) != column.bytes || !std::has_single_bit(column.bytes) ||
      column.bytes > 8 || H5Tget_class(base.get()) != H5T_INTEGER) {
    column.info.obstacle = "is an enumeration of an unusual type. Store it as integers or text.";
    return;
  }
  // hdf5r declares only the bits that it needs. A code is matched by all of its bytes.
  checked(H5Tset_offset(base.get(), 0));
  checked(H5Tset_precision(base.get(), 8 * column.bytes));
  describe_number(base.get(), column);
  auto& labels = column.labels;
  for (int member = 0; member < checked(H5Tget_nmembers(type)); ++member) {
    std::int64_t code = 0;
    checked(H5Tget_member_value(type, member, &code));
    checked(H5Tconvert(base.get(), H5T_NATIVE_INT64, 1, &code, nullptr, H5P_DEFAULT));
    labels.emplace_back(code, take_name(H5Tget_member_name(type, member)));
  }
  std::ranges::sort(labels);
  using Labels = decltype(column.labels);
  const bool has_na = labels == Labels{{0, "FALSE"}, {1, "TRUE"}, {2, "NA"}};
  if (has_na) column.meaning.gap_marks = {2};
  column.coded = !has_na && labels != Labels{{0, "FALSE"}, {1, "TRUE"}};
  column.info.type = column.coded ? "enum" : "bool";
  column.info.kind = column.coded ? ColumnKind::text : ColumnKind::number;
}

}  // namespace

void describe_type(hid_t type, StoredColumn& column) {
  column.bytes = H5Tget_size(type);
  const H5T_class_t type_class = checked(H5Tget_class(type));
  if (type_class == H5T_INTEGER || type_class == H5T_FLOAT || type_class == H5T_BITFIELD) {
    describe_number(type, column);
    if (type_class == H5T_BITFIELD && column.bytes == 1) column.info.type = "bool";  // PyTables'.
  } else if (type_class == H5T_ENUM) {
    describe_enumeration(type, column);
  } else if (type_class == H5T_STRING) {
    const bool variable = checked(H5Tis_variable_str(type)) > 0;
    column.info.type = "text";
    column.encoding = variable ? Encoding::variable_text : Encoding::fixed_text;
    column.space_padded = !variable && H5Tget_strpad(type) == H5T_STR_SPACEPAD;
  } else {
    column.info.type = "other";
    column.info.obstacle = "holds neither numbers nor strings. Store it as one or the other.";
  }
}

}  // namespace calsweep::input
