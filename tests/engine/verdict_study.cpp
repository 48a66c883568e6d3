#include "verdict_study.hpp"

#include <algorithm>
#include <array>

namespace calsweep::test {
namespace {

constexpr std::size_t kBins = 10;

Plan study_plan(int archive) {
  Plan plan = only_rule("width:10");
  plan.replicates = 512;
  plan.seed = archive;
  plan.deadline = "none";
  return plan;
}

double rival_forecast(double probability) { return moved(probability, 0.8, 0.2); }

/// The expectations that the figures estimate, from the true chances of many archives.
class Expectations {
 public:
  void add(double chance, double said) {
    const auto bin = static_cast<std::size_t>(std::max(std::ceil(said * kBins - 1e-9) - 1, 0.0));
    ++counts_[bin];
    events_[bin] += chance;
    ++rows_;
    sums_["mean_gap"] += chance - said;
    for (const auto& [sign, own] : {std::pair(1, said), {-1, rival_forecast(said)}}) {
      const double held = std::clamp(own, 1e-9, 1 - 1e-9);
      sums_["paired brier"] += sign * own * (own - 2 * chance);
      sums_["paired log_score"] -=
          sign * (chance * std::log(held) + (1 - chance) * std::log1p(-held));
    }
  }
  [[nodiscard]] double rate(std::size_t bin) const { return events_[bin] / counts_[bin]; }
  [[nodiscard]] double mean(const std::string& name) const { return sums_.at(name) / rows_; }
  [[nodiscard]] double rows() const { return rows_; }

 private:
  std::array<double, kBins> counts_ = {}, events_ = {};
  std::map<std::string, double> sums_;
  double rows_ = 0;
};

Sample with_rival(const markets::Rows& rows, const markets::Distortion& say) {
  markets::Rows twice = rows;
  twice.insert(twice.end(), rows.begin(), rows.end());
  Sample sample = markets::archive_of(twice, say);
  sample.model.assign(rows.size(), "a");
  sample.model.resize(twice.size(), "b");
  for (double& said : std::span(sample.probability).last(rows.size())) said = rival_forecast(said);
  return sample;
}

void score_bins(const Table& bins, const Expectations& truth, Scorecard& card) {
  bool band_holds = true;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    card.add_interval("rate", estimate_in(bins, "event_rate", "rate_", bin), truth.rate(bin), bin);
    if (estimate_in(bins, "event_rate", "band_", bin).misses(truth.rate(bin))) band_holds = false;
  }
  card.add("band", true, band_holds);
}

}  // namespace

Measured measure_verdicts(const VerdictWorld& world, int archives) {
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    Plan plan = study_plan(archive);
    const Sample sample = markets::archive_of(world.market(dice), world.say);
    if (world.names_deadlines) plan.deadline = "deadline";
    plan.recalibrate = std::ranges::count(sample.outcome, -1) > 0;
    const Results results = analyze_sample(sample, plan);
    const auto has = [&](const char* table, const char* column, const char* text) {
      return results.tables.contains(table) &&
             std::ranges::count(results.tables.at(table).texts(column), text) > 0;
    };
    card.add("calibration_p", true,
             results.tables.at("slices").numbers("calibration_p")[0] <= 0.05);
    for (const char* verdict : {"miscalibrated", "unfinished"})
      card.add(verdict, true, has("slices", "verdict", verdict));
    for (const char* kind :
         {"dependent_clusters", "overconfident", "leans_yes", "local_gap", "repeated_gap"}) {
      card.add(kind, true, has("findings", "kind", kind));
    }
    card.add("claim", true,
             has("slices", "verdict", "miscalibrated") || has("findings", "kind", "repeated_gap") ||
                 has("recalibration", "verdict", "better"));
  }
  return card.measured();
}

Measured measure_intervals(const markets::Market& market, double slope, double intercept,
                           int archives) {
  const markets::Distortion say = [=](double chance) {
    return moved(chance, 1 / slope, -intercept / slope);
  };
  Expectations truth;
  for (Dice dice(0); truth.rows() < 10'000 * archives;) {
    for (const markets::MarketRow& row : market(dice)) truth.add(row.chance, say(row.chance));
  }
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = market(dice);
    Plan plan = study_plan(archive);
    const Results results = analyze_sample(markets::archive_of(rows, say), plan);
    score_bins(results.tables.at("bins"), truth, card);
    for (const auto& [name, value] : std::map<std::string, double>{
             {"mean_gap", truth.mean("mean_gap")}, {"slope", slope}, {"intercept", intercept}}) {
      card.add_interval(name, estimate_in(results.tables.at("slices"), name, name + "_"), value);
    }
    plan.compare = "model";
    plan.replicates = 1;
    const Table pairs = analyze_sample(with_rival(rows, say), plan).tables.at("comparisons");
    for (const std::size_t row : {0, 1}) {
      const std::string name = "paired " + pairs.texts("measure")[row];
      card.add_interval(name, estimate_in(pairs, "difference", "", row), truth.mean(name));
    }
  }
  return card.measured();
}

}  // namespace calsweep::test
