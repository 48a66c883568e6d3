#include "input/formats/arrow/arrow_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

namespace calsweep::input {
namespace {

/// Room for a sign, the digits, a point, and the zeros that a scale adds.
std::size_t spelt_bytes(const ArrowColumn& column) {
  return column.bytes * 5 / 2 + std::abs(column.places) + 4;
}

/// The run itself, if it is whole and aligned.
template <class Value>
std::optional<Values> in_place(const ArrowPlaces& places) {
  const void* const values = places.array().buffers[1];
  if (!places.is_range() || std::bit_cast<std::uintptr_t>(values) % alignof(Value) != 0) return {};
  return std::span(static_cast<const Value*>(values) + places.first(), places.rows());
}

template <class TextAt>
Values gather_texts(const ArrowPlaces& places, ArrowBuffer& buffer, const TextAt& text_at) {
  places.gather(buffer.texts, {}, text_at);
  return buffer.texts;
}

/// `spell(place, out)` writes at most `spelt_bytes`, and returns their end.
template <class Spell>
Values spell_each(const ArrowPlaces& places, const ArrowColumn& column, ArrowBuffer& buffer,
                  const Spell& spell) {
  buffer.digits.resize(places.rows() * spelt_bytes(column));
  char* end = buffer.digits.data();
  return gather_texts(places, buffer, [&](std::int64_t place) {
    char* const start = end;
    end = spell(place, start);
    return std::string_view(start, end);
  });
}

template <class Integer>
Values integer_values(const ArrowPlaces& places, const ArrowColumn& column, ArrowBuffer& buffer) {
  if constexpr (std::is_same_v<Integer, std::int8_t> || std::is_same_v<Integer, std::int64_t>) {
    if (const auto values = in_place<Integer>(places)) return *values;
  }
  const void* const values = places.array().buffers[1];
  bool overflows = false;
  places.gather(buffer.integers, kNoInteger, [&](std::int64_t place) {
    const auto value = static_cast<std::int64_t>(+item_at<Integer>(values, place));
    if constexpr (std::is_same_v<Integer, std::uint64_t>) overflows |= value < 0;
    return value;
  });
  if (!overflows) return buffer.integers;
  return spell_each(places, column, buffer, [&](std::int64_t place, char* out) {
    return fmt::format_to(out, "{}", item_at<std::uint64_t>(values, place));
  });
}

double from_half_bits(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  if (exponent == 31 && fraction != 0) return kNoNumber;
  const double size = exponent == 31  ? HUGE_VAL
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

Values floating_values(const ArrowPlaces& places, int bytes, ArrowBuffer& buffer) {
  const void* const values = places.array().buffers[1];
  const auto gather = [&](auto number_at) { places.gather(buffer.numbers, kNoNumber, number_at); };
  if (bytes == 2) {
    gather(
        [=](std::int64_t place) { return from_half_bits(item_at<std::uint16_t>(values, place)); });
  } else if (bytes == 4) {
    gather([=](std::int64_t place) { return item_at<float>(values, place); });
  } else {
    if (const auto numbers = in_place<double>(places)) return *numbers;
    gather([=](std::int64_t place) { return item_at<double>(values, place); });
  }
  return buffer.numbers;
}

/// Spells a two's complement integer of 32-bit words, the lowest first, over ten to `places`.
char* spell_decimal(std::span<std::uint32_t> words, int places, char* out) {
  if (words.back() >> 31 != 0) {
    *out++ = '-';
    bool carry = true;
    for (std::uint32_t& word : words) {
      word = ~word + static_cast<std::uint32_t>(carry);
      carry = carry && word == 0;
    }
  }
  char* const first_digit = out;
  out = std::fill_n(out, std::max(-places, 0), '0');
  for (int digits = 0; !words.empty() || digits <= places; ++digits) {
    if (digits == places && places > 0) *out++ = '.';
    std::uint64_t rest = 0;
    for (std::size_t at = words.size(); at-- > 0;) {
      rest = rest << 32 | words[at];
      words[at] = rest / 10;
      rest %= 10;
    }
    *out++ = static_cast<char>('0' + rest);
    while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  }
  std::reverse(first_digit, out);
  return out;
}

char* spell_uuid(const std::uint8_t* bytes, char* out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (int at = 0; at < 16; ++at) {
    if (at >= 4 && at <= 10 && at % 2 == 0) *out++ = '-';
    *out++ = kDigits[bytes[at] >> 4];
    *out++ = kDigits[bytes[at] & 15];
  }
  return out;
}

template <class IsTrue>
Values truth_values(const ArrowPlaces& places, bool is_outcome, ArrowBuffer& buffer,
                    const IsTrue& is_true) {
  if (!is_outcome) {
    constexpr std::array<std::string_view, 2> kWords = {"false", "true"};
    return gather_texts(places, buffer, [&](std::int64_t place) { return kWords[is_true(place)]; });
  }
  if (places.is_range()) {
    places.gather(buffer.bytes, {}, is_true);
    return buffer.bytes;
  }
  places.gather(buffer.integers, kNoInteger, is_true);
  return buffer.integers;
}

template <class Offset>
Values offset_texts(const ArrowPlaces& places, ArrowBuffer& buffer) {
  const void* const offsets = places.array().buffers[1];
  const auto* const letters = static_cast<const char*>(places.array().buffers[2]);
  return gather_texts(places, buffer, [=](std::int64_t place) {
    const auto start = item_at<Offset>(offsets, place);
    return std::string_view(letters + start, item_at<Offset>(offsets, place + 1) - start);
  });
}

/// A view is a length, then either the text or its first four bytes, its buffer and its offset.
Values viewed_texts(const ArrowPlaces& places, ArrowBuffer& buffer) {
  constexpr std::int32_t kLongestInline = 12;
  const void* const* const buffers = places.array().buffers;
  return gather_texts(places, buffer, [=](std::int64_t place) {
    const char* const view = static_cast<const char*>(buffers[1]) + 16 * place;
    const auto length = item_at<std::int32_t>(view, 0);
    if (length <= kLongestInline) return std::string_view(view + 4, length);
    const auto* const letters =
        static_cast<const char*>(buffers[2 + item_at<std::int32_t>(view, 2)]);
    return std::string_view(letters + item_at<std::int32_t>(view, 3), length);
  });
}

}  // namespace

Values arrow_values(const ArrowPlaces& places, const ArrowColumn& column, bool is_outcome,
                    ArrowBuffer& buffer) {
  if (column.leaf == ArrowLeaf::null) {
    return gather_texts(places, buffer, [](std::int64_t) { return std::string_view(); });
  }
  const auto* const values = static_cast<const std::uint8_t*>(places.array().buffers[1]);
  const int bytes = column.bytes;
  switch (column.leaf) {
    case ArrowLeaf::bit:
      return truth_values(places, is_outcome, buffer,
                          [=](std::int64_t place) { return bit_at(values, place); });
    case ArrowLeaf::bool_byte:
      return truth_values(places, is_outcome, buffer,
                          [=](std::int64_t place) { return values[place] != 0; });
    case ArrowLeaf::floating:
      return floating_values(places, bytes, buffer);
    case ArrowLeaf::decimal:
      return spell_each(places, column, buffer, [&](std::int64_t place, char* out) {
        std::array<std::uint32_t, 8> words{};
        std::memcpy(words.data(), values + place * bytes, bytes);
        return spell_decimal(std::span(words).first(bytes / 4), column.places, out);
      });
    case ArrowLeaf::duration: {
      const double in_second = std::pow(10.0, column.places);
      places.gather(buffer.numbers, kNoNumber, [=](std::int64_t place) {
        return static_cast<double>(item_at<std::int64_t>(values, place)) / in_second;
      });
      return buffer.numbers;
    }
    case ArrowLeaf::text:
      return bytes == 4 ? offset_texts<std::int32_t>(places, buffer)
                        : offset_texts<std::int64_t>(places, buffer);
    case ArrowLeaf::text_view:
      return viewed_texts(places, buffer);
    case ArrowLeaf::fixed_text:
      return gather_texts(places, buffer, [=](std::int64_t place) {
        return std::string_view(reinterpret_cast<const char*>(values + place * bytes), bytes);
      });
    case ArrowLeaf::uuid:
      return spell_each(places, column, buffer, [=](std::int64_t place, char* out) {
        return spell_uuid(values + place * bytes, out);
      });
    default:
      return with_integer_type(
          bytes, column.leaf == ArrowLeaf::signed_integer,
          [&]<class Integer>(Integer) { return integer_values<Integer>(places, column, buffer); });
  }
}

std::size_t arrow_row_bytes(const ArrowColumn& column) {
  const bool is_spelt = column.leaf == ArrowLeaf::decimal || column.leaf == ArrowLeaf::uuid ||
                        (column.leaf == ArrowLeaf::unsigned_integer && column.bytes == 8);
  const std::size_t plain = sizeof(std::int64_t) + sizeof(std::string_view);
  return is_spelt ? plain + sizeof(std::int64_t) + spelt_bytes(column) : plain;
}

}  // namespace calsweep::input
