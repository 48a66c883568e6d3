#include "decision_study.hpp"

#include <algorithm>
#include <array>

namespace calsweep::test {
namespace {

using markets::archive_of;
using markets::Market;
using markets::MarketRow;

Plan bare_plan() {
  Plan plan = only_rule("width:10");
  plan.deadline = "none";
  plan.replicates = 0;
  return plan;
}

bool rejects(const Results& results) {
  return results.tables.at("slices").numbers("calibration_p")[0] <= 0.05;
}

double noisy(double chance, double noise, Dice& dice) {
  return moved(std::clamp(chance, 1e-4, 1 - 1e-4), 1, noise * dice.normal());
}

Sample with_baseline(const markets::Rows& rows, double noise, double baseline_noise, Dice& dice) {
  Sample sample = archive_of(rows, [&](double chance) { return noisy(chance, noise, dice); });
  for (const MarketRow& row : rows)
    sample.market.push_back(noisy(row.chance, baseline_noise, dice));
  return sample;
}

/// Side s has the noise `0.3 + s * step`, and answers the clusters that `answers` accepts.
Sample with_sides(const markets::Rows& rows, int sides, double step, Dice& dice,
                  const auto& answers) {
  Sample sample;
  for (int side = 0; side < sides; ++side) {
    std::map<int, bool> answered;
    for (const MarketRow& row : rows) {
      if (!answered.try_emplace(row.cluster, answers(side, row)).first->second) continue;
      sample.probability.push_back(noisy(row.chance, 0.3 + side * step, dice));
      sample.outcome.push_back(static_cast<std::int8_t>(row.happened));
      sample.question.push_back(row.cluster);
      sample.time.push_back(86'400.0 * (19'723 + row.day));
      sample.model.push_back(std::to_string(side));
    }
  }
  return sample;
}

}  // namespace

Measured measure_weights(const Market& market, double deviation, bool by_cluster, int archives) {
  Scorecard card;
  Plan plan = bare_plan();
  plan.weight = "weight";
  plan.replicates = 128;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = market(dice);
    Sample sample = archive_of(rows, markets::honest);
    std::map<int, double> weights;
    for (const MarketRow& row : rows) {
      const double own = std::exp(deviation * dice.normal());
      sample.weight.push_back(by_cluster ? weights.try_emplace(row.cluster, own).first->second
                                         : own);
    }
    const Results results = analyze_sample(sample, plan);
    const Table& bins = results.tables.at("bins");
    for (std::size_t bin = 0; bin < bins.rows(); ++bin) {
      card.add_interval("rate", estimate_in(bins, "event_rate", "rate_", bin),
                        bins.numbers("mean_probability")[bin], bin);
    }
    card.add_interval("mean_gap", estimate_in(results.tables.at("slices"), "mean_gap", "mean_gap_"),
                      0);
    card.add("calibration_p", true, rejects(results));
    sample.probability = archive_of(rows, markets::with_slope(0.6)).probability;
    card.add("power", true, rejects(analyze_sample(sample, plan)));
  }
  return card.measured();
}

Measured measure_skill(const Market& market, double noise, double baseline_noise, int archives) {
  Plan plan = bare_plan();
  plan.baseline = "market";
  Scorecard card;
  std::vector<Table> tables;
  double rows = 0, brier = 0, log_score = 0, products = 0, squares = 0;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows truth = market(dice);
    const Sample sample = with_baseline(truth, noise, baseline_noise, dice);
    for (std::size_t row = 0; row < truth.size(); ++row, ++rows) {
      const double chance = truth[row].chance, said = sample.probability[row],
                   price = sample.market[row];
      brier += (said - price) * (said + price - 2 * chance);
      log_score -=
          chance * std::log(said / price) + (1 - chance) * std::log((1 - said) / (1 - price));
      products += (chance - price) * (said - price);
      squares += (said - price) * (said - price);
    }
    const Results results = analyze_sample(sample, plan);
    card.add("adds_to_baseline", true, has_finding(results, "adds_to_baseline"));
    tables.push_back(results.tables.at("skill"));
  }
  for (const Table& skill : tables) {
    card.add_interval("brier", estimate_in(skill, "difference", ""), brier / rows);
    card.add_interval("log_score", estimate_in(skill, "difference", "", 1), log_score / rows);
    card.add_interval("blend", estimate_in(skill, "blend", "blend_"), products / squares);
  }
  return card.measured();
}

