// Python's pickles of protocol 0, in which PyTables keeps attributes. Nothing in them is run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace calsweep::input {

inline constexpr std::string_view kPickledNone = "N.";

/// The strings and integers of a pickled list.
std::vector<std::string> pickled_names(std::string_view pickle);

/// The first line of the value under `key` in a pickled dictionary, or the empty text if there is
/// no such key. None starts with 'N'.
std::string_view pickled_value(std::string_view pickle, std::string_view key);

}  // namespace calsweep::input
