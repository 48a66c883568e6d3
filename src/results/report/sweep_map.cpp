#include "results/report/sweep_map.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/rule.hpp"

namespace calsweep::results::report {
namespace {

using Bins = std::span<const BinRow>;

/// So that a page stays small. A sweep with more has only some of its rules drawn.
constexpr std::size_t kMostRuns = 60'000;

std::vector<Bins> by_rule(Bins bins) {
  std::vector<Bins> rules;
  for (std::size_t first = 0, end = 1; first < bins.size(); first = end++) {
    while (end < bins.size() && bins[end].bin > 1) ++end;
    rules.push_back(bins.subspan(first, end - first));
  }
  return rules;
}

/// "width:K:left" for "width:10:left". Other rules are kinds of their own.
std::string kind_of(const std::string& rule) {
  const std::size_t count = rule.find(':') + 1;
  if (count == 0 || rule.starts_with("edges") || rule.compare(count, 4, "left") == 0) return rule;
  return rule.substr(0, count) + 'K' + rule.substr(std::min(rule.find(':', count), rule.size()));
}

/// 1, 2 or 5 times a power of ten, so that the shades reach nine in ten of the supported gaps.
double shade_width_for(Bins bins) {
  const bool any_supported = std::ranges::count(bins, "ok", &BinRow::support) > 0;
  std::vector<double> sizes = {1e-9};
  for (const BinRow& bin : bins) {
    if (bin.has_point() && (bin.support == "ok" || !any_supported))
      sizes.push_back(std::abs(bin.gap));
  }
  const auto ninth = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 9 / 10);
  std::ranges::nth_element(sizes, ninth);
  const double least = std::max(*ninth, 1e-9) / SweepMap::kShades;
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// Calls `visit(bin, first, end)` for each bin that has any steps.
void for_each_shown(Bins bins, const AxisRange& axis, const auto& visit) {
  const auto step_at = [&](double edge) {
    return static_cast<int>(std::lround(std::clamp(axis.place(edge), 0.0, 1.0) * SweepMap::kSteps));
  };
  for (const BinRow& bin : bins) {
    const int first = step_at(bin.lower), end = step_at(bin.upper);
    if (first < end) visit(bin, first, end);
  }
}

SweepMap::Row row_of(Bins bins, const AxisRange& axis, double shade_width) {
  SweepMap::Row row = {bins[0].rule, std::ssize(bins), bins[0].primary != 0, {}};
  for_each_shown(bins, axis, [&](const BinRow& bin, int first, int end) {
    SweepMap::Run run = {first, end, 0, SweepMap::Support::empty};
    if (bin.has_point()) {
      constexpr double kMost = SweepMap::kShades;
      run.shade = static_cast<int>(std::lround(std::clamp(bin.gap / shade_width, -kMost, kMost)));
      run.support = bin.support == "ok" ? SweepMap::Support::ok : SweepMap::Support::sparse;
    }
    if (row.runs.empty() || row.runs.back().shade != run.shade ||
        row.runs.back().support != run.support) {
      row.runs.push_back(run);
    }
    row.runs.back().end = end;
  });
  return row;
}

}  // namespace

SweepMap::SweepMap(std::span<const BinRow> bins) : shade_width(shade_width_for(bins)) {
  const std::vector<Bins> all = by_rule(bins);
  rules = all.size();
  const auto is_for_tails = [](Bins own) { return is_rule_for_tails(own[0].rule); };
  if (std::ranges::any_of(all, is_for_tails)) {
    std::vector<BinRow> of_tails;
    for (const Bins own : all) {
      if (!is_for_tails(own)) continue;
      of_tails.emplace_back().lower = own.front().upper;
      of_tails.emplace_back().lower = own.back().lower;
    }
    axis = log_odds_range(of_tails);
    // The outer bins get a decade to be seen in.
    axis = {axis.low / 10, 1 - (1 - axis.high) / 10, axis.decimals + 1, true};
  } else {
    axis = fitted_range(bins, {});
  }

  double judged = 0;
  std::size_t runs = 0;
  std::vector<std::pair<std::string, std::vector<Bins>>> kinds;
  for (const Bins own : all) {
    runs += std::min<std::size_t>(own.size(), kSteps);
    judged += own[0].rule.starts_with("isotonic") ? 0 : 1;
    for_each_shown(own, axis, [&](const BinRow& bin, int first, int end) {
      for (int step = first; step < end && bin.support == "ok"; ++step) {
        above[step] += bin.rate_low > bin.mean_probability ? 1 : 0;
        below[step] += bin.rate_high < bin.mean_probability ? 1 : 0;
      }
    });
    const std::string kind = kind_of(own[0].rule);
    auto found = std::ranges::find(kinds, kind, [](const auto& known) { return known.first; });
    if (found == kinds.end()) found = kinds.insert(found, {kind, {}});
    found->second.push_back(own);
  }
  for (auto* shares : {&above, &below}) {
    for (double& share : *shares) share /= std::max(judged, 1.0);
  }

  const std::size_t stride = runs / kMostRuns + 1;
  panels.push_back({"Primary rule", false, {row_of(all[0], axis, shade_width)}});
  rules_drawn = 1;
  Panel others = {"Other rules", false, {}};
  for (auto& [kind, own] : kinds) {
    if (own.size() == 1 && own[0][0].primary != 0) continue;
    const auto requested = [](Bins rule) {
      return std::strtol(&rule[0].rule[rule[0].rule.find(':') + 1], nullptr, 10);
    };
    Panel& panel = own.size() > 1 ? panels.emplace_back(Panel{kind, true, {}}) : others;
    if (panel.is_series) std::ranges::sort(own, {}, requested);
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (at % stride != 0 && own[at][0].primary == 0) continue;
      Row& row = panel.rows.emplace_back(row_of(own[at], axis, shade_width));
      if (panel.is_series) row.bins = requested(own[at]);
      rules_drawn += row.is_primary ? 0 : 1;
    }
  }
  if (!others.rows.empty()) panels.push_back(std::move(others));
}

}  // namespace calsweep::results::report
