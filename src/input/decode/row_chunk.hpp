// Decoded rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/decimal.hpp"
#include "core/forecast_key.hpp"
#include "core/time.hpp"

namespace calsweep::input {

/// Labels as codes into a list that holds for one chunk. A missing label is the empty text.
struct LabelColumn {
  std::vector<std::uint32_t> codes;
  std::vector<std::string> texts;
};

/// Columns to read beside the probability, the outcome and the cluster.
struct ExtraColumns {
  std::vector<std::string> labels;
  std::vector<std::string> times;
  std::vector<std::string> decimals;
  bool refuse_missing_time = false;    ///< In the first of `times`.
  bool last_time_is_optional = false;  ///< If so, a value that is no time counts as missing.
};

/// Consecutive rows. Missing and invalid rows are there too, with their keys.
struct RowChunk {
  std::vector<ForecastKey> keys;
  /// `hash_label` of each row's label; empty without clusters.
  std::vector<std::uint64_t> clusters;
  std::vector<std::uint64_t> questions;  ///< The same, if the slicer tells them from clusters.
  std::vector<LabelColumn> labels;       ///< These three are in the order of `ExtraColumns`.
  std::vector<std::vector<Time>> times;
  std::vector<std::vector<Decimal>> decimals;
};

}  // namespace calsweep::input
