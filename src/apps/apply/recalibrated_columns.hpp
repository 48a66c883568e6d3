// Recalibrated forecasts in memory, beside the rows as they are stored.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/apply/forecast_mapper.hpp"
#include "input/formats/origin.hpp"

namespace calsweep::apps {

struct RecalibratedColumn {
  /// "recalibrated", then the forecaster and the class where a row holds several forecasts.
  std::string name;
  std::vector<double> values;  ///< NaN where there is no forecast.
};

/// `between_batches` may throw, to stop the work. Throws InputError.
std::vector<RecalibratedColumn> recalibrated_columns(const StoredMaps& stored,
                                                     const input::Origins& origins,
                                                     ApplyReport& report,
                                                     const std::function<void()>& between_batches);

}  // namespace calsweep::apps
