// The rows of the tables of bins and of rules.
#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <optional>
#include <utility>

#include "analyses/reliability/figures.hpp"
#include "core/distributions.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

double probability_of(Tick tick) { return tick / 1e9; }

std::string bin_label(char opening, std::string_view lower, std::string_view upper, char closing) {
  std::string text(lower.size() + upper.size() + std::string_view("[, ]").size(), ' ');
  text.front() = opening;
  *std::ranges::copy(lower, text.begin() + 1).out = ',';
  std::ranges::copy_backward(upper, text.end() - 1);
  text.back() = closing;
  return text;
}

/// What every bin with the same forecasts has in common.
struct SpanFigures {
  engine::Sums sums;
  engine::Means means = {};
  double flip = 0;
  bool is_resampled = false;
  double rate_se = kNoValue;  ///< The bootstrap's, without shocks.
  Shock shock = {};
  double effective_count = 0;
  Interval rate_interval = {};
  double within_squares = 0;   ///< The sum of (p - mean)^2.
  double within_products = 0;  ///< The sum of (p - mean)(y - rate).
  std::size_t band_bins = 0;   ///< The number of bins that `band` was last made for.
  Interval band = {};
};

/// The sum of p (1 - p), each times its mass, in squared ticks.
double variance_of(const engine::Sums& sums) {
  return static_cast<double>(sums.ticks() * kTicksInOne - sums.no.squares - sums.yes.squares);
}

/// One time in twenty, a variance on so many degrees of freedom is less than this share of the true
/// one (Wilson and Hilferty).
double least_share_of_variance(double freedom) {
  const double spread = 2 / (9 * std::max(freedom, 1.0));
  const double root = 1 - spread - 1.645 * std::sqrt(spread);
  return root * root * root;
}

class RuleDescriber {
 public:
  RuleDescriber(const engine::ResampledSlice& slice, const Variances& variances, const Plan& plan)
      : slice_(slice),
        variances_(variances),
        plan_(plan),
        level_(1 - plan.confidence),
        profile_(*slice.bins.profile),
        whole_(profile_.whole()),
        places_(slice.bins.spans.size(), kNotMet) {}

  void describe(std::size_t rule, std::span<BinRow> bins, RuleRow& whole) {
    const engine::Binning& binning = slice_.bins.binnings[rule];
    const auto filled = static_cast<std::size_t>(
        std::ranges::count_if(binning.bins, [](const engine::Bin& bin) { return !bin.empty(); }));
    const Level band_level(level_.alpha() / static_cast<double>(std::max<std::size_t>(filled, 1)));
    const bool left_closed = binning.rule->left_closed;
    std::string upper = tick_text(binning.bins[0].lower);
    for (std::size_t at = 0; at < binning.bins.size(); ++at) {
      const engine::Bin& bin = binning.bins[at];
      BinRow& row = bins[at];
      row.rule = binning.rule->name;
      row.primary = rule == 0 ? 1 : 0;
      row.bin = static_cast<std::int64_t>(at + 1);
      row.lower = probability_of(bin.lower);
      row.upper = probability_of(bin.upper);
      const std::string lower = std::exchange(upper, tick_text(bin.upper));
      row.interval = bin_label(left_closed || at == 0 ? '[' : '(', lower, upper,
                               !left_closed || at + 1 == binning.bins.size() ? ']' : ')');
      row.unresolved = static_cast<std::int64_t>(bin.unresolved.rows);
      if (profile_.weighted()) row.weight = 0;
      if (bin.empty()) continue;
      add_estimates(bin, binning.rule->has_intervals(), row);
      if (row.has_point() && binning.rule->has_intervals())
        add_intervals(bin, band_level, filled, row);
    }
    count_bins(*binning.rule, bins, whole);
    if (!profile_.has_weight()) return;
    add_errors(binning, bins, whole);
    if (plan_.replicates > 0 && binning.rule->has_intervals()) add_ece_interval(rule, whole);
  }

