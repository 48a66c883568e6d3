// Every instruction that the emulator knows, by its whole name. A modifier that is not listed, such
// as another rounding mode, is therefore unknown and not ignored.
#pragma once

#include <string>
#include <unordered_map>

#include "kernel.hpp"

namespace calsweep::emulator {

using Operations = std::unordered_map<std::string, Operation>;

void add_arithmetic(Operations& table);
void add_memory_access(Operations& table);
void add_cooperation(Operations& table);

inline const Operations& operations() {
  static const Operations* const table = [] {
    auto* all = new Operations;  // Never freed: streams may still run while the process ends.
    add_arithmetic(*all);
    add_memory_access(*all);
    add_cooperation(*all);
    return all;
  }();
  return *table;
}

}  // namespace calsweep::emulator
