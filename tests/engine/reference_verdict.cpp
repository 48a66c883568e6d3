#include <algorithm>
#include <array>
#include <functional>

#include "reference.hpp"
#include "reference_statistics.hpp"

namespace calsweep::test::reference {
namespace {

using OfRow = std::function<double(const Row&)>;

double square(double value) { return value * value; }
double residual(const Row& row) { return row.outcome - row.p(); }
double implied(const Row& row) { return row.p() * (1 - row.p()); }
double logit(double p) { return std::log(p / (1 - p)); }

/// A number for each question.
struct Sums {
  std::map<std::int64_t, double> of;

  Sums(const std::vector<Row>& rows, const OfRow& term) {
    for (const Row& row : rows) of[row.question] += term(row);
  }
  [[nodiscard]] double total() const {
    double sum = 0;
    for (const auto& [question, own] : of) sum += own;
    return sum;
  }
  [[nodiscard]] double times(const Sums& other) const {
    double sum = 0;
    for (const auto& [question, own] : of) sum += own * other.of.at(question);
    return sum;
  }
};

class Omnibus {
 public:
  explicit Omnibus(const std::vector<Row>& rows) : rows_(rows), zones_({"width", 1}, rows) {
    const double whole = total(implied);
    double before = 0;
    for (std::size_t at = 0; at < rows.size(); before += implied(rows[at++])) {
      if (at == 0 || rows[at].tick == rows[at - 1].tick) continue;
      const auto zone = std::min<std::size_t>(9, static_cast<std::size_t>(10 * before / whole));
      zones_.inner.resize(zone, rows[at - 1].tick);
    }
    rho_ = correlation(rows, zones_);
    clusters_ = static_cast<double>(Sums(rows, residual).of.size());
    const auto held = [](const Row& row) { return logit(std::clamp(row.p(), 1e-6, 1 - 1e-6)); };
    const double mean = total([&](const Row& row) { return implied(row) * held(row); }) / whole;
    const double deviation = std::sqrt(
        total([&](const Row& row) { return implied(row) * square(held(row) - mean); }) / whole);
    x_ = [=](const Row& row) {
      return std::clamp(held(row) - mean, -4 * deviation, 4 * deviation);
    };
  }

  [[nodiscard]] double least() const {
    double least = std::min(slope_p() / 0.45, run_p(0, 10) / 0.25);
    for (std::size_t first = 0; first < 10; ++first) {
      for (std::size_t end = first + 1; end <= std::min<std::size_t>(first + 5, 10); ++end) {
        least = std::min(least, run_p(first, end) / 0.015);
      }
    }
    return least;
  }

  [[nodiscard]] double floor_of(const OfRow& feature) const {
    return floor_of(feature, spreads(feature).times(spreads(feature)));
  }

 private:
  [[nodiscard]] double total(const OfRow& term) const { return Sums(rows_, term).total(); }
  [[nodiscard]] Sums spreads(const OfRow& feature) const {
    return {rows_, [&](const Row& row) { return std::sqrt(implied(row)) * feature(row); }};
  }
  [[nodiscard]] double sum_of(const OfRow& feature) const {
    return total([&](const Row& row) { return residual(row) * feature(row); });
  }
  [[nodiscard]] double variance_of(const OfRow& feature) const {
    return total([&](const Row& row) { return implied(row) * square(feature(row)); });
  }
  [[nodiscard]] double floor_of(const OfRow& feature, double together) const {
    return (1 - rho_) * variance_of(feature) + rho_ * together;
  }
  [[nodiscard]] OfRow centred(const OfRow& feature) const {
    const double share = sum_of(feature) / std::max(variance_of(feature), 1e-300);
    return [=](const Row& row) {
      return residual(row) * feature(row) - share * implied(row) * square(feature(row));
    };
  }
  [[nodiscard]] OfRow in_zones(std::size_t first, std::size_t end) const {
    return [=, this](const Row& row) {
      return zones_.bin_of(row) >= first && zones_.bin_of(row) < end ? 1 : 0;
    };
  }

  [[nodiscard]] double p_of(double sum, const Sums& centred_sums, double floor) const {
    if (sum == 0) return 1;
    const double observed = centred_sums.times(centred_sums) * clusters_ / (clusters_ - 1);
    return std::max(student_tails(sum / std::sqrt(observed), clusters_ - 1),
                    std::erfc(std::abs(sum) / std::sqrt(2 * floor)));
  }

  [[nodiscard]] double run_p(std::size_t first, std::size_t end) const {
    std::vector<OfRow> terms;
    for (std::size_t zone = first; zone < end; ++zone)
      terms.push_back(centred(in_zones(zone, zone + 1)));
    const Sums sums(rows_, [&](const Row& row) {
      double sum = 0;
      for (const OfRow& term : terms) sum += term(row);
      return sum;
    });
    return p_of(sum_of(in_zones(first, end)), sums, floor_of(in_zones(first, end)));
  }

