// Any row of a simulation, as a function of the seed and the row's number.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/simulate/daily_paths.hpp"
#include "apps/simulate/simulate.hpp"

namespace calsweep::apps {

struct SimulatedRow {
  double probability;
  double market;
  std::int64_t question;
  std::int64_t time;
  std::int64_t deadline = 0;  ///< Of daily paths only.
  std::int32_t model;
  std::int8_t outcome;
};

/// A question's outcome is drawn first, at the base rate. A true chance t that is uniform around
/// the base rate then has a density proportional to t if the event happened, and to 1 - t if not.
/// Drawing each row's t from that density makes it calibrated, however many rows share the outcome.
/// Rounding keeps it so, since t is uniform over each whole step. With `days`, the true chances
/// come from DailyPaths instead.
class RowGenerator {
 public:
  /// Throws InputError if the settings are wrong.
  explicit RowGenerator(const Simulation& simulation);

  void fill(std::int64_t first, std::span<SimulatedRow> rows) const;

  [[nodiscard]] std::int64_t rows() const { return settings_.rows; }
  [[nodiscard]] bool has_deadlines() const { return paths_.has_value(); }
  [[nodiscard]] bool has_questions() const { return settings_.questions != 0; }
  [[nodiscard]] std::int64_t questions() const { return questions_; }
  /// All have one length.
  [[nodiscard]] const std::vector<std::string>& model_names() const { return model_names_; }

 private:
  struct Forecaster {
    double lowest;  ///< Its true chances run from here to as far above the base rate.
    double slope;
    double shift;
  };

  [[nodiscard]] Forecaster forecaster(double margin, double slope, double shift) const;
  [[nodiscard]] std::int64_t shuffled(std::int64_t row) const;
  [[nodiscard]] std::int64_t question_of(std::int64_t row) const;
  [[nodiscard]] double forecast(const Forecaster& who, bool happened, double rank,
                                double extra_shift) const;
  [[nodiscard]] double stated(const Forecaster& who, double chance, double extra_shift) const;
  [[nodiscard]] double regime_shift_at(std::int64_t time) const;
  [[nodiscard]] SimulatedRow make_row(std::int64_t row) const;
  [[nodiscard]] SimulatedRow make_path_row(const DailyPaths& paths, std::int64_t row) const;

  Simulation settings_;
  std::int64_t questions_;
  std::uint64_t key_;
  double steps_;  ///< 10 to the power of the decimals, or 0 if continuous.
  double base_rate_;
  std::vector<Forecaster> models_;
  Forecaster market_{};
  std::vector<std::string> model_names_;
  std::int64_t begin_ = 0;  ///< These four are Unix seconds.
  std::int64_t end_ = 0;
  std::int64_t regime_begin_ = 0;
  std::int64_t regime_end_ = 0;
  std::optional<DailyPaths> paths_;
};

}  // namespace calsweep::apps
