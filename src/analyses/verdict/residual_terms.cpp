#include "analyses/verdict/residual_terms.hpp"

#include <algorithm>
#include <cmath>

namespace calsweep::analyses {
namespace {

bool is_certain(const Point& point) { return point.last == 0 || point.first == kTicksInOne; }

/// Forecasts of 0 and 1 have no logit, and are left out.
std::optional<LogisticLine> best_line(std::span<const Point> points) {
  std::vector<double> logits;
  std::vector<kernels::Tally> tallies;
  for (const Point& point : points) {
    if (is_certain(point)) continue;
    logits.push_back(logit_of(point.probability));
    tallies.push_back(point.masses);
  }
  if (!has_best_fit(tallies)) return std::nullopt;
  return fit_logistic(logits, tallies, 0);
}

struct Moments {
  double weight = 0, mean = 0, squares = 0;

  void add(double value, double more) {
    if (more <= 0) return;
    const double apart = value - mean;
    mean += apart * (more / (weight += more));
    squares += more * apart * (value - mean);
  }
  [[nodiscard]] double deviation() const { return squares > 0 ? std::sqrt(squares / weight) : 0; }
};

/// A feature's sum of residuals, which its rows share in proportion to their variances.
struct Centring {
  double sum = 0, variance = 0;

  void add(const Point& point, double feature) {
    sum += point.residual() * feature;
    variance += point.weight() * point.variance() * feature * feature;
  }
  [[nodiscard]] double centred(const Point& point, double residual, double feature) const {
    const double share = variance > 0 ? point.variance() * feature * feature / variance : 0;
    return residual * feature - sum * share;
  }
};

}  // namespace

ResidualTerms::ResidualTerms(const engine::SliceBins& bins, bool clustered)
    : points_(fine_points(*bins.profile)) {
  const std::optional<LogisticLine> line = best_line(points_);
  if (clustered && !bins.profile->discrete()) points_ = cluster_points(bins);
  terms_.resize(2 * points_.size());
  constants_.weight_of_mass = bins.profile->weight(1);
  lay_out_zones();
  add_test_terms();
  if (line) add_fit_terms(*line);
  add_tails();
  add_skill_variance();
  choose_units();
}

void ResidualTerms::lay_out_zones() {
  Moments logits;
  for (const Point& point : points_) {
    logits.add(SlopeFeature::held_logit(point.probability), point.weight() * point.variance());
  }
  residuals_.feature = {logits.mean, logits.deviation()};
  if (logits.weight > 0) residuals_.variance = logits.weight;
  double before = 0;
  for (const Point& point : points_) {
    // Forecasts that are all 0 or 1 have no variance to share out.
    const double place = logits.weight > 0 ? before / logits.weight : point.probability;
    const auto half =
        std::min(static_cast<std::uint32_t>(2 * (place * kZones + 1e-9)), 2 * kZones - 1);
    Zone& zone = residuals_.zones[zone_of_point_.emplace_back(half / 2)];
    if (half % 2 == 0) {
      zone.lower_share += point.weight() * point.variance();
      zone.lower_residual += point.residual();
    }
    if (zone.rows == 0) zone.first = point.first;
    zone.last = point.last;
    zone.rows += static_cast<double>(point.rows.all());
    zone.weight += point.weight();
    zone.events += point.weights.yes;
    zone.probability += point.weight() * point.probability;
    zone.share += point.weight() * point.variance();
    zone.variance += point.squares.all() * point.variance();
    before += point.weight() * point.variance();
  }
}

void ResidualTerms::add_test_terms() {
  Centring slope, above, below;
  std::vector<double> features;
  for (std::size_t at = 0; at < points_.size(); ++at) {
    const Point& point = points_[at];
    const double x = features.emplace_back(residuals_.feature(point.probability));
    slope.add(point, x);
    above.add(point, std::max(x, 0.0));
    below.add(point, std::max(-x, 0.0));
    residuals_.zones[zone_of_point_[at]].slope_variance +=
        point.squares.all() * point.variance() * x;
    residuals_.slope_variance += point.squares.all() * point.variance() * x * x;
  }
  residuals_.slope_sum = slope.sum;

  const double scale = 1 / std::sqrt(residuals_.variance);
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    const Point& point = points_[at / 2];
    const Zone& zone = residuals_.zones[zone_of_point_[at / 2]];
    const double x = features[at / 2];
    const double residual = static_cast<double>(at % 2) - point.probability;
    const double spread = std::sqrt(point.variance());
    const auto set = [&](RowTerms::Term term, double value) {
      terms_[at].of[term] = static_cast<float>(scale * value);
    };
    set(RowTerms::kSlope, slope.centred(point, residual, x));
    set(RowTerms::kAbove, above.centred(point, residual, std::max(x, 0.0)));
    set(RowTerms::kBelow, below.centred(point, residual, std::max(-x, 0.0)));
    set(RowTerms::kSpreadAbove, spread * std::max(x, 0.0));
    set(RowTerms::kSpreadBelow, spread * std::max(-x, 0.0));
    set(RowTerms::kZoneResidual, Centring{zone.residual(), zone.share}.centred(point, residual, 1));
    set(RowTerms::kSpread, spread);
    set(RowTerms::kResidual, residual);
    terms_[at].of[RowTerms::kOne] = 1;
  }
}

