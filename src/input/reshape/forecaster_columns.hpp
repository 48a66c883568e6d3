// Which columns --forecasters and --classes mean.
#pragma once

#include <string>
#include <vector>

#include "input/source/source.hpp"

namespace calsweep::input {

/// One forecaster's columns: one, or one for each class, or one of lists or whole rows.
struct ForecasterColumns {
  std::string name;
  std::vector<ColumnRequest> columns;
  std::vector<std::string> classes = {};  ///< Empty if they are known by their places.
  bool holds_lists = false;
};

/// Without --forecasters there is one, which has no name. Throws InputError.
std::vector<ForecasterColumns> find_forecasters(Source& source, const InputSettings& settings);

/// The argument of mean() or share_above(). Throws InputError.
ForecasterColumns find_list(Source& source, const std::string& name, const InputPlan& plan);

/// The items of --forecasters, or of --probability under --classes.
std::vector<std::string> stacked_names(const InputSettings& settings);

}  // namespace calsweep::input
