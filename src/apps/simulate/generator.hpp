// Any row of a simulation, as a function of the seed and the row's number.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "apps/simulate/simulate.hpp"

namespace calsweep::apps {

struct SimulatedRow {
  double probability;
  double market;
  std::int64_t question;
  std::int64_t time;
  std::int32_t model;
  std::int8_t outcome;
};

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014): a bijection that looks random.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

/// A question's outcome is drawn first, at the base rate. A true chance t that is uniform around
/// the base rate then has a density proportional to t if the event happened, and to 1 - t if not.
/// Drawing each row's t from that density makes it calibrated, however many rows share the outcome.
/// Rounding keeps it so, since t is uniform over each whole step.
class RowGenerator {
 public:
  /// Throws InputError if the settings are wrong.
  explicit RowGenerator(const Simulation& simulation);

  void fill(std::int64_t first, std::span<SimulatedRow> rows) const;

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
  [[nodiscard]] SimulatedRow make_row(std::int64_t row) const;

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
};

}  // namespace calsweep::apps
