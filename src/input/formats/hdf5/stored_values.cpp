// From stored bytes to values. libhdf5's conversions are slow, and hide NaN and -1.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <type_traits>

#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {
namespace {

/// One value in each row.
struct Field {
  const char* first = nullptr;
  std::size_t stride = 0;
  std::size_t rows = 0;
  bool swapped = false;

  [[nodiscard]] const char* at(std::size_t row) const { return first + row * stride; }
};

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    // With its exponent moved into a float32's, the value is off by a power of two.
    const double size = (bits & 0x7C00) != 0x7C00
                            ? std::bit_cast<float>((bits & 0x7FFFU) << 13) * 0x1p112
                        : (bits & 0x3FF) == 0 ? HUGE_VAL
                                              : kNoNumber;
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

template <class Stored>
Stored load(const char* bytes, bool swapped) {
  std::array<char, sizeof(Stored)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (swapped) std::ranges::reverse(copy);
  return std::bit_cast<Stored>(copy);
}

/// Borrows the bytes if they are already an array of the values.
template <class Stored, class Value>
std::span<const Value> widen(const Field& field, std::vector<Value>& out) {
  const bool packed = field.stride == sizeof(Stored) && !field.swapped;
  if (std::is_same_v<Stored, Value> && packed &&
      reinterpret_cast<std::uintptr_t>(field.first) % alignof(Value) == 0) {
    return {reinterpret_cast<const Value*>(field.first), field.rows};
  }
  out.resize(field.rows);
  const auto convert = [&out, field](std::size_t stride, bool swapped) {
    for (std::size_t row = 0; row < field.rows; ++row) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number here.
      out[row] = static_cast<Value>(load<Stored>(field.first + row * stride, swapped));
    }
  };
  packed ? convert(sizeof(Stored), false) : convert(field.stride, field.swapped);
  return out;
}

/// R stores NA as the least int32, and its writers need not say that they are R.
std::span<const std::int64_t> widen_with_na(const Field& field, std::vector<std::int64_t>& out) {
  widen<std::int32_t>(field, out);
  int any = 0;  // Comparing 32 bits is vectorised on every processor.
  for (const std::int64_t value : out)
    any |= static_cast<int>(static_cast<std::int32_t>(value) == INT32_MIN);
  if (any != 0) std::ranges::replace(out, std::int64_t{INT32_MIN}, kNoInteger);
  return out;
}

std::span<const std::int64_t> decode_integers(const StoredColumn& column, const Field& field,
                                              std::vector<std::int64_t>& out) {
  const bool is_signed = column.encoding == Encoding::signed_integer;
  switch (column.bytes) {
    case 1:
      return is_signed ? widen<std::int8_t>(field, out) : widen<std::uint8_t>(field, out);
    case 2:
      return is_signed ? widen<std::int16_t>(field, out) : widen<std::uint16_t>(field, out);
    case 4:
      if (!is_signed) return widen<std::uint32_t>(field, out);
      // Packing with an offset spreads real values over the whole type.
      return column.meaning.shift != 0 ? widen<std::int32_t>(field, out)
                                       : widen_with_na(field, out);
    default:
      return widen<std::int64_t>(field, out);
  }
}

std::span<const double> decode_floats(const StoredColumn& column, const Field& field,
                                      ValueBuffer& buffer) {
  if (column.encoding == Encoding::other_number) {
    buffer.numbers.resize(2 * field.rows);  // Room for 16 bytes each.
    auto* packed = reinterpret_cast<char*>(buffer.numbers.data());
    for (std::size_t row = 0; row < field.rows; ++row) {
      std::memcpy(packed + row * column.bytes, field.at(row), column.bytes);
    }
    const Hdf5Lock lock;
    about("Column " + in_quotes(column.info.name), [&] {
      checked(H5Tconvert(column.type->get(), H5T_NATIVE_DOUBLE, field.rows, packed, nullptr,
                         H5P_DEFAULT));
    });
    return std::span(buffer.numbers).first(field.rows);
  }
  if (column.bytes == 2) return widen<Half>(field, buffer.numbers);
  if (column.bytes == 4) return widen<float>(field, buffer.numbers);
  return widen<double>(field, buffer.numbers);
}

