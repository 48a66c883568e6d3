// The first rows of an archive, with every other column as labels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "core/forecast_key.hpp"
#include "input/formats/origin.hpp"

namespace calsweep::input {

struct LabelledForecast {
  std::uint64_t label;  ///< Its hash.
  ForecastKey key;
};

/// By column: the resolved rows that have a label there.
using LabelSample = std::map<std::string, std::vector<LabelledForecast>>;

/// Up to 65,536 rows from the starts of the first 8 files, in up to 24 columns. What cannot be read
/// is left out, since reading the archive will say what is wrong with it.
LabelSample sample_labels(const Origins& origins, const InputPlan& plan);

}  // namespace calsweep::input