/// The logits are standardised under the fit's own weights, so that the information is diagonal.
void ResidualTerms::add_fit_terms(LogisticLine line) {
  Moments moments;
  std::vector<double> logits(points_.size()), chances(points_.size());
  for (std::size_t at = 0; at < points_.size(); ++at) {
    if (is_certain(points_[at])) continue;
    logits[at] = logit_of(points_[at].probability);
    chances[at] = logistic(line.slope * logits[at] + line.intercept);
    moments.add(logits[at], points_[at].weight() * chances[at] * (1 - chances[at]));
  }
  const double deviation = moments.deviation();
  if (deviation == 0) return;
  const double scale = 1 / std::sqrt(moments.weight);
  const double lean = -moments.mean / deviation;
  const double length = std::sqrt(1 + lean * lean);
  constants_.intercept_axis[0] = 1 / length;
  constants_.intercept_axis[1] = lean / length;
  residuals_.fit = {line, scale / deviation, scale * length};
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    if (is_certain(points_[at / 2])) continue;
    const double x = (logits[at / 2] - moments.mean) / deviation;
    const double score = scale * (static_cast<double>(at % 2) - chances[at / 2]);
    const double information = chances[at / 2] * (1 - chances[at / 2]) / moments.weight;
    const auto set = [&](RowTerms::Term term, double value) {
      terms_[at].of[term] = static_cast<float>(value);
    };
    set(RowTerms::kLevelScore, score);
    set(RowTerms::kSlopeScore, score * x);
    set(RowTerms::kLevelInformation, information);
    set(RowTerms::kCrossInformation, information * x);
    set(RowTerms::kSlopeInformation, information * x * x);
    set(RowTerms::kInterceptLever, std::sqrt(information) * std::abs(1 + lean * x) / length);
    set(RowTerms::kSlopeLever, std::sqrt(information) * std::abs(x));
  }
}

void ResidualTerms::add_tails() {
  for (const Point& point : points_) {
    if (is_certain(point)) continue;
    const double doubt = std::min(point.probability, 1 - point.probability);
    residuals_.least_doubt = std::min(residuals_.least_doubt, doubt);
    Tails::expect_errors(point.probability, static_cast<double>(point.rows.all()),
                         residuals_.expected_errors);
  }
}

void ResidualTerms::add_skill_variance() {
  Moments outcomes, differences;
  for (std::size_t at = 0; at < terms_.size(); ++at)
    outcomes.add(static_cast<double>(at % 2), points_[at / 2].weights[at % 2]);
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    const Point& point = points_[at / 2];
    const auto outcome = static_cast<double>(at % 2);
    differences.add(
        kernels::square(point.probability - outcome) - kernels::square(outcomes.mean - outcome),
        point.squares[at % 2]);
  }
  residuals_.skill_variance = differences.squares;
}

TimedPoints ResidualTerms::timed_points() const {
  TimedPoints timed = {};
  std::vector<kernels::Quad> values;
  kernels::Quad sizes = {};
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    const Point& point = points_[at / 2];
    const Zone& zone = residuals_.zones[zone_of_point_[at / 2]];
    const double residual = Centring{zone.residual(), zone.share}.centred(
        point, static_cast<double>(at % 2) - point.probability, 1);
    const double slope = residual * residuals_.feature(point.probability);
    const double spread = std::sqrt(point.variance());
    values.push_back(kernels::Quad::of(residual, slope, spread, 0));
    sizes +=
        kernels::Quad::of(std::abs(residual), std::abs(slope), spread, 0) * point.weights[at % 2];
    if (at % 2 == 0) timed.last_ticks.push_back(point.last);
  }
  // A term that no row has must still fit in a float.
  constexpr double kLeastSize = 1e-12;
  for (std::size_t lane = 0; lane < 4; ++lane)
    timed.scales.lanes[lane] = kernels::unit_below_one(std::max(sizes[lane], kLeastSize));
  for (std::size_t at = 0; at < values.size(); ++at) {
    const kernels::Quad own = values[at] * timed.scales * constants_.weight_of_mass;
    timed.terms.push_back(
        {{static_cast<float>(own[0]), static_cast<float>(own[1]), static_cast<float>(own[2]),
          static_cast<float>(zone_of_point_[at / 2])}});
  }
  return timed;
}

