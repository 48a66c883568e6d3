#pragma once

#include <span>
#include <string>

namespace calsweep::slicing {

/// As in "model=a;stage=final". A semicolon or a backslash in a label gets a backslash before it.
inline std::string group_name(std::span<const std::string> columns,
                              std::span<const std::string> labels) {
  std::string name;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    name.append(column > 0 ? ";" : "").append(columns[column]).append("=");
    for (const char letter : labels[column]) {
      if (letter == ';' || letter == '\\') name += '\\';
      name += letter;
    }
  }
  return name;
}

}  // namespace calsweep::slicing
