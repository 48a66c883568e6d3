// Two sides are paired on the questions that both forecast, and each question counts once.
#include <array>
#include <set>

#include "reference.hpp"
#include "reference_statistics.hpp"

namespace calsweep::test::reference {
namespace {

/// Each side's resolved rows of one question.
using Match = std::array<std::vector<Row>, 2>;
/// A weight for each match.
using Weights = std::vector<double>;

struct Pair {
  std::vector<Match> matches;
  Weights ones;
  std::vector<Weights> replicates;  ///< Those that hold a match; none if matches are too few.
};

struct Difference {
  double estimate = NAN, low = NAN, high = NAN, p_value = NAN, rules_agreeing = NAN, rules = NAN;
};

Pair pair_up(const Sample& first, const Sample& second, const Plan& plan) {
  std::map<std::int64_t, Match> questions;
  for (const Row& row : rows_of(first, true)) questions[row.question][0].push_back(row);
  for (const Row& row : rows_of(second, true)) questions[row.question][1].push_back(row);
  Pair pair;
  for (const auto& [question, match] : questions) {
    if (!match[0].empty() && !match[1].empty()) pair.matches.push_back(match);
  }
  pair.ones.assign(pair.matches.size(), 1);
  if (pair.matches.size() < kLeastClusters) return pair;
  for (int replicate = 0; replicate < plan.replicates; ++replicate) {
    Weights weights;
    for (const Match& match : pair.matches) {
      weights.push_back(weight(plan.seed, match[0][0].question, replicate));
    }
    if (mean(weights) > 0) pair.replicates.push_back(weights);
  }
  return pair;
}

/// A figure's value in each replicate.
std::vector<double> replicated(const Pair& pair, const auto& figure) {
  std::vector<double> values(pair.replicates.size());
  std::ranges::transform(pair.replicates, values.begin(), figure);
  return values;
}

double mean_over(const std::vector<Row>& rows, const auto& value_of) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), value_of);
  return mean(values);
}

double score_of(const std::string& measure, double p, int outcome) {
  if (measure == "brier") return std::pow(outcome - p, 2);
  return -std::log(std::clamp(outcome == 1 ? p : 1 - p, 1e-9, 1 - 1e-9));
}

double score_difference(const Pair& pair, const std::string& measure, const Weights& weights) {
  const auto score = [&](const Row& row) { return score_of(measure, row.p(), row.outcome); };
  double sum = 0, total = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const Match& match = pair.matches[at];
    sum += weights[at] * (mean_over(match[0], score) - mean_over(match[1], score));
    total += weights[at];
  }
  return sum / total;
}

/// The difference's variance if the mean of the two sides is calibrated.
double implied_variance(const Pair& pair, const std::string& measure, double rho) {
  double sum = 0;
  for (const Match& match : pair.matches) {
    const double first = mean_over(match[0], &Row::p);
    const double second = mean_over(match[1], &Row::p);
    const auto difference_if = [&](int outcome) {
      return score_of(measure, first, outcome) - score_of(measure, second, outcome);
    };
    const double p = (first + second) / 2;
    const auto rows = static_cast<double>(match[0].size() + match[1].size());
    sum +=
        std::pow(difference_if(1) - difference_if(0), 2) * p * (1 - p) * (rho + (1 - rho) / rows);
  }
  return sum / std::pow(pair.matches.size(), 2);
}

double t_test(double difference, double error, double clusters) {
  return difference == 0 ? 1 : student_tails(difference / error, clusters - 1);
}

Difference compare_scores(const Pair& pair, const std::string& measure, double rho, double alpha) {
  const auto figure = [&](const Weights& w) { return score_difference(pair, measure, w); };
  const double estimate = figure(pair.ones);
  if (pair.replicates.size() < 2) return {estimate};
  const std::vector<double> values = replicated(pair, figure);
  const auto clusters = static_cast<double>(pair.matches.size());
  const double z = normal_critical(alpha);
  const double t = student_critical(alpha, clusters - 1);
  const double lacking = std::max(0.0, implied_variance(pair, measure, rho) - variance(values, 1));
  double below = estimate - quantile(values, alpha / 2);
  double above = quantile(values, 1 - alpha / 2) - estimate;
  (below > above ? below : above) += std::fabs(below - above);
  for (double* side : {&below, &above}) {
    *side =
        std::hypot(*side, z * std::sqrt(lacking)) * t / z * std::sqrt(clusters / (clusters - 1));
  }
  return {estimate, estimate - below, estimate + above,
          t_test(estimate, (estimate > 0 ? below : above) / t, clusters)};
}

struct SideResiduals {
  std::vector<double> ticks;  ///< Each bin's sum of outcome less probability: whole, so exact.
  double count = 0;

