// The one message for a write that failed.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string_view>

#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::results {

[[noreturn]] inline void throw_write_error(const std::filesystem::path& file,
                                           std::string_view reason) {
  throw MachineError(
      fmt::format("Cannot write {}: {}. Nothing was kept; free some space or choose another --out.",
                  printable(file.filename().string()), reason));
}

}  // namespace calsweep::results
