// The fields of CSV text: by libcsv, or in place where no field needs it.
#pragma once

#include <csv.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <string_view>

namespace calsweep::input {

/// Calls `handler.field(text)` for each field, without its quotes or the spaces around it, and
/// `handler.line_end(letter)` for each CR and LF outside quotes. The text must end in one.
template <class Handler>
void split_fields(std::string_view text, char delimiter, Handler& handler) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  csv_set_blk_size(&parser, text.size() + 1);

  /// Keeps an exception from unwinding through C.
  struct Guarded {
    Handler& handler;
    std::exception_ptr failure;
  } guarded = {handler, nullptr};
  static constexpr auto kGuard = [](void* data, const auto& call) {
    auto& state = *static_cast<Guarded*>(data);
    try {
      if (!state.failure) call(state.handler);
    } catch (...) {
      state.failure = std::current_exception();
    }
  };
  const auto on_field = [](void* field, std::size_t bytes, void* data) {
    kGuard(data, [&](Handler& to) { to.field({static_cast<const char*>(field), bytes}); });
  };
  const auto on_line_end = [](int letter, void* data) {
    kGuard(data, [&](Handler& to) { to.line_end(static_cast<char>(letter)); });
  };
  const std::size_t done =
      csv_parse(&parser, text.data(), text.size(), on_field, on_line_end, &guarded);
  if (guarded.failure) std::rethrow_exception(guarded.failure);
  if (done < text.size()) throw std::bad_alloc();  // Its only failure when it is not strict.
}

/// The same with fields that lie in `text`, which saves libcsv's two copies. Gives up, with false,
/// at a quoted field that holds a delimiter, a line end or a quote.
template <class Handler>
bool split_fields_in_place(std::string_view text, char delimiter, Handler& handler) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  const auto bytes_equal = [](std::uint64_t word, unsigned char letter) {  // Sets their top bits.
    const std::uint64_t differences = word ^ (kOnes * letter);
    return ~(((differences & kOnes * 0x7F) + kOnes * 0x7F) | differences) & kOnes * 0x80;
  };
  const auto is_padding = [](char letter) { return letter == ' ' || letter == '\t'; };
  std::size_t start = 0;
  bool row_begun = false;
  for (std::size_t at = 0; at < text.size(); at += 8) {
    std::uint64_t word = 0;
    if (at + 8 <= text.size()) {
      std::memcpy(&word, &text[at], 8);
    } else {
      std::memcpy(&word, &text[at], text.size() - at);
    }
    for (auto ends =
             bytes_equal(word, delimiter) | bytes_equal(word, '\n') | bytes_equal(word, '\r');
         ends != 0; ends &= ends - 1) {
      const std::size_t end = at + std::countr_zero(ends) / 8;
      std::string_view field(&text[start], end - start);
      start = end + 1;
      while (!field.empty() && is_padding(field.front())) field.remove_prefix(1);
      while (!field.empty() && is_padding(field.back())) field.remove_suffix(1);
      const bool more = text[end] == delimiter;
      row_begun = row_begun || more || !field.empty();
      if (field.starts_with('"')) {
        if (field.find('"', 1) != field.size() - 1) return false;
        field = field.substr(1, field.size() - 2);
      }
      if (row_begun) handler.field(field);
      if (!more) handler.line_end(text[end]);
      row_begun = more;
    }
  }
  return true;
}

}  // namespace calsweep::input
