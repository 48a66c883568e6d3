// Synthetic archives whose true calibration is known.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calsweep/forecasts.hpp"

namespace calsweep::apps {

inline constexpr std::int64_t kDefaultPathQuestions = 2000;

/// The rows of a question share its outcome, time and market price. Their forecasts differ, and a
/// forecast p comes true with the chance logistic(slope * logit(p) + shift). With the default slope
/// and shift that is exactly p, rounded or not. Each member is the option of the same name.
struct Simulation {
  std::int64_t rows = 100'000;
  std::optional<std::int64_t> questions;  ///< By default one for three rows. 0: independent rows.
  bool uneven = false;    ///< Most questions have few rows, and a few have very many.
  bool shuffled = false;  ///< Otherwise the rows of a question are next to each other.
  int models = 3;
  std::string start = "2025-01-01";
  int months = 6;
  std::optional<int> decimals = 2;  ///< None: continuous.
  double base_rate = 0.5;
  double disagreement = 0.5;  ///< Between forecasts of a question: 0 none, 1 as much as can be.
  /// The models take the values of these three in turn.
  std::vector<double> slope = {1};
  std::vector<double> shift = {0};
  std::vector<double> margin = {0};  ///< Narrows the true chances at both ends: a weaker model.
  double regime_shift = 0;           ///< Added to the shift in one month.
  int regime_month = 1;              ///< That month, counted from 1.
  double unresolved = 0;             ///< The share of questions with no outcome yet.
  std::uint64_t seed = 0;
  /// Makes daily paths: each question may happen within this many days, and each model forecasts it
  /// daily until then. `rows`, `uneven`, `disagreement`, `margin` and `unresolved` do not apply.
  std::optional<int> days;
  /// The share of paths whose deadline is after the archive's end. By default they open evenly.
  std::optional<double> not_due;
};

/// Rows in memory. Independent rows have no `question`.
struct SimulatedRows {
  std::vector<double> probability;
  std::vector<std::int8_t> outcome;  ///< -1 if unresolved.
  std::vector<std::int64_t> question;
  std::vector<std::string> model;      ///< "m1", or "m01" and so on among ten or more.
  std::vector<std::int64_t> time;      ///< Unix seconds.
  std::vector<std::int64_t> deadline;  ///< Likewise, for daily paths.
  std::vector<double> market;          ///< Always calibrated.

  /// A view of these columns under their names.
  [[nodiscard]] Forecasts forecasts() const&;
  Forecasts forecasts() && = delete;
};

/// Throws InputError if the settings are wrong.
SimulatedRows simulate(const Simulation& simulation);

struct ArchiveFormat {
  std::vector<std::string> without;  ///< Any of question, model, time, deadline and market.
  bool float32 = false;
  bool string_ids = false;  ///< Questions as 36 characters, in the form of a UUID.
  bool gzip = false;        ///< With the shuffle filter.
};

/// Streams the same rows into an HDF5 file, which appears whole or not at all. Its bytes do not
/// depend on `threads` (0: all). `replace` replaces an earlier synthetic archive, and nothing else.
/// Returns the number of rows.
std::int64_t write_simulated_archive(const Simulation& simulation, const ArchiveFormat& format,
                                     const std::filesystem::path& file, bool replace, int threads);

}  // namespace calsweep::apps
