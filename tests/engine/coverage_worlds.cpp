#include "coverage_worlds.hpp"

#include <algorithm>

#include "dice.hpp"

namespace calsweep::test {
namespace {

double twentieths(double p) { return std::clamp(std::round(p * 20) / 20, 0.05, 0.95); }

/// One cluster's rows. `true_chances` gets each row's chance given its forecast.
void add_cluster(const World& world, std::int64_t cluster, Dice& dice, Sample& sample,
                 std::vector<double>& true_chances) {
  const double size = world.rows_in_cluster * (world.uneven ? std::exp(dice.normal()) : 1);
  const double luck = dice.uniform();
  const double shock = 0.2 * dice.normal();
  double p = world.forecaster == Forecaster::rare ? 0.002 : dice.chance();
  if (world.forecaster == Forecaster::same) p = twentieths(p);
  // With `spread`, a forecaster who sees the outcome through noise, and says what that implies.
  const bool happened = luck < moved(p, world.slope, 0);
  for (int row = 0; row < size; ++row) {
    double own = p;
    bool outcome = happened;
    double chance = moved(p, world.slope, 0);
    if (world.forecaster == Forecaster::spread) {
      chance = moved(chance, 1, 0.7 * (dice.normal() + (happened ? 0.35 : -0.35)));
      own = moved(chance, 1 / world.slope, 0);
    } else if (world.forecaster == Forecaster::blocks) {
      own = twentieths(dice.chance());
      chance = moved(own, world.slope, 0);
      outcome = dice.uniform() < chance + shock * chance * (1 - chance);
    }
    sample.probability.push_back(std::round(own * 1e8) / 1e8);
    sample.outcome.push_back(outcome ? 1 : 0);
    sample.question.push_back(cluster);
    true_chances.push_back(chance);
  }
}

/// A second side, which says the same less boldly.
double timid(double p) { return moved(std::clamp(p, 1e-8, 1 - 1e-8), 0.8, 0); }

struct Truth {
  std::vector<double> rates;
  std::map<std::string, double> figures;
};

Truth truth_of(World world) {
  Dice dice(0);
  Sample sample;
  std::vector<double> chances;
  world.uneven = false;
  world.rows_in_cluster = 1;
  for (int cluster = 0; cluster < 1'000'000; ++cluster)
    add_cluster(world, 0, dice, sample, chances);
  Truth truth;
  for (const bool second : {true, false}) {
    std::vector<double> counts(world.bins), events(world.bins), residuals(world.bins);
    double brier = 0, loss = 0, ece = 0;
    for (std::size_t row = 0; row < chances.size(); ++row) {
      const double q = chances[row];
      const double p = second ? timid(sample.probability[row]) : sample.probability[row];
      const auto bin =
          static_cast<std::size_t>(std::max(std::ceil(p * world.bins - 1e-9) - 1, 0.0));
      ++counts[bin];
      events[bin] += q;
      residuals[bin] += (q - p) / 1e6;
      brier += ((p - q) * (p - q) + q * (1 - q)) / 1e6;
      loss -= (q * std::log(std::max(p, 1e-9)) + (1 - q) * std::log(std::max(1 - p, 1e-9))) / 1e6;
    }
    for (const double residual : residuals) ece += std::fabs(residual);
    for (const auto& [name, value] :
         {std::pair("brier", brier), {"log_score", loss}, {"ece", ece}}) {
      truth.figures[std::string("paired ") + name] += second ? -value : value;
      truth.figures[name] = value;
    }
    for (int bin = 0; bin < world.bins && !second; ++bin)
      truth.rates.push_back(events[bin] / counts[bin]);
  }
  return truth;
}

Sample with_second_side(Sample sample) {
  const std::size_t rows = sample.outcome.size();
  sample.model.assign(rows, "first");
  for (std::size_t row = 0; row < rows; ++row) {
    sample.probability.push_back(timid(sample.probability[row]));
    sample.outcome.push_back(sample.outcome[row]);
    sample.question.push_back(sample.question[row]);
    sample.model.emplace_back("second");
  }
  return sample;
}

void score(const Results& results, const Truth& truth, Scorecard& card) {
  const auto number = [&](const char* table, const std::string& column, std::size_t row = 0) {
    return results.tables.at(table).numbers(column)[row];
  };
  bool band_holds = true;
  for (std::size_t bin = 0; bin < truth.rates.size(); ++bin) {
    const auto of_bin = [&](const std::string& name) {
      return Estimate{number("bins", "event_rate", bin), number("bins", name + "_low", bin),
                      number("bins", name + "_high", bin)};
    };
    card.add_interval("rate", of_bin("rate"), truth.rates[bin], bin);
    card.add_width("band", of_bin("band"), bin);
    if (of_bin("band").misses(truth.rates[bin])) band_holds = false;
  }
  card.add("band", true, band_holds);
  for (const std::string name : {"ece", "brier", "log_score"}) {
    const char* table = name == "ece" ? "rules" : "slices";
    card.add_interval(
        name, {number(table, name), number(table, name + "_low"), number(table, name + "_high")},
        truth.figures.at(name));
  }
  for (const std::string name : {"p_value", "ks_p", "kuiper_p"}) {
    const double p = number(name == "p_value" ? "rules" : "slices", name);
    card.add(name, !std::isnan(p), p <= 0.05);
  }
  const double z = number("slices", "spiegelhalter_z");
  card.add("z", !std::isnan(z), std::fabs(z) > 1.96);
}

}  // namespace

Measured measure_coverage(const World& world, int archives, int replicates) {
  const Truth truth = truth_of(world);
  Plan plan = only_rule("width:" + std::to_string(world.bins));
  plan.replicates = replicates;
  plan.input.cluster = world.rows_in_cluster == 1 ? "none" : "question";
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(plan.seed = archive);
    Sample sample;
    std::vector<double> chances;
    for (int at = 0; at < world.clusters; ++at) add_cluster(world, at, dice, sample, chances);
    score(analyze_sample(sample, plan), truth, card);

    Plan paired = plan;
    paired.input.cluster = "question";
    paired.compare = "model";
    const Table pairs = analyze_sample(with_second_side(sample), paired).tables.at("comparisons");
    for (std::size_t row = 0; row < pairs.rows(); ++row) {
      const std::string name = "paired " + pairs.texts("measure")[row];
      card.add_interval(
          name,
          {pairs.numbers("difference")[row], pairs.numbers("low")[row], pairs.numbers("high")[row]},
          truth.figures.at(name));
    }
  }
  return card.measured();
}

}  // namespace calsweep::test
