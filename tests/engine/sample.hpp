// Archives in memory, and ways to look at their tables.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "calsweep/analyze.hpp"

namespace calsweep::test {

struct Sample {
  std::vector<double> probability;
  std::vector<std::int8_t> outcome;
  std::vector<std::int64_t> question = {};
  std::vector<std::string> model = {};
  std::vector<double> time = {};  ///< Unix seconds.
  std::vector<std::int64_t> event = {};
  std::vector<double> deadline = {};

  [[nodiscard]] Forecasts arrays() const {
    Forecasts columns = {{"probability", std::span<const double>(probability)},
                         {"outcome", std::span<const std::int8_t>(outcome)}};
    if (!question.empty()) columns.push_back({"question", std::span<const std::int64_t>(question)});
    if (!model.empty()) columns.push_back({"model", std::span<const std::string>(model)});
    if (!time.empty()) columns.push_back({"time", std::span<const double>(time)});
    if (!event.empty()) columns.push_back({"event", std::span<const std::int64_t>(event)});
    if (!deadline.empty()) columns.push_back({"deadline", std::span<const double>(deadline)});
    return columns;
  }

  /// The rows whose numbers `keep` accepts.
  [[nodiscard]] Sample subset(const auto& keep) const {
    Sample kept;
    for (std::size_t row = 0; row < outcome.size(); ++row) {
      if (!keep(row)) continue;
      kept.probability.push_back(probability[row]);
      kept.outcome.push_back(outcome[row]);
      kept.question.push_back(question[row]);
      kept.model.push_back(model[row]);
      if (!time.empty()) kept.time.push_back(time[row]);
      if (!event.empty()) kept.event.push_back(event[row]);
      if (!deadline.empty()) kept.deadline.push_back(deadline[row]);
    }
    return kept;
  }
  [[nodiscard]] Sample of_model(const std::string& name) const {
    return subset([&](std::size_t row) { return model[row] == name; });
  }
};

inline Resources one_thread() {
  Resources resources;
  resources.device = "cpu";
  resources.threads = 1;
  resources.memory = std::uint64_t{1} << 30;
  return resources;
}

inline Plan only_rule(const std::string& rule) {
  Plan plan;
  plan.bins = rule;
  plan.sweep = "none";
  return plan;
}

inline Results analyze_sample(const Sample& sample, const Plan& plan) {
  return analyze(sample.arrays(), plan, one_thread());
}

/// Uneven questions whose rows mostly share an outcome, with ties, certainties and open questions.
inline Sample random_sample(std::size_t rows, std::int64_t questions, double steps,
                            std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  Sample sample;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto question = static_cast<std::int64_t>(uniform() * uniform() * questions);
    const double luck = std::fmod(static_cast<double>(question) * 0.6180339887, 1);
    const double p = std::clamp(uniform() * 1.04 - 0.02, 0.0, 1.0);
    const double grid = row % 7 == 0 ? 20 : steps;
    sample.probability.push_back(std::round(p * grid) / grid);
    const bool happened = (row % 5 == 0 ? uniform() : luck) < p;
    sample.outcome.push_back(static_cast<std::int8_t>(uniform() < 0.05 ? -1 : happened));
    sample.question.push_back(question);
    sample.model.push_back("m" + std::to_string(random() % 3));
  }
  return sample;
}

}  // namespace calsweep::test
