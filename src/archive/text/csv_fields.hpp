// libcsv, with C++ callbacks.
#pragma once

#include <csv.h>

#include <exception>
#include <memory>
#include <new>
#include <string_view>

namespace calsweep {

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

}  // namespace calsweep
