#pragma once

#include <cstdlib>
#include <filesystem>

namespace calsweep {

/// The checkout, or the GPU bundle that stands in for it on another machine.
inline std::filesystem::path source_folder() {
  const char* const bundle = std::getenv("CALSWEEP_BUNDLE");
  return bundle != nullptr ? bundle : CALSWEEP_SOURCE_DIR;
}

}  // namespace calsweep