  [[nodiscard]] double slope_p() const {
    const OfRow above = [this](const Row& row) { return std::max(x_(row), 0.0); };
    const OfRow below = [this](const Row& row) { return std::max(-x_(row), 0.0); };
    const Sums high = spreads(above), low = spreads(below);
    Sums high_errors(rows_, centred(above)), low_errors(rows_, centred(below));
    for (const auto& [question, spread] : high.of) {
      if (spread * low.of.at(question) == 0) high_errors.of[question] = low_errors.of[question] = 0;
    }
    const double tau =
        high_errors.times(low_errors) /
        std::sqrt(high_errors.times(high_errors) * low_errors.times(low_errors) + 1e-300);
    return p_of(sum_of(x_), {rows_, centred(x_)},
                floor_of(x_, high.times(high) + low.times(low) - 2 * tau * high.times(low)));
  }

  const std::vector<Row>& rows_;
  Edges zones_;
  OfRow x_;
  double rho_ = 0, clusters_ = 0;
};

using TwoTerms = std::array<double, 2>;

/// The scores and the information of some rows, at a line.
struct Likelihood {
  TwoTerms scores = {};
  double level = 0, cross = 0, slope = 0;

  void add(const Row& row, TwoTerms line, double sign = 1) {
    const double x = logit(row.p());
    const double chance = 1 / (1 + std::exp(-line[0] - line[1] * x));
    scores[0] += sign * (row.outcome - chance);
    scores[1] += sign * (row.outcome - chance) * x;
    level += sign * chance * (1 - chance);
    cross += sign * chance * (1 - chance) * x;
    slope += sign * chance * (1 - chance) * x * x;
  }
  [[nodiscard]] TwoTerms solved(TwoTerms right) const {
    const double determinant = level * slope - cross * cross;
    return {(slope * right[0] - cross * right[1]) / determinant,
            (level * right[1] - cross * right[0]) / determinant};
  }
};

void add_fit(std::vector<Row> rows, double alpha, Figures& figures) {
  const Sums sizes(rows, [](const Row&) { return 1; });
  const double events = Sums(rows, [](const Row& row) { return row.outcome; }).total();
  const double design_effect =
      1 + cluster_correlation(rows) * (sizes.times(sizes) / sizes.total() - 1);
  const double by_events = std::min(events, sizes.total() - events) / design_effect - 2;
  std::erase_if(rows, [](const Row& row) { return implied(row) == 0; });
  TwoTerms line = {0, 0};
  Likelihood all;
  for (int round = 0; round < 30; ++round) {
    all = {};
    for (const Row& row : rows) all.add(row, line);
    for (const int at : {0, 1}) line[at] += all.solved(all.scores)[at];
  }
  std::map<std::int64_t, Likelihood> others;
  for (const Row& row : rows)
    others.try_emplace(row.question, all).first->second.add(row, line, -1);
  for (const auto& [at, name] : {std::pair(0, std::string("intercept")), {1, "slope"}}) {
    double variance = 0, reach = 0, reach_square = 0;
    for (const auto& [question, rest] : others) variance += square(rest.solved(rest.scores)[at]);
    const Sums levers(rows, [&, own = at](const Row& row) {
      Likelihood alone;
      alone.add(row, line);
      return std::sqrt(alone.level) * std::abs(all.solved({1, logit(row.p())})[own]);
    });
    for (const auto& [question, lever] : levers.of) {
      reach += square(lever);
      reach_square += square(square(lever));
    }
    const double half =
        student_critical(alpha, std::max(2.0, std::min(by_events, square(reach) / reach_square))) *
        std::sqrt(variance);
    figures[name] = {line[at]};
    figures[name + "_low"] = {line[at] - half};
    figures[name + "_high"] = {line[at] + half};
  }
}

}  // namespace

Figures verdict(const Sample& sample, double alpha) {
  const std::vector<Row> rows = rows_of(sample, true);
  const Omnibus omnibus(rows);
  const OfRow one = [](const Row&) { return 1; };
  const Sums sizes(rows, one);
  const double gap = Sums(rows, residual).total() / sizes.total();
  const Sums rest(rows, [&](const Row& row) { return residual(row) - gap; });
  const double clusters = std::max(2.0, square(sizes.total()) / sizes.times(sizes));
  const double half = std::max(student_critical(alpha, clusters - 1) *
                                   std::sqrt(rest.times(rest) * clusters / (clusters - 1)),
                               normal_critical(alpha) * std::sqrt(omnibus.floor_of(one))) /
                      sizes.total();
  Figures figures = {{"least", {omnibus.least()}},
                     {"mean_gap", {gap}},
                     {"mean_gap_low", {gap - half}},
                     {"mean_gap_high", {gap + half}}};
  add_fit(rows, alpha, figures);
  return figures;
}

}  // namespace calsweep::test::reference
