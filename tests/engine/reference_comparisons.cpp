// The table of comparisons, from the matches of each pair of sides.
#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "reference_matches.hpp"
#include "reference_statistics.hpp"

namespace calsweep::test::reference {
namespace {

using Figure = std::function<double(const Match&)>;

struct Pair {
  std::vector<std::vector<Match>> clusters;
  bool has_intervals;

  /// Each cluster's sum of a figure, with each match counted as often as it has pairs.
  [[nodiscard]] std::vector<double> sums(const Figure& figure) const {
    std::vector<double> found;
    for (const std::vector<Match>& matches : clusters) {
      found.push_back(0);
      for (const Match& match : matches) found.back() += match.pairs() * figure(match);
    }
    return found;
  }
  [[nodiscard]] double total(const Figure& figure) const {
    const std::vector<double> found = sums(figure);
    return std::accumulate(found.begin(), found.end(), 0.0);
  }
  [[nodiscard]] double pairs() const {
    return total([](const Match&) { return 1; });
  }
  [[nodiscard]] double mean_of(const Figure& figure) const { return total(figure) / pairs(); }
  /// The sum over clusters of a power of their part in a figure's mean, less `centre`.
  [[nodiscard]] double moment(const Figure& figure, int power, double centre) const {
    const double count = pairs();
    double sum = 0;
    for (const double term : sums([&](const Match& match) { return figure(match) - centre; })) {
      sum += std::pow(term / count, power);
    }
    return sum;
  }
  [[nodiscard]] double error_of(const Figure& figure) const {
    return std::sqrt(moment(figure, 2, mean_of(figure)));
  }
  [[nodiscard]] double size_squares() const {
    return moment([](const Match&) { return 1; }, 2, 0);
  }
  /// Uneven clusters count as fewer.
  [[nodiscard]] double effective_clusters() const { return std::max(2.0, 1 / size_squares()); }
};

struct Difference {
  double estimate = NAN, low = NAN, high = NAN, p_value = NAN, rules_agreeing = NAN, rules = NAN;
};

double mean_over(const std::vector<Row>& rows, const auto& value_of) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), value_of);
  return mean(values);
}

/// The first side's mean less the second's.
double difference_in(const Match& match, const auto& value_of) {
  return mean_over(match.sides[0], value_of) - mean_over(match.sides[1], value_of);
}

double score_of(const std::string& measure, double p, int outcome) {
  if (measure == "brier") return std::pow(outcome - p, 2);
  return -std::log(std::clamp(outcome == 1 ? p : 1 - p, 1e-9, 1 - 1e-9));
}

/// The difference's variance if its true value were `estimate + beyond`, with the true chances
/// between the two sides' forecasts.
std::function<double(double)> implied_variance(const Pair& pair, const std::string& measure,
                                               double rho) {
  const auto swing = [&](const Match& match) {
    return difference_in(match, [&](const Row& row) {
      return score_of(measure, row.p(), 1) - score_of(measure, row.p(), 0);
    });
  };
  const auto variance_with = [&](const Figure& factor) {
    const auto term = [&](const Match& match) { return swing(match) * factor(match); };
    const auto square = [&](const Match& match) { return std::pow(term(match), 2); };
    return rho * pair.moment(term, 2, 0) + (1 - rho) * pair.mean_of(square) / pair.pairs();
  };
  const auto calibrated = [&](int side) {
    return variance_with([&](const Match& match) {
      return mean_over(match.sides[side], [](const Row& row) {
        return std::sqrt(std::max(1e-9, row.p() * (1 - row.p())));
      });
    });
  };
  const auto step = [](const Match& match) { return -difference_in(match, &Row::p); };
  const double slope = pair.mean_of([&](const Match& match) { return swing(match) * step(match); });
  const double surprise = pair.mean_of([&](const Match& match) {
    return swing(match) *
           mean_over(match.sides[0], [](const Row& row) { return row.outcome - row.p(); });
  });
  return [=, first = calibrated(0), second = calibrated(1),
          between = variance_with(step)](double beyond) {
    const double share = slope > 0 ? std::clamp((surprise + beyond) / slope, 0.0, 1.0) : 0.5;
    return (1 - share) * first + share * second + share * (1 - share) * between;
  };
}

double t_test(double difference, double error, double clusters) {
  return difference == 0 ? 1 : student_tails(difference / error, clusters - 1);
}

Difference compare_scores(const Pair& pair, const std::string& measure, double rho, double alpha) {
  const auto figure = [&](const Match& match) {
    return difference_in(match,
                         [&](const Row& row) { return score_of(measure, row.p(), row.outcome); });
  };
  const double estimate = pair.mean_of(figure);
  if (!pair.has_intervals) return {estimate};
  const double clusters = pair.effective_clusters();
  const double z = normal_critical(alpha);
  const double t = student_critical(alpha, clusters - 1);
  const double error = pair.error_of(figure);
  const double shift = pair.moment(figure, 3, estimate) / (error * error) * (z * z - 1) / 6;
  const auto implied = implied_variance(pair, measure, rho);
  const auto reach = [&](double direction) {
    double wilson = 0;
    for (double step = 32; step > 1e-14; step /= 2) {
      if (wilson + step <= z * std::sqrt(implied(direction * (wilson + step)))) wilson += step;
    }
    const double lacking = std::max(0.0, implied(direction * wilson) - error * error);
    const double skewed = z * error + direction * shift * (direction * shift > 0 ? 3 : 1);
    return std::hypot(skewed, z * std::sqrt(lacking)) * t / z *
           std::sqrt(clusters / (clusters - 1));
  };
  const double most = measure == "brier" ? 1 : std::log(1e9 - 1);
  return {estimate, std::max(-most, estimate - reach(-1)), std::min(most, estimate + reach(1)),
          t_test(estimate, reach(estimate > 0 ? -1 : 1) / t, clusters)};
}

