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
  std::vector<double> deadline = {}, weight = {}, market = {};
  std::vector<std::int64_t> topic = {}, venue = {};

  [[nodiscard]] Forecasts arrays() const {
    Forecasts columns = {{"probability", std::span<const double>(probability)},
                         {"outcome", std::span<const std::int8_t>(outcome)}};
    if (!question.empty()) columns.push_back({"question", std::span<const std::int64_t>(question)});
    if (!model.empty()) columns.push_back({"model", std::span<const std::string>(model)});
    if (!time.empty()) columns.push_back({"time", std::span<const double>(time)});
    if (!event.empty()) columns.push_back({"event", std::span<const std::int64_t>(event)});
    if (!deadline.empty()) columns.push_back({"deadline", std::span<const double>(deadline)});
    if (!weight.empty()) columns.push_back({"weight", std::span<const double>(weight)});
    if (!market.empty()) columns.push_back({"market", std::span<const double>(market)});
    if (!topic.empty()) columns.push_back({"topic", std::span<const std::int64_t>(topic)});
    if (!venue.empty()) columns.push_back({"venue", std::span<const std::int64_t>(venue)});
    return columns;
  }

  /// These rows, in this order.
  [[nodiscard]] Sample picked(const std::vector<std::size_t>& rows) const {
    const auto pick = [&]<class Values>(const Values& all) {
      Values own;
      for (std::size_t at = 0; at < rows.size() && !all.empty(); ++at) own.push_back(all[rows[at]]);
      return own;
    };
    return {pick(probability), pick(outcome), pick(question), pick(model), pick(time), pick(event),
            pick(deadline),    pick(weight),  pick(market),   pick(topic), pick(venue)};
  }
  /// The rows whose numbers `keep` accepts.
  [[nodiscard]] Sample subset(const auto& keep) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < outcome.size(); ++row) {
      if (keep(row)) rows.push_back(row);
    }
    return picked(rows);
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

/// With weights across so many orders of magnitude, a market, times, topics and venues.
inline Sample with_decision_columns(Sample sample, double orders) {
  std::mt19937_64 random(sample.outcome.size());
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    sample.weight.push_back(row % 50 == 0 ? 0 : std::pow(10, orders * (uniform() - 0.5)));
    const double price = std::round(600 * sample.probability[row] + 400 * uniform()) / 1000;
    sample.market.push_back(row % 11 == 0 ? std::nan("") : price);
    sample.deadline.push_back(86'400.0 * static_cast<double>(20'010 + sample.question[row] % 40));
    sample.time.push_back(86'400.0 * static_cast<double>(20'000 + random() % 4));
    sample.topic.push_back(sample.question[row] % 4);
    sample.venue.push_back(static_cast<std::int64_t>(random() % 3));
  }
  return sample;
}

/// Asks for all that those columns allow.
inline Plan with_decisions(Plan plan) {
  plan.weight = "weight";
  plan.baseline = "market";
  plan.deadline = "deadline";
  plan.as_of = "2030-01-01";
  plan.search = {"topic", "venue", "model"};
  plan.first = plan.monitor = plan.recalibrate = true;
  return plan;
}

}  // namespace calsweep::test