 private:
  /// The smaller of the counts by design and by the spread of the replicates. The design rests on
  /// the whole slice's rho, so it gives way where the bin's own clusters refute it.
  [[nodiscard]] double count_if_independent(std::uint32_t span, const Level& level) const {
    const engine::SpanSupport support = slice_.support.spans[span];
    const SpanFigures& figures = met_[places_[span]];
    const double variance = figures.means.rate * (1 - figures.means.rate);
    if (!slice_.support.clustered || support.clusters < 2 || !(variance * figures.rate_se > 0)) {
      return support.design_count;
    }
    const double narrowing = level.z() / level.t(static_cast<double>(support.clusters - 1));
    const double by_spread = narrowing * narrowing * variance / (figures.rate_se * figures.rate_se);
    const double rarer = by_spread * std::min(figures.means.rate, 1 - figures.means.rate);
    const double proven = std::min(by_spread, 1 / figures.flip) *
                          least_share_of_variance(std::min(rarer, support.even_clusters - 1));
    return std::max(1.0, std::min(std::max(support.design_count, proven), by_spread));
  }

  [[nodiscard]] double effective_count(std::uint32_t span, const Level& level) const {
    return std::max(1.0, count_if_independent(span, level) /
                             kernels::square(met_[places_[span]].shock.widening(level)));
  }

  [[nodiscard]] Shock shock_in(const engine::Bin& bin) const {
    const double whole = variance_of(profile_.sums(0, profile_.size()));
    if (!variances_.times.worst.is_found() || whole == 0) return {};
    const SpanFigures& figures = met_[places_[bin.span]];
    const double before = variance_of(profile_.sums(0, bin.from)), own = variance_of(figures.sums);
    const double of_one = std::max(own / 1e18 / static_cast<double>(figures.sums.mass()),
                                   figures.means.rate * (1 - figures.means.rate));
    return variances_.shock_between(before / whole, (before + own) / whole,
                                    kernels::square(profile_.weight(figures.sums.mass())) * of_one /
                                        count_if_independent(bin.span, level_));
  }

  SpanFigures& figures_of(const engine::Bin& bin) {
    if (places_[bin.span] != kNotMet) return met_[places_[bin.span]];
    places_[bin.span] = static_cast<std::uint32_t>(met_.size());
    SpanFigures& figures = met_.emplace_back();
    const engine::Sums sums = figures.sums = slice_.bins.sums(bin.span);
    figures.means = profile_.means(bin.from, bin.to);
    if (figures.means.given_weight == 0) return figures;
    const double weight = profile_.weight(sums.mass());
    figures.flip = profile_.weight_squares(bin.from, bin.to).all() / weight / weight;
    // Replicates round the masses, which leaves too little of a very light bin.
    constexpr std::uint64_t kLeastCoarse = 4096;
    if (plan_.replicates > 0 &&
        (!profile_.weighted() || profile_.coarse(bin.from, bin.to).all() >= kLeastCoarse)) {
      figures.is_resampled = true;
      figures.rate_se = std::sqrt(slice_.replicates.rate_variance(bin.span));
    }
    figures.shock = shock_in(bin);
    figures.effective_count = effective_count(bin.span, level_);
    figures.rate_interval = level_.wilson(figures.means.rate, figures.effective_count);
    // About a whole tick near the mean, the sums are exact and small.
    const UInt128 centre = sums.ticks() / sums.mass();
    const auto rest = static_cast<double>(sums.ticks() - centre * sums.mass());
    const UInt128 squares =
        sums.no.squares + sums.yes.squares - centre * (2 * sums.ticks() - centre * sums.mass());
    const auto of_events = static_cast<Int128>(sums.yes.ticks - centre * sums.yes.mass);
    figures.within_squares =
        (static_cast<double>(squares) - rest * ratio(rest, sums.mass())) / 1e18;
    figures.within_products = (static_cast<double>(of_events) - rest * figures.means.rate) / 1e9;
    return figures;
  }

