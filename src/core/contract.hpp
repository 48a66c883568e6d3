// Checks of the program's own logic, such as the ranges that integer arithmetic relies on. They
// stay on in every build, so they belong before a hot loop and not inside it.
#pragma once

#include <stdexcept>
#include <string>

namespace calsweep::inline core {

/// `fact` reads on from "it is not true that".
inline void expect(bool holds, const char* fact) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + fact);
}

}  // namespace calsweep::inline core
