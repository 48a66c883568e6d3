// Decoded rows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/forecast_key.hpp"
#include "core/number.hpp"
#include "core/time.hpp"
#include "input/source/class_rows.hpp"

namespace calsweep::input {

/// Labels as codes into a list that holds for one chunk. A missing label is the empty text.
struct LabelColumn {
  std::vector<std::uint32_t> codes;
  std::vector<std::string> texts;
  std::vector<std::uint64_t> hashes = {};  ///< `hash_label` of each row's label, if it was read.
};

/// How much a run depends on a column of times.
enum class TimeNeed : std::uint8_t {
  required,
  optional,  ///< A value that is no time counts as missing, with a warning.
  unstated,  ///< The same with no warning, since the user did not ask for the column.
};

/// Columns to read beside the probability, the outcome and the cluster.
struct ExtraColumns {
  std::vector<std::string> labels;
  std::vector<std::string> times;
  std::vector<std::string> decimals;
  bool refuse_missing_time = false;  ///< In the first of `times`.
  TimeNeed last_time = TimeNeed::required;
  std::optional<std::size_t> deadline = std::nullopt;  ///< Its place in `times`.
  std::string weight = {}, baseline = {};
  /// So many of the last `labels` get hashes alone. Codes and texts are slow where most rows
  /// differ.
  std::size_t uncoded_labels = 0;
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
  std::vector<double> weights;         ///< These three are empty unless they are asked for.
  std::vector<ForecastKey> baselines;  ///< With the outcome "no".
  std::vector<std::uint64_t> marks;    ///< The slicer fills them in.
  std::vector<std::size_t> rounded_to_certain;  ///< Rows whose probability is 0 or 1 by rounding.
  std::vector<std::size_t> not_due, late, overdue;  ///< The slicer lists these.
  const ClassRows* classes = nullptr;
};

}  // namespace calsweep::input