template <class Spell>
Values spell_each(std::size_t rows, ValueBuffer& buffer, const Spell& spell) {
  buffer.spelt.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) buffer.spelt[row] = spell(row);
  buffer.texts.assign(buffer.spelt.begin(), buffer.spelt.end());
  return buffer.texts;
}

std::string from_utf16(const char* bytes, std::size_t units, bool swapped) {
  std::string text;
  const auto unit = [&](std::size_t at) { return load<char16_t>(bytes + 2 * at, swapped); };
  while (units > 0 && (unit(units - 1) == u' ' || unit(units - 1) == 0)) --units;
  for (std::size_t at = 0; at < units; ++at) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 1 < units && unit(at + 1) >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(++at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string_view up_to_null(const char* letters, std::size_t bytes) {
  constexpr std::size_t kWorthACall = 8;
  if (bytes >= kWorthACall) return {letters, ::strnlen(letters, bytes)};
  return {letters, std::ranges::find(letters, letters + bytes, '\0')};
}

Values decode_texts(const StoredColumn& column, Field field, ValueBuffer& buffer) {
  buffer.texts.resize(field.rows);
  const std::span texts(buffer.texts);
  if (column.encoding == Encoding::fixed_text) {
    for (std::size_t row = 0, bytes = column.bytes; row < field.rows; ++row)
      texts[row] = up_to_null(field.at(row), bytes);
    if (column.space_padded) {
      for (std::string_view& text : texts) text = text.substr(0, text.find_last_not_of(' ') + 1);
    }
  } else {
    for (std::size_t row = 0; row < field.rows; ++row) {
      const char* letters = load<const char*>(field.at(row), false);
      texts[row] = letters != nullptr ? letters : std::string_view();
    }
  }
  if (!column.gap_text.empty()) std::ranges::replace(texts, column.gap_text, std::string_view());
  return buffer.texts;
}

/// A code with no label is a gap if it is negative, as pandas has it, and else its own number.
Values name_codes(const StoredColumn& column, std::span<const std::int64_t> codes,
                  ValueBuffer& buffer) {
  const auto label = [&](std::int64_t code) -> const std::string* {
    const auto found = std::ranges::lower_bound(column.labels, code, {},
                                                [](const auto& entry) { return entry.first; });
    return found != column.labels.end() && found->first == code ? &found->second : nullptr;
  };
  buffer.texts.resize(codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const std::string* text = label(codes[row]);
    if (text == nullptr && codes[row] >= 0) {
      buffer.spelt.resize(codes.size());
      text = &(buffer.spelt[row] = std::to_string(codes[row]));
    }
    buffer.texts[row] = text != nullptr ? std::string_view(*text) : std::string_view();
  }
  return buffer.texts;
}

/// Tells which stored values are gaps.
class GapFinder {
 public:
  GapFinder(const NumberMeaning& meaning, bool keep_outcomes)
      : marks_(meaning.gap_marks), least_(meaning.least), greatest_(meaning.greatest) {
    if (!keep_outcomes || meaning.rescales()) return;
    std::erase_if(marks_, [](double mark) { return mark == 0 || mark == 1; });
  }

  template <class Stored>
  bool operator()(Stored stored) const {
    const auto value = static_cast<double>(stored);
    if constexpr (std::is_signed_v<Stored>) {
      if (is_gap(stored)) return true;
    }
    return value < least_ || value > greatest_ || std::ranges::find(marks_, value) != marks_.end();
  }

 private:
  std::vector<double> marks_;
  double least_;
  double greatest_;
};

/// `out` may be the memory that `values` lies in.
template <class Stored>
std::span<const double> rescale(std::span<const Stored> values, const NumberMeaning& meaning,
                                const GapFinder& is_none, std::vector<double>& out) {
  if (out.size() < values.size()) out.resize(values.size());
  std::ranges::transform(values, out.begin(), [&](Stored value) {
    return is_none(value) ? kNoNumber : meaning.rescaled(static_cast<double>(value));
  });
  return std::span(out).first(values.size());
}

Values interpret_integers(const StoredColumn& column, std::span<const std::int64_t> integers,
                          const GapFinder& is_none, ValueBuffer& buffer) {
  const NumberMeaning& meaning = column.meaning;
  if (column.encoding == Encoding::unsigned_integer && column.bytes == 8 && !column.coded &&
      std::ranges::any_of(integers, [](std::int64_t value) { return value < 0; })) {
    const std::span huge(reinterpret_cast<const std::uint64_t*>(integers.data()), integers.size());
    if (meaning.rescales()) return rescale(huge, meaning, is_none, buffer.numbers);
    return spell_each(huge.size(), buffer, [&](std::size_t row) {
      return is_none(huge[row]) ? std::string() : std::to_string(huge[row]);
    });
  }
  if (meaning.rescales()) return rescale(integers, meaning, is_none, buffer.numbers);
  if (meaning.has_gaps()) {
    buffer.integers.resize(integers.size());
    std::ranges::replace_copy_if(integers, buffer.integers.begin(), std::cref(is_none), kNoInteger);
    integers = buffer.integers;
  }
  return column.coded ? name_codes(column, integers, buffer) : integers;
}

}  // namespace

double NumberMeaning::rescaled(double stored) const {
  const auto rounded = [this](double value) -> double {
    return in_float32 ? static_cast<float>(value) : value;
  };
  const double value = rounded(rounded(stored * scale) + shift);
  return duration ? duration->seconds_in(value) : value;
}

Values decode_values(const StoredColumn& column, std::size_t element, bool keep_outcomes,
                     std::span<const char> rows, std::size_t row_bytes, ValueBuffer& buffer) {
  const Field field = {rows.data() + column.offset + element * column.bytes, row_bytes,
                       rows.size() / row_bytes, column.swapped};
  const Encoding encoding = column.encoding;
  if (encoding == Encoding::fixed_text || encoding == Encoding::variable_text) {
    return decode_texts(column, field, buffer);
  }
  if (encoding == Encoding::utf16_text) {
    return spell_each(field.rows, buffer, [&](std::size_t row) {
      return from_utf16(field.at(row), column.bytes / 2, column.swapped);
    });
  }
  const bool plain = !column.meaning.rescales() && !column.meaning.has_gaps();
  const GapFinder is_none(column.meaning, keep_outcomes);
  if (!column.holds_integers()) {
    const auto numbers = decode_floats(column, field, buffer);
    return plain ? numbers : rescale(numbers, column.meaning, is_none, buffer.numbers);
  }
  if (encoding == Encoding::signed_integer && row_bytes == 1 && plain && !column.coded) {
    return std::span(reinterpret_cast<const std::int8_t*>(field.first), field.rows);
  }
  return interpret_integers(column, decode_integers(column, field, buffer.integers), is_none,
                            buffer);
}

Values padded_with_gaps(const Values& values, std::size_t rows, ValueBuffer& buffer) {
  const auto pad = [rows](auto run, auto& out, auto gap) -> Values {
    out.assign(run.begin(), run.end());
    out.resize(rows, gap);
    return out;
  };
  const auto pad_any = [&]<class Value>(std::span<const Value> run) {
    if constexpr (std::is_same_v<Value, double>) {
      return pad(run, buffer.numbers, kNoNumber);
    } else if constexpr (std::is_same_v<Value, std::string_view>) {
      return pad(run, buffer.texts, std::string_view());
    } else {
      return pad(run, buffer.integers, kNoInteger);
    }
  };
  return std::visit(pad_any, values);
}

void append_utf8(std::string& text, char32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((extra == 0 ? 0 : 0xFF80 >> extra) | code >> (6 * extra));
  for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

}  // namespace calsweep::input