/// Terms are rounded so that their sums fit in 53 bits, however the sweep cuts the cells.
void ResidualTerms::choose_units() {
  std::array<double, RowTerms::kTerms> sizes = {}, squares = {};
  double rows = 0;
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    const Point& point = points_[at / 2];
    rows += static_cast<double>(point.rows[at % 2]);
    constants_.mean_residual += point.weights[at % 2] * terms_[at].of[RowTerms::kResidual];
    for (std::size_t term = 0; term < RowTerms::kTerms; ++term) {
      const double value = terms_[at].of[term];
      sizes[term] += point.weights[at % 2] * std::abs(value);
      squares[term] += point.squares[at % 2] * value * value;
    }
  }
  if (rows == 0) return;
  constants_.mean_residual /= sizes[RowTerms::kOne];
  for (std::size_t term = 0; term < RowTerms::kTerms; ++term) {
    const double anchor = kernels::anchor_for(sizes[term]);
    constants_.anchors[term / 4].lanes[term % 4] = anchor;
    for (RowTerms& own : terms_)
      own.of[term] = static_cast<float>(kernels::on_grid<double>(own.of[term], anchor));
  }
  // The squared sum of a term over n rows is at most n times its sum of squares. A lever's sum is
  // squared twice. A difference of two sums, and the jackknife's change, can be twice as large.
  squares[RowTerms::kOne] = 1;
  for (const RowTerms::Term lever : {RowTerms::kInterceptLever, RowTerms::kSlopeLever})
    squares[lever] *= std::max(1.0, squares[lever]);
  constants_.most_rows = std::max(rows, 1024.0);
  constants_.unit = kernels::unit_below_one(4 * std::ranges::max(squares) * constants_.most_rows);
}

std::vector<CellPlace> ResidualTerms::places(std::span<const std::uint32_t> cell_ends) const {
  std::vector<CellPlace> places;
  std::uint32_t point = 0;
  for (const std::uint32_t end : cell_ends) {
    while (points_[point].end < end) ++point;
    const double probability = points_[point].probability;
    places.push_back({2 * point,
                      static_cast<std::uint16_t>(zone_of_point_[point]),
                      {Tails::marks_of(probability, false), Tails::marks_of(probability, true)}});
  }
  return places;
}

Residuals ResidualTerms::of_rows() const {
  std::vector<std::uint64_t> rows(terms_.size());
  for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = points_[at / 2].rows[at % 2];
  return of_clusters({}, rows);
}

Residuals ResidualTerms::of_clusters(const ResidualProducts<kernels::Exact<kernels::Quad>>& counts,
                                     std::span<const std::uint64_t> lone_rows) const {
  Residuals residuals = residuals_;
  const auto read = [&](const auto& totals, auto& products) {
    std::ranges::transform(totals, products, [&](const kernels::Exact<kernels::Quad>& sums) {
      return sums.values() / constants_.unit;
    });
  };
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    read(counts.seen[zone], residuals.products.seen[zone]);
    read(counts.implied[zone], residuals.products.implied[zone]);
  }
  read(counts.of_clusters, residuals.products.of_clusters);
  read(counts.tails, residuals.products.tails);
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    if (lone_rows[at] == 0) continue;
    // Weighted rows count as fewer that are equal.
    const Point& point = points_[at / 2];
    const double each = point.squares[at % 2] / point.weights[at % 2];
    const double count = static_cast<double>(lone_rows[at]) *
                         (point.weights[at % 2] / each / static_cast<double>(point.rows[at % 2]));
    ClusterResiduals cluster;
    cluster += WeighedRows{terms_[at], zone_of_point_[at / 2],
                           Tails::marks_of(point.probability, at % 2 == 1), each, nullptr};
    cluster.add_products(
        constants_, residuals.products,
        [&](kernels::Quad& total, const kernels::Quad& products) { total += count * products; });
  }
  kernels::Quad& reach_squares = residuals.products.of_clusters[kSlopeReachSquare / 4];
  reach_squares = reach_squares * constants_.most_rows;
  return residuals;
}

}  // namespace calsweep::analyses
