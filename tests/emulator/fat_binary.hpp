// Reads the device code that nvcc put in an object file, as a driver does.
#pragma once

#include <map>
#include <string>

namespace calsweep::emulator {

/// The emulated cards have an H100's compute capability.
inline constexpr int kArchitecture = 90;

struct DeviceCode {
  std::string ptx;  ///< The newest that the cards can run. Empty if none is readable.
  int ptx_architecture = 0;
  /// For each kernel, the most registers that a thread takes on any architecture that was built.
  std::map<std::string, int> registers;
};

DeviceCode read_fat_binary(const void* wrapper);

}  // namespace calsweep::emulator
