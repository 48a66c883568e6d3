#include "rival_worlds.hpp"

#include <algorithm>

#include "dice.hpp"
#include "sample.hpp"

namespace calsweep::test {
namespace {

/// Each day has the true chance, and then the rival's forecast.
Sample rival_archive(const RivalWorld& world, int questions, std::uint64_t seed) {
  Dice dice(seed);
  Sample sample;
  for (int question = 0; question < questions; ++question) {
    const double hazard = -std::log1p(-moved(0.5, 1, 1.5 * dice.normal())) / world.days;
    const double event_day = -std::log(dice.uniform()) / hazard;
    const bool is_wild = dice.uniform() < 0.1;
    for (int day = 0; day < world.days && day < event_day; ++day) {
      const double chance = -std::expm1(-hazard * (world.days - day));
      const double said = world.rival == Rival::biased    ? moved(chance, 1, 0.5)
                          : world.rival == Rival::extreme ? moved(chance, 4, 0)
                          : is_wild                       ? 0.9
                                                          : chance;
      for (const auto& [model, probability] : {std::pair("a", chance), {"b", said}}) {
        sample.probability.push_back(probability);
        sample.outcome.push_back(event_day < world.days ? 1 : 0);
        sample.question.push_back(question);
        sample.model.emplace_back(model);
        sample.time.push_back(1.7e9 + 86'400 * day);
      }
    }
  }
  return sample;
}

double expected_difference(const Sample& sample, const std::string& measure) {
  double sum = 0;
  for (std::size_t row = 0; row < sample.probability.size(); row += 2) {
    const double chance = sample.probability[row];
    const auto expected_score = [&](double said) {
      said = std::clamp(said, 1e-9, 1 - 1e-9);
      return measure == "brier" ? said * (said - 2 * chance)
                                : -chance * std::log(said) - (1 - chance) * std::log1p(-said);
    };
    sum += expected_score(chance) - expected_score(sample.probability[row + 1]);
  }
  return 2 * sum / static_cast<double>(sample.probability.size());
}

}  // namespace

std::map<std::string, RivalRecord> measure_rival(const RivalWorld& world, int archives) {
  Plan plan = only_rule("width:10");
  plan.compare = "model";
  plan.replicates = 1;
  std::vector<Table> tables;
  for (int archive = 1; archive <= archives; ++archive) {
    const Sample sample = rival_archive(world, world.questions, archive);
    tables.push_back(analyze_sample(sample, plan).tables.at("comparisons"));
  }
  const Sample large = rival_archive(world, 1'000'000 / world.days, 0);
  std::map<std::string, RivalRecord> records;
  for (const auto& [row, measure] : {std::pair(0, "brier"), {1, "log_score"}}) {
    const double truth = expected_difference(large, measure);
    RivalRecord& record = records[measure];
    double squares = 0;
    for (const Table& table : tables) {
      const double low = table.numbers("low")[row], high = table.numbers("high")[row];
      record.coverage += low <= truth && truth <= high ? 1.0 / archives : 0;
      record.truth_loses += low > 0 ? 1.0 / archives : 0;
      record.width += (high - low) / archives;
      squares += std::pow(table.numbers("difference")[row] - truth, 2) / archives;
    }
    record.width /= 2 * 1.96 * std::sqrt(squares);
  }
  return records;
}

}  // namespace calsweep::test