/// A side's residual in one bin.
Figure residual_in(int side, const Edges& edges, std::size_t bin) {
  return [side, &edges, bin](const Match& match) {
    return mean_over(match.sides[side], [&](const Row& row) {
      return edges.bin_of(row) == bin ? row.outcome - row.p() : 0;
    });
  };
}

/// Rounding errors have no sign.
double sign_of(double value) { return std::fabs(value) < 1e-13 ? 0 : std::copysign(1, value); }

/// The difference of the two ECEs is this figure's mean.
Figure ece_term(const Pair& pair, const Edges& edges) {
  std::vector<std::pair<double, Figure>> parts;
  for (const int side : {0, 1}) {
    for (std::size_t bin = 0; bin <= edges.inner.size(); ++bin) {
      const Figure residual = residual_in(side, edges, bin);
      parts.emplace_back((side == 0 ? 1 : -1) * sign_of(pair.mean_of(residual)), residual);
    }
  }
  return [parts](const Match& match) {
    double sum = 0;
    for (const auto& [sign, residual] : parts) sum += sign * residual(match);
    return sum;
  };
}

/// How far noise may have raised a side's ECE: for each bin, 0.8 standard errors if its gap is
/// within one, falling as a square to nothing at three.
double rise_from_noise(const Pair& pair, int side, const Edges& edges) {
  double rise = 0;
  for (std::size_t bin = 0; bin <= edges.inner.size(); ++bin) {
    const Figure residual = residual_in(side, edges, bin);
    const double variance =
        pair.moment(residual, 2, 0) - std::pow(pair.mean_of(residual), 2) * pair.size_squares();
    if (variance <= 0) continue;
    const double error = std::sqrt(variance);
    const double errors_away = std::clamp(std::fabs(pair.mean_of(residual)) / error, 1.0, 3.0);
    rise += 0.8 * error * std::pow((3 - errors_away) / 2, 2);
  }
  return rise;
}

Difference compare_eces(const Pair& pair, const std::vector<Edges>& rules, double rho,
                        double alpha) {
  if (pair.clusters.empty()) return {};
  const Figure term = ece_term(pair, rules[0]);
  const double estimate = pair.mean_of(term);
  const auto agreeing = std::ranges::count_if(rules, [&](const Edges& edges) {
    return sign_of(pair.mean_of(ece_term(pair, edges))) == sign_of(estimate);
  });
  Difference result = {.estimate = estimate,
                       .rules_agreeing = static_cast<double>(agreeing),
                       .rules = static_cast<double>(rules.size())};
  if (!pair.has_intervals) return result;
  const double clusters = pair.effective_clusters();
  const double error = std::max(pair.error_of(term) * std::sqrt(clusters / (clusters - 1)),
                                rho * pair.size_squares() + (1 - rho) / pair.pairs());
  const double reach = student_critical(alpha, clusters - 1) * error;
  const double least = estimate - rise_from_noise(pair, 0, rules[0]);
  const double most = estimate + rise_from_noise(pair, 1, rules[0]);
  result.low = std::max(-1.0, least - reach);
  result.high = std::min(1.0, most + reach);
  result.p_value = t_test(std::clamp(0.0, least, most), error, clusters);
  return result;
}

double matched_share(const Pair& pair, int side, const Sample& sample) {
  const double rows = pair.total([&](const Match& match) {
    return static_cast<double>(match.sides[side].size()) / match.pairs();
  });
  return rows / static_cast<double>(rows_of(sample, true).size());
}

}  // namespace

Rows compare(const Sample& sample, const std::string& measure, const std::vector<Rule>& rules,
             const Plan& plan) {
  Sample by_cluster = sample;
  if (!sample.event.empty()) by_cluster.question = sample.event;
  const std::vector<Row> rows = rows_of(by_cluster, true);
  std::vector<Edges> edges;
  edges.reserve(rules.size());
  for (const Rule& rule : rules) edges.emplace_back(rule, rows);
  const double rho = cluster_correlation(rows);
  const double alpha = 1 - plan.confidence;
  const bool wants_intervals = measure != "ece" || rules[0].kind != "isotonic";
  const std::set<std::string> sides(sample.model.begin(), sample.model.end());
  Rows table;
  for (auto first = sides.begin(); first != sides.end(); ++first) {
    for (auto second = std::next(first); second != sides.end(); ++second) {
      const std::array own = {sample.of_model(*first), sample.of_model(*second)};
      Pair pair = {matches_of(own[0], own[1]), false};
      pair.has_intervals = wants_intervals && pair.clusters.size() >= kLeastClusters;
      const Difference found = measure == "ece" ? compare_eces(pair, edges, rho, alpha)
                                                : compare_scores(pair, measure, rho, alpha);
      table.texts["first"].push_back("model=" + *first);
      table.texts["second"].push_back("model=" + *second);
      table.add({{"shared_clusters", static_cast<double>(pair.clusters.size())},
                 {"difference", found.estimate},
                 {"low", found.low},
                 {"high", found.high},
                 {"p_value", found.p_value},
                 {"rules_agreeing", found.rules_agreeing},
                 {"rules", found.rules},
                 {"pairs", pair.pairs()},
                 {"pairs_apart", pair.total([](const Match& match) { return match.apart; })},
                 {"first_matched", matched_share(pair, 0, own[0])},
                 {"second_matched", matched_share(pair, 1, own[1])}});
    }
  }
  table.numbers["p_adjusted"] = holm(table.numbers["p_value"]);
  return table;
}

}  // namespace calsweep::test::reference
