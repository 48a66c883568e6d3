#include "engine/binning/binning.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "calsweep/error.hpp"
#include "engine/binning/isotonic.hpp"

namespace calsweep::engine {
namespace {

std::vector<Tick> quantile_edges(const Rule& rule, const Profile& profile) {
  std::vector<Tick> edges;
  const kernels::Segment& whole = profile.whole();
  const Tick dropped = rule.left_closed ? whole.first : whole.last;
  for (std::uint32_t j = 1; j < rule.requested && profile.size() > 0; ++j) {
    const Tick edge = profile.tick_at_rank(
        kernels::QuantileEdge{j, rule.requested}.rank(profile.rows().all(), rule.left_closed));
    if (edge != dropped && (edges.empty() || edge != edges.back())) edges.push_back(edge);
  }
  return edges;
}

/// The edges that start a bin at each of these segments.
std::vector<Tick> edges_before(const std::vector<std::uint32_t>& starts, const Rule& rule,
                               const Profile& profile) {
  std::vector<Tick> edges;
  edges.reserve(starts.size());
  for (const std::uint32_t start : starts) {
    edges.push_back(rule.left_closed ? profile.segments()[start].first
                                     : profile.segments()[start - 1].last);
  }
  return edges;
}

std::vector<Tick> distinct_edges(const Rule& rule, const Profile& profile) {
  if (profile.whole().distinct > kMaxBins) {
    throw InputError(fmt::format(
        "The rule {} would make {} bins, and the limit is {}. Round the forecasts with --decimals "
        "3, or use quantile or isotonic bins.",
        rule.name, profile.whole().distinct, kMaxBins));
  }
  std::vector<std::uint32_t> starts(std::max(profile.size(), 1U) - 1);
  std::iota(starts.begin(), starts.end(), 1);
  return edges_before(starts, rule, profile);
}

/// 0 and 1 have segments of their own.
Reach reach_of(const Profile& profile) {
  const std::span<const kernels::Segment> segments = profile.segments();
  const std::size_t outer = std::min<std::size_t>(2, segments.size());
  Reach reach;
  for (const kernels::Segment& segment : segments.first(outer)) reach.add(segment.first);
  for (const kernels::Segment& segment : segments.last(outer)) reach.add(segment.last);
  return reach;
}

std::vector<Tick> inner_edges(const Rule& rule, const Profile& profile) {
  switch (rule.kind) {
    case RuleKind::quantile:
      return quantile_edges(rule, profile);
    case RuleKind::distinct:
      return distinct_edges(rule, profile);
    case RuleKind::isotonic:
      return edges_before(isotonic_starts(profile.segments()), rule, profile);
    case RuleKind::logit:
    case RuleKind::decades:
      return rule.edges_within(reach_of(profile));
    default:
      return rule.edges;
  }
}

}  // namespace

Binning apply_rule(const Rule& rule, const Profile& profile) {
  const std::vector<Tick> edges = inner_edges(rule, profile);
  Binning binning = {&rule, std::vector<Bin>(edges.size() + 1)};
  OpenCount below;
  for (std::size_t at = 0; at <= edges.size(); ++at) {
    Bin& bin = binning.bins[at];
    const bool last = at == edges.size();
    bin.lower = at == 0 ? 0 : edges[at - 1];
    bin.upper = last ? kTicksInOne : edges[at];
    const Tick end = rule.left_closed && !last ? bin.upper : bin.upper + 1;
    bin.from = at == 0 ? 0 : binning.bins[at - 1].to;
    bin.to = profile.segments_below(end);
    const OpenCount before = std::exchange(below, profile.unresolved_below(end));
    bin.unresolved = {below.rows - before.rows, below.mass - before.mass};
    if (bin.empty() || (rule.left_closed ? at == 0 : last)) continue;
    const std::uint32_t outer = rule.left_closed ? bin.from : bin.to - 1;
    if (profile.segments()[outer].first == (rule.left_closed ? bin.lower : bin.upper))
      bin.on_edge = profile.rows(outer, outer + 1).all();
  }
  return binning;
}

}  // namespace calsweep::engine