  void add_estimates(const engine::Bin& bin, bool resampled, BinRow& row) {
    const SpanFigures& figures = figures_of(bin);
    const engine::SpanSupport support = slice_.support.spans[bin.span];
    row.count = static_cast<std::int64_t>(profile_.rows(bin.from, bin.to).all());
    row.events = static_cast<std::int64_t>(profile_.rows(bin.from, bin.to).yes);
    row.clusters = static_cast<std::int64_t>(support.clusters);
    row.on_edge = static_cast<std::int64_t>(bin.on_edge);
    if (profile_.weighted()) row.weight = figures.means.given_weight;
    row.support = "sparse";
    if (!row.has_point()) return;
    row.effective_count = resampled ? figures.effective_count : support.design_count;
    row.mean_probability = figures.means.probability;
    row.event_rate = figures.means.rate;
    row.gap = figures.means.gap;
    row.flip = figures.flip;
    row.support = row.effective_count < static_cast<double>(plan_.min_support) ? "sparse" : "ok";
  }

  void add_intervals(const engine::Bin& bin, const Level& band_level, std::size_t filled,
                     BinRow& row) {
    SpanFigures& figures = figures_of(bin);
    if (std::exchange(figures.band_bins, filled) != filled) {
      figures.band =
          band_level.clopper_pearson(figures.means.rate, effective_count(bin.span, band_level));
    }
    row.rate_low = figures.rate_interval.low;
    row.rate_high = figures.rate_interval.high;
    row.band_low = figures.band.low;
    row.band_high = figures.band.high;
    row.rate_se = figures.rate_se * std::sqrt(figures.shock.ratio);
    if (row.primary == 0 || !figures.is_resampled) return;
    const engine::Series rates = slice_.replicates.primary_span(bin.span, kernels::kRateSeries);
    const double stretch = figures.shock.widening(level_) - 1;
    const auto stretched = [&](double end) {
      return std::clamp(end + stretch * (end - row.event_rate), 0.0, 1.0);
    };
    row.percentile_low = stretched(rates.low(level_.alpha() / 2));
    row.percentile_high = stretched(rates.high(level_.alpha() / 2));
  }

  static void count_bins(const Rule& rule, std::span<const BinRow> bins, RuleRow& row) {
    row.rule = rule.name;
    row.primary = bins[0].primary;
    row.bins = static_cast<std::int64_t>(bins.size());
    row.bins_requested = rule.requested > 0 ? rule.requested : row.bins;
    for (const BinRow& bin : bins) {
      row.empty_bins += bin.count == 0 ? 1 : 0;
      row.sparse_bins += bin.support == "sparse" ? 1 : 0;
      row.largest_count = std::max(row.largest_count, bin.count);
      if (bin.count > 0 && (row.smallest_count == 0 || bin.count < row.smallest_count)) {
        row.smallest_count = bin.count;
      }
    }
  }

  void add_errors(const engine::Binning& binning, std::span<const BinRow> bins,
                  RuleRow& row) const {
    const auto total = static_cast<double>(whole_.mass());
    const double base_rate = ratio(whole_.yes.mass, whole_.mass());
    Int128 error = 0;
    double debiased = 0;
    row.max_gap = row.reliability = row.resolution = 0;
    row.within_variance = row.within_covariance = 0;
    for (std::size_t at = 0; at < bins.size(); ++at) {
      if (!bins[at].has_point()) continue;
      const SpanFigures& bin = met_[places_[binning.bins[at].span]];
      const double share = static_cast<double>(bin.sums.mass()) / total;
      const auto [weight, probability, rate, gap] = bin.means;
      error += bin.sums.residual() < 0 ? -bin.sums.residual() : bin.sums.residual();
      row.max_gap = std::max(row.max_gap, std::fabs(gap));
      row.reliability += share * gap * gap;
      row.resolution += share * (rate - base_rate) * (rate - base_rate);
      row.within_variance += bin.within_squares / total;
      row.within_covariance += 2 * bin.within_products / total;
      if (bins[at].effective_count < 2) continue;
      debiased += share * (gap * gap - rate * (1 - rate) / (bins[at].effective_count - 1));
    }
    row.ece = mean_of_ticks(error, whole_.mass());
    row.rmsce = std::sqrt(row.reliability);
    if (binning.rule->has_intervals()) row.debiased_rmsce = std::sqrt(std::max(0.0, debiased));
  }

