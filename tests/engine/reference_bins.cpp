#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reference.hpp"
#include "reference_statistics.hpp"

namespace calsweep::test::reference {
namespace {

constexpr std::int64_t kOne = 1'000'000'000;

struct BinRows {
  std::vector<Row> rows;
  double count = 0, events = 0, unresolved = 0, on_edge = 0, clusters = 0, design_count = 0;
  double even_clusters = 0;
  double rate = NAN, mean_probability = NAN;
  double share = 0;  ///< Of the slice's resolved rows.
  bool clustered = true;
  std::vector<double> rates, residuals;  ///< In the replicates.

  [[nodiscard]] double gap() const { return rate - mean_probability; }
  [[nodiscard]] double rate_se() const { return std::sqrt(variance(rates, 1)); }
  [[nodiscard]] double effective_count(double alpha) const {
    if (!clustered || clusters < 2 || !(rate_se() > 0)) return design_count;
    const double narrowing = normal_critical(alpha) / student_critical(alpha, clusters - 1);
    const double by_spread = rate * (1 - rate) * std::pow(narrowing / rate_se(), 2);
    const double freedom =
        std::max(1.0, std::min(by_spread * std::min(rate, 1 - rate), even_clusters - 1));
    const double proven = std::min(by_spread, count) *
                          std::pow(1 - 2 / (9 * freedom) - 1.645 * std::sqrt(2 / (9 * freedom)), 3);
    return std::max(1.0, std::min(std::max(design_count, proven), by_spread));
  }
};

std::vector<BinRows> fill_bins(const Sample& sample, const Edges& edges, const Rule& primary) {
  const std::vector<Row> rows = rows_of(sample, true);
  std::vector<BinRows> bins(edges.inner.size() + 1);
  for (const Row& row : rows) bins[edges.bin_of(row)].rows.push_back(row);
  for (const Row& row : rows_of(sample, false)) ++bins[edges.bin_of(row)].unresolved;
  const double rho = correlation(rows, Edges(primary, rows));
  for (BinRows& bin : bins) {
    if (bin.rows.empty()) continue;
    std::map<std::int64_t, double> sizes;
    double sum = 0, squares = 0;
    for (const Row& row : bin.rows) {
      squares += 2 * sizes[row.question]++ + 1;
      bin.events += row.outcome;
      sum += row.p();
      bin.on_edge += std::ranges::binary_search(edges.inner, row.tick) ? 1 : 0;
    }
    const double n = bin.count = static_cast<double>(bin.rows.size());
    bin.clusters = static_cast<double>(sizes.size());
    bin.design_count = sizes.size() == 1 ? 1 : n / (1 + rho * (squares / n - 1));
    bin.even_clusters = n * n / squares;
    bin.rate = bin.events / n;
    bin.mean_probability = sum / n;
    bin.share = n / static_cast<double>(rows.size());
  }
  return bins;
}

void resample(std::vector<BinRows>& bins, const Plan& plan) {
  for (int replicate = 0; replicate < plan.replicates; ++replicate) {
    std::map<std::int64_t, int> weights;
    double total = 0;
    for (BinRows& bin : bins) {
      double count = 0, events = 0, residual = 0;
      for (const Row& row : bin.rows) {
        const auto [entry, is_new] = weights.try_emplace(row.question);
        if (is_new) entry->second = weight(plan.seed, row.question, replicate);
        count += entry->second;
        events += entry->second * row.outcome;
        residual += entry->second * (row.outcome - row.p());
      }
      if (count > 0) bin.rates.push_back(events / count);
      bin.residuals.push_back(residual);
      total += count;
    }
    for (BinRows& bin : bins) bin.residuals.back() = total > 0 ? bin.residuals.back() / total : NAN;
  }
}

void add_bin_estimates(const BinRows& bin, const Plan& plan, Rows& table) {
  const double effective = bin.effective_count(1 - plan.confidence);
  table.add({{"count", bin.count},
             {"events", bin.events},
             {"unresolved", bin.unresolved},
             {"clusters", bin.clusters},
             {"effective_count", effective},
             {"on_edge", bin.on_edge},
             {"mean_probability", bin.mean_probability},
             {"event_rate", bin.rate},
             {"gap", bin.gap()},
             {"flip", bin.count > 0 ? 1 / bin.count : NAN}});
  const char* support = effective < static_cast<double>(plan.min_support) ? "sparse" : "ok";
  table.texts["support"].emplace_back(bin.count > 0 ? support : "empty");
}

void add_bin_intervals(const BinRows& bin, double filled_bins, const Plan& plan, Rows& table) {
  const double alpha = 1 - plan.confidence;
  const double band_alpha = alpha / filled_bins;
  const double count = bin.effective_count(alpha);
  const double band_count = bin.effective_count(band_alpha);
  table.add({{"rate_low", wilson_low(bin.rate, count, alpha)},
             {"rate_high", 1 - wilson_low(1 - bin.rate, count, alpha)},
             {"band_low", clopper_pearson_low(bin.rate, band_count, band_alpha)},
             {"band_high", 1 - clopper_pearson_low(1 - bin.rate, band_count, band_alpha)},
             {"rate_se", bin.rate_se()},
             {"percentile_low", quantile(bin.rates, alpha / 2)},
             {"percentile_high", quantile(bin.rates, 1 - alpha / 2)}});
}

void add_edges(const Edges& edges, Rows& table) {
  for (std::size_t at = 0; at <= edges.inner.size(); ++at) {
    table.add(
        {{"bin", static_cast<double>(at + 1)},
         {"lower", static_cast<double>(at > 0 ? edges.inner[at - 1] : 0) / 1e9},
         {"upper", static_cast<double>(at < edges.inner.size() ? edges.inner[at] : kOne) / 1e9}});
  }
}

/// `bins` are those that are not empty, here and below.
void add_rule_estimates(const std::vector<BinRows>& bins, const Plan& plan, Rows& table) {
  double total = 0, base_rate = 0;
  for (const BinRows& bin : bins) {
    total += bin.count;
    base_rate += bin.share * bin.rate;
  }
  double ece = 0, max_gap = 0, reliability = 0, resolution = 0, debiased = 0;
  double within_variance = 0, within_covariance = 0;
  for (const BinRows& bin : bins) {
    ece += bin.share * std::fabs(bin.gap());
    max_gap = std::max(max_gap, std::fabs(bin.gap()));
    reliability += bin.share * std::pow(bin.gap(), 2);
    resolution += bin.share * std::pow(bin.rate - base_rate, 2);
    for (const Row& row : bin.rows) {
      within_variance += std::pow(row.p() - bin.mean_probability, 2) / total;
      within_covariance += 2 * (row.p() - bin.mean_probability) * (row.outcome - bin.rate) / total;
    }
    const double effective = bin.effective_count(1 - plan.confidence);
    if (effective < 2) continue;
    debiased += bin.share * (std::pow(bin.gap(), 2) - bin.rate * (1 - bin.rate) / (effective - 1));
  }
  const auto [smallest, largest] = std::ranges::minmax_element(bins, {}, &BinRows::count);
  table.add({{"smallest_count", smallest->count},
             {"largest_count", largest->count},
             {"ece", ece},
             {"rmsce", std::sqrt(reliability)},
             {"max_gap", max_gap},
             {"reliability", reliability},
             {"resolution", resolution},
             {"within_variance", within_variance},
             {"within_covariance", within_covariance},
             {"debiased_rmsce", std::sqrt(std::max(0.0, debiased))}});
}

void add_rule_intervals(const std::vector<BinRows>& bins, const Plan& plan, Binned& tables) {
  Rows& table = tables.rule;
  std::vector<double> deviations(plan.replicates), errors(plan.replicates);
  std::set<std::int64_t> questions;
  double lifted = 0;
  for (std::size_t at = 0; at < bins.size(); ++at) {
    const BinRows& bin = bins[at];
    for (const Row& row : bin.rows) questions.insert(row.question);
    std::vector pilot(bin.residuals.begin(),
                      bin.residuals.begin() + std::min<std::int64_t>(plan.replicates, 512));
    std::erase_if(pilot, [](double value) { return std::isnan(value); });
    const double implied = bin.share * bin.share * bin.mean_probability *
                           (1 - bin.mean_probability) / bin.design_count;
    const double lacking = std::max(0.0, implied - variance(pilot, 0));
    lifted += lacking;
    for (int b = 0; b < plan.replicates; ++b) {
      deviations[b] += std::fabs(bin.residuals[b] - bin.share * bin.gap() +
                                 std::sqrt(lacking) * noise(plan.seed, at, b));
      errors[b] += std::fabs(bin.residuals[b]);
    }
  }
  for (auto* values : {&deviations, &errors})
    std::erase_if(*values, [](double x) { return std::isnan(x); });
  const double alpha = 1 - plan.confidence;
  const double ece = table.numbers.at("ece")[0];
  const double error = std::sqrt(variance(errors, 0) + lifted);
  const double one = 1 / static_cast<double>(1 + deviations.size());
  double p = one;
  for (const double deviation : deviations) {
    p += deviation >= ece ? one : 0;
    tables.tied += std::fabs(deviation - ece) < 1e-7 ? one : 0;
  }
  table.add({{"ece_noise", mean(deviations)},
             {"ece_low", std::max(0.0, ece - quantile(deviations, 1 - alpha / 2))},
             {"ece_high", std::min(1.0, ece + normal_critical(alpha) * error)},
             {"p_value", questions.size() < kLeastClusters ? NAN : p}});
  if (deviations.empty()) table.blank({"ece_low", "ece_high", "p_value"});
}

void add_bin_counts(const Rule& rule, Binned& tables) {
  const std::vector<std::string>& support = tables.bins.texts.at("support");
  const auto bins = static_cast<double>(support.size());
  tables.rule.add({{"bins_requested", rule.count > 0 ? rule.count : bins},
                   {"bins", bins},
                   {"empty_bins", static_cast<double>(std::ranges::count(support, "empty"))},
                   {"sparse_bins", static_cast<double>(std::ranges::count(support, "sparse"))}});
}

}  // namespace

std::string Rule::name() const {
  std::string text = kind;
  if (count > 0) text += fmt::format(":{}", count);
  if (!given.empty()) text += fmt::format(":{}", fmt::join(given, "/"));
  return left ? text + ":left" : text;
}

Plan plan_of(const std::vector<Rule>& rules) {
  std::vector<std::string> swept(rules.size() - 1);
  std::transform(rules.begin() + 1, rules.end(), swept.begin(), std::mem_fn(&Rule::name));
  Plan plan = only_rule(rules[0].name());
  plan.sweep = fmt::to_string(fmt::join(swept, ","));
  return plan;
}

Edges::Edges(const Rule& rule, const std::vector<Row>& rows) : left(rule.left) {
  const std::string& kind = rule.kind;
  const int count = rule.count;
  std::set<std::int64_t> edges;
  for (const double edge : rule.given) edges.insert(std::llrint(1e9 * edge));
  const auto last = static_cast<double>(rows.size()) - 1;
  for (int j = 1; j < count && kind == "width"; ++j) edges.insert(std::llrint(1e9 * j / count));
  for (int j = 1; j < count && kind == "quantile" && !rows.empty(); ++j) {
    const double rank = left ? std::ceil(last * j / count) : std::floor(last * j / count);
    const std::int64_t edge = rows[static_cast<std::size_t>(rank)].tick;
    if (edge != (left ? rows.front() : rows.back()).tick) edges.insert(edge);
  }
  std::vector<double> inside;
  for (const Row& row : rows) {
    if (row.tick > 0 && row.tick < kOne) inside.push_back(row.p());
  }
  const auto log_odds = [](double p) { return std::log(p / (1 - p)); };
  for (int j = 1; j < count && kind == "logit" && !inside.empty() && inside[0] < inside.back(); ++j)
    edges.insert(std::llrint(
        1e9 /
        (1 + std::exp(-std::lerp(log_odds(inside[0]), log_odds(inside.back()), 1.0 * j / count)))));
  if (kind == "decades") edges.insert(kOne / 2);
  for (std::int64_t edge = kOne / 10; edge > 0 && kind == "decades" && !inside.empty();
       edge /= 10) {
    const std::int64_t least = std::llrint(1e9 * inside[0]),
                       greatest = std::llrint(1e9 * inside.back());
    if (left ? least < edge : least <= edge) edges.insert(edge);
    if (left ? greatest >= kOne - edge : greatest > kOne - edge) edges.insert(kOne - edge);
  }
  const std::vector<double> fit = kind == "isotonic" ? isotonic_fit(rows) : std::vector<double>();
  for (std::size_t at = 1; at < rows.size(); ++at) {
    const bool parts = kind == "isotonic"
                           ? fit[at] != fit[at - 1]
                           : kind == "distinct" && rows[at].tick != rows[at - 1].tick;
    if (parts) edges.insert(rows[left ? at : at - 1].tick);
  }
  inner.assign(edges.begin(), edges.end());
}

std::size_t Edges::bin_of(const Row& row) const {
  return (left ? std::ranges::upper_bound(inner, row.tick)
               : std::ranges::lower_bound(inner, row.tick)) -
         inner.begin();
}

Binned bin(const Sample& sample, const Rule& rule, Plan plan,
           const std::optional<Rule>& primary_rule) {
  const bool fitted = rule.kind == "isotonic";
  const bool primary = rule.name() == plan.bins;
  if (fitted) plan.replicates = 0;
  const Edges edges(rule, rows_of(sample, true));
  std::vector<BinRows> bins = fill_bins(sample, edges, primary_rule.value_or(rule));
  for (BinRows& bin : bins) bin.clustered = plan.input.cluster != "none";
  resample(bins, plan);
  std::vector<BinRows> filled = bins;
  std::erase_if(filled, [](const BinRows& bin) { return bin.rows.empty(); });

  Binned tables;
  add_edges(edges, tables.bins);
  for (const BinRows& bin : bins) {
    tables.bins.add({{"primary", primary ? 1 : 0}});
    add_bin_estimates(bin, plan, tables.bins);
    add_bin_intervals(bin, static_cast<double>(filled.size()), plan, tables.bins);
  }
  tables.rule.add({{"primary", primary ? 1 : 0}});
  add_bin_counts(rule, tables);
  if (!filled.empty()) {
    add_rule_estimates(filled, plan, tables.rule);
    add_rule_intervals(filled, plan, tables);
  }
  if (!primary) tables.bins.blank({"percentile_low", "percentile_high"});
  if (fitted) tables.bins.blank({"rate_low", "rate_high", "band_low", "band_high"});
  if (fitted) tables.rule.blank({"debiased_rmsce"});
  return tables;
}

}  // namespace calsweep::test::reference