Measured measure_search(const Market& market, double shift, int archives) {
  Plan plan = bare_plan();
  plan.search = {"topic", "venue", "model"};
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = market(dice);
    Sample sample = archive_of(rows, markets::honest);
    std::map<std::string, std::pair<double, double>> gaps;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sample.topic.push_back(rows[row].cluster % 3);
      sample.venue.push_back(rows[row].cluster / 3 % 4);
      sample.model.push_back(std::to_string(static_cast<int>(6 * dice.uniform())));
      if (sample.topic[row] == 1 && sample.venue[row] == 2)
        sample.probability[row] = markets::with_shift(shift)(rows[row].chance);
      const std::array names = {"topic=" + std::to_string(sample.topic[row]),
                                "venue=" + std::to_string(sample.venue[row]),
                                "model=" + sample.model[row]};
      for (const std::string& name : {names[0], names[1], names[2], names[0] + ";" + names[1],
                                      names[0] + ";" + names[2], names[1] + ";" + names[2]}) {
        gaps[name].first += rows[row].chance - sample.probability[row];
        ++gaps[name].second;
      }
    }
    const Results results = analyze_sample(sample, plan);
    const Table& found = results.tables.at("subgroups");
    bool all_hold = true, is_found = false;
    for (std::size_t row = 0; row < found.rows(); ++row) {
      const std::string& name = found.texts("subgroup")[row];
      all_hold =
          all_hold &&
          !estimate_in(found, "gap", "", row).misses(gaps.at(name).first / gaps.at(name).second);
      is_found =
          is_found || (name == "topic=1;venue=2" && found.numbers("p_adjusted")[row] <= 0.05);
    }
    card.add("subgroups", true, all_hold);
    card.add("subgroup_gap", true, has_finding(results, "subgroup_gap"));
    card.add("found", shift != 0, is_found);
  }
  return card.measured();
}

Measured measure_leaderboard(const Market& market, double step, Answers answers, int archives) {
  constexpr int kSides = 6;
  Plan plan = bare_plan();
  plan.compare = "model";
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const auto answered = [&](int side, const MarketRow& row) {
      const bool is_easy = std::abs(row.chance - 0.5) > 0.33;
      if (answers == Answers::half_at_random) return dice.uniform() < 0.5;
      if (answers == Answers::worst_picks_easy) return side < kSides - 1 || is_easy;
      return answers == Answers::all || side > 0 || !is_easy;
    };
    const Table board = analyze_sample(with_sides(market(dice), kSides, step, dice, answered), plan)
                            .tables.at("leaderboard");
    const auto& sides = board.texts("side");
    const auto may_be_best = [&](const char* side) {
      return board.integers("may_be_best").at(std::ranges::find(sides, side) - sides.begin()) == 1;
    };
    card.add("may_be_best", true, may_be_best("model=0"));
    card.add("first", true, sides[0] == "model=0");
    card.add("worst ruled out", true, !may_be_best("model=5"));
    card.add("worst first", true, sides[0] == "model=5");
  }
  return card.measured();
}

Measured measure_monitor(const Market& week, const markets::Distortion& say,
                         int weeks_between_looks, int runs) {
  Plan plan = bare_plan();
  plan.deadline = "deadline";
  plan.as_of = "2040-01-01";
  plan.monitor = true;
  Scorecard card;
  for (int run = 1; run <= runs; ++run) {
    Dice dice(run);
    markets::Rows rows;
    bool alarm = false, rejected = false;
    for (int weeks = 1; weeks <= 104; ++weeks) {
      for (MarketRow row : week(dice)) {
        row.cluster += 1000 * weeks;
        row.day = 7 * weeks + std::fmod(row.day, 7);
        row.deadline = 7 * weeks + 31;
        rows.push_back(row);
      }
      if (weeks % weeks_between_looks != 0 || (alarm && rejected)) continue;
      const Results results = analyze_sample(archive_of(rows, say), plan);
      alarm = alarm || has_finding(results, "alarm");
      rejected = rejected || rejects(results);
    }
    card.add("alarm", true, alarm);
    card.add("plain test", true, rejected);
  }
  return card.measured();
}

Measured measure_plans(const std::function<Market(int)>& market, int archives) {
  constexpr int kPilot = 300;
  const markets::Distortion say = markets::with_shift(0.25);
  Dice many(0);
  const markets::Rows large = market(20'000)(many);
  double gap = 0;
  for (const MarketRow& row : large)
    gap += std::abs(say(row.chance) - row.chance) / static_cast<double>(large.size());
  Plan single = bare_plan(), paired = bare_plan();
  single.detect = gap;
  paired.compare = "model";
  paired.replicates = 1;  // Without any, comparisons have no tests.
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const auto one = [&](double clusters) {
      return analyze_sample(archive_of(market(static_cast<int>(clusters))(dice), say), single);
    };
    card.add("mean gap", true,
             rejects(one(one(kPilot).tables.at("slices").numbers("clusters_needed")[0])));
    const auto two = [&](double clusters) {
      const markets::Rows rows = market(static_cast<int>(std::fmin(clusters, 10 * kPilot)))(dice);
      return analyze_sample(
                 with_sides(rows, 2, 0.7, dice, [](int, const MarketRow&) { return true; }), paired)
          .tables.at("comparisons");
    };
    card.add("two sides", true,
             two(two(kPilot).numbers("clusters_needed")[0]).numbers("p_adjusted")[0] <= 0.05);
  }
  return card.measured();
}

}  // namespace calsweep::test