  void add_ece_interval(std::size_t rule, RuleRow& row) const {
    if (slice_.replicates.used() == 0) return;
    const engine::Series deviations = slice_.replicates.rule(rule, kernels::kDeviationSeries);
    double variance = slice_.replicates.rule(rule, kernels::kErrorSeries).variance(0);
    for (const engine::Bin& bin : slice_.bins.binnings[rule].bins) {
      const double noise = bin.empty() ? 0 : slice_.replicates.noise(bin.span);
      variance += noise * noise;
    }
    // Shocks move all bins together, which the replicates know nothing of.
    const Estimate by_shocks = {row.ece - deviations.mean(),
                                variances_.excess() / kernels::square(profile_.weight()),
                                variances_.shocks.shift.freedom};
    const double reach = by_shocks.seen > 0 ? by_shocks.reach(level_) : 0;
    row.ece_low = std::max(0.0, row.ece - deviations.high(level_.alpha() / 2) - reach);
    row.ece_high = std::min(1.0, row.ece + level_.z() * std::sqrt(variance) + reach);
    // A normal variable's mean size is the root of 2 / pi of its variance.
    row.ece_noise =
        std::sqrt(kernels::square(deviations.mean()) + 2 / std::numbers::pi * by_shocks.seen);
    if (slice_.support.clusters < kLeastClusters) return;
    row.p_value = std::max(deviations.p_value(), reach > 0 ? by_shocks.p_value() : 0);
  }

  const engine::ResampledSlice& slice_;
  const Variances& variances_;
  const Plan& plan_;
  Level level_;
  const engine::Profile& profile_;
  const kernels::Segment& whole_;
  static constexpr std::uint32_t kNotMet = UINT32_MAX;
  std::vector<std::uint32_t> places_;  ///< By span: in `met_`.
  std::deque<SpanFigures> met_;
};

}  // namespace

void describe_rules(const engine::ResampledSlice& slice, const Variances& variances,
                    const Plan& plan, int threads, SliceFigures& figures) {
  constexpr std::size_t kBinsForThread = 1000;
  std::vector<std::size_t> firsts = {0};
  for (std::size_t rule = 0; rule < slice.bins.reported; ++rule)
    firsts.push_back(firsts.back() + slice.bins.binnings[rule].bins.size());
  figures.rules.resize(slice.bins.reported);
  figures.bins.resize(firsts.back());
  threads = static_cast<int>(std::min<std::size_t>(threads, firsts.back() / kBinsForThread + 1));
  std::vector<std::optional<RuleDescriber>> describers(threads);
  runtime::parallel_for(slice.bins.reported, threads, [&](std::size_t rule, int worker) {
    std::optional<RuleDescriber>& own = describers[worker];
    if (!own) own.emplace(slice, variances, plan);
    own->describe(rule,
                  std::span(figures.bins).subspan(firsts[rule], firsts[rule + 1] - firsts[rule]),
                  figures.rules[rule]);
  });
}

std::vector<HistogramRow> describe_histogram(const engine::Binning& binning,
                                             const engine::Profile& profile) {
  std::vector<HistogramRow> rows;
  for (const engine::Bin& bin : binning.bins) {
    const engine::ByOutcome<std::uint64_t> counts = profile.rows(bin.from, bin.to);
    rows.push_back({probability_of(bin.lower), probability_of(bin.upper),
                    static_cast<std::int64_t>(counts.all()), static_cast<std::int64_t>(counts.yes),
                    static_cast<std::int64_t>(bin.unresolved.rows)});
  }
  return rows;
}

}  // namespace calsweep::analyses