  SideResiduals(const Pair& pair, int side, const Edges& edges, const Weights& weights)
      : ticks(edges.inner.size() + 1) {
    for (std::size_t at = 0; at < weights.size(); ++at) {
      for (const Row& row : pair.matches[at][side]) {
        ticks[edges.bin_of(row)] +=
            weights[at] * (row.outcome * 1e9 - static_cast<double>(row.tick));
        count += weights[at];
      }
    }
  }
  [[nodiscard]] double in_bin(std::size_t bin) const { return ticks[bin] / count / 1e9; }
  [[nodiscard]] double ece() const {
    double sum = 0;
    for (const double residual : ticks) sum += std::fabs(residual);
    return sum / count / 1e9;
  }
};

double ece_difference(const Pair& pair, const Edges& edges, const Weights& weights) {
  return SideResiduals(pair, 0, edges, weights).ece() -
         SideResiduals(pair, 1, edges, weights).ece();
}

/// How far noise may have raised a side's ECE: for each bin, 0.8 standard errors if its gap is
/// within one, falling as a square to nothing at three.
double rise_from_noise(const Pair& pair, int side, const Edges& edges) {
  double rise = 0;
  for (std::size_t bin = 0; bin <= edges.inner.size(); ++bin) {
    const auto residual = [&](const Weights& w) {
      return SideResiduals(pair, side, edges, w).in_bin(bin);
    };
    const double error = std::sqrt(variance(replicated(pair, residual), 1));
    if (error == 0) continue;
    const double errors_away = std::clamp(std::fabs(residual(pair.ones)) / error, 1.0, 3.0);
    rise += 0.8 * error * std::pow((3 - errors_away) / 2, 2);
  }
  return rise;
}

/// Uneven clusters count as fewer.
double effective_clusters(const Pair& pair, int side) {
  double rows = 0, squares = 0;
  for (const Match& match : pair.matches) {
    rows += static_cast<double>(match[side].size());
    squares += std::pow(match[side].size(), 2);
  }
  return std::max(2.0, rows * rows / squares);
}

Difference compare_eces(const Pair& pair, const std::vector<Edges>& rules, double alpha) {
  if (pair.matches.empty()) return {};
  const auto figure = [&](const Weights& w) { return ece_difference(pair, rules[0], w); };
  const double estimate = figure(pair.ones);
  const auto agreeing = std::ranges::count_if(rules, [&](const Edges& edges) {
    return (ece_difference(pair, edges, pair.ones) <=> 0) == (estimate <=> 0);
  });
  Difference result = {.estimate = estimate,
                       .rules_agreeing = static_cast<double>(agreeing),
                       .rules = static_cast<double>(rules.size())};
  if (pair.replicates.size() < 2) return result;
  const double clusters = std::min(effective_clusters(pair, 0), effective_clusters(pair, 1));
  const double error = std::sqrt(variance(replicated(pair, figure), 1) * clusters / (clusters - 1));
  const double reach = student_critical(alpha, clusters - 1) * error;
  const double least = estimate - rise_from_noise(pair, 0, rules[0]);
  const double most = estimate + rise_from_noise(pair, 1, rules[0]);
  result.low = least - reach;
  result.high = most + reach;
  result.p_value = t_test(std::clamp(0.0, least, most), error, clusters);
  return result;
}

}  // namespace

Rows compare(const Sample& sample, const std::string& measure, const std::vector<Rule>& rules,
             const Plan& plan) {
  const std::vector<Row> rows = rows_of(sample, true);
  std::vector<Edges> edges;
  edges.reserve(rules.size());
  for (const Rule& rule : rules) edges.emplace_back(rule, rows);
  const double alpha = 1 - plan.confidence;
  const std::set<std::string> sides(sample.model.begin(), sample.model.end());
  Rows table;
  for (auto first = sides.begin(); first != sides.end(); ++first) {
    for (auto second = std::next(first); second != sides.end(); ++second) {
      Pair pair = pair_up(sample.of_model(*first), sample.of_model(*second), plan);
      if (measure == "ece" && rules[0].kind == "isotonic") pair.replicates.clear();
      const Difference found = measure == "ece"
                                   ? compare_eces(pair, edges, alpha)
                                   : compare_scores(pair, measure, correlation(rows), alpha);
      table.texts["first"].push_back("model=" + *first);
      table.texts["second"].push_back("model=" + *second);
      table.add({{"shared_clusters", static_cast<double>(pair.matches.size())},
                 {"difference", found.estimate},
                 {"low", found.low},
                 {"high", found.high},
                 {"p_value", found.p_value},
                 {"rules_agreeing", found.rules_agreeing},
                 {"rules", found.rules}});
    }
  }
  table.numbers["p_adjusted"] = holm(table.numbers["p_value"]);
  return table;
}

}  // namespace calsweep::test::reference
