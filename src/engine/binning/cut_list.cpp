#include "engine/binning/cut_list.hpp"

#include <algorithm>
#include <numeric>

#include "engine/binning/isotonic.hpp"
#include "engine/binning/strata.hpp"

namespace calsweep::engine {
namespace {

/// Cuts around the nearest resolved tick on each side of the boundary before tally `start`. An
/// isotonic edge there is one of the two.
void cut_both_edges(const PageTallies& page, std::size_t start, std::vector<std::uint32_t>& cuts) {
  const auto cut_if_resolved = [&](std::size_t at) {
    if (page.tallies[at].no + page.tallies[at].yes == 0) return false;
    cuts.insert(cuts.end(), {page.positions[at], page.positions[at] + 1});
    return true;
  };
  for (std::size_t at = start; at > 0 && !cut_if_resolved(at - 1);) --at;
  for (std::size_t at = start; at < page.tallies.size() && !cut_if_resolved(at);) ++at;
}

}  // namespace

CutList::CutList(std::span<const Rule* const> rules) : most_single_ticks_(kMostDiscreteTicks) {
  for (Tick tick = kTicksInOne; tick > 0; --tick) {
    tick = std::max(stratum_start(tick, kFineStrataBits), Tick{1});
    ticks_.push_back(tick);
  }
  for (Tick tick = 0; tick < kTicksInOne; tick += Tick{1} << kSmoothGridBits) {
    ticks_.push_back(tick);
  }
  for (const Rule* rule : rules) {
    for (const Tick edge : rule->edges) ticks_.insert(ticks_.end(), {edge, edge + 1});
    if (rule->kind == RuleKind::isotonic) isotonic_edges_ = true;
    if (rule->kind == RuleKind::distinct) most_single_ticks_ = kMaxBins;
    for (std::uint32_t j = 1; rule->kind == RuleKind::quantile && j < rule->requested; ++j) {
      fractions_[rule->left_closed ? 1 : 0].push_back({j, rule->requested});
    }
  }
  std::ranges::sort(ticks_);
  ticks_.erase(std::unique(ticks_.begin(), ticks_.end()), ticks_.end());
  for (auto& fractions : fractions_) {
    std::ranges::sort(fractions, [](Fraction a, Fraction b) { return a.j * b.k < b.j * a.k; });
    const auto same = [](Fraction a, Fraction b) { return a.j * b.k == b.j * a.k; };
    fractions.erase(std::unique(fractions.begin(), fractions.end(), same), fractions.end());
  }
}

std::uint64_t CutList::most_segments() const {
  constexpr std::uint64_t kIsotonicBlocksInPage = 16;
  return ticks_.size() + 2 * (fractions_[0].size() + fractions_[1].size()) + most_single_ticks_ +
         kernels::kPages * kIsotonicBlocksInPage * (isotonic_edges_ ? 3 : 1);
}

void CutList::add_cuts(const PageTallies& page, std::vector<std::uint32_t>& cuts) const {
  const std::uint32_t origin = page.positions[0] / kernels::kPageTicks * kernels::kPageTicks;
  for (auto tick = std::ranges::lower_bound(ticks_, page.page_start);
       tick != ticks_.end() && *tick - page.page_start < kernels::kPageTicks; ++tick) {
    cuts.push_back(origin + (*tick - page.page_start));
  }
  // The whole slice's isotonic blocks are unions of its pages' blocks.
  for (const std::uint32_t start : isotonic_starts(page.tallies)) {
    cuts.push_back(page.positions[start]);
    if (isotonic_edges_) cut_both_edges(page, start, cuts);
  }
  if (isotonic_edges_) {
    cut_both_edges(page, 0, cuts);
    cut_both_edges(page, page.tallies.size(), cuts);
  }
  if (page.resolved == 0) return;
  add_rank_cuts(page, false, cuts);
  add_rank_cuts(page, true, cuts);
}

void CutList::add_rank_cuts(const PageTallies& page, bool left_closed,
                            std::vector<std::uint32_t>& cuts) const {
  const auto& fractions = fractions_[left_closed ? 1 : 0];
  const auto rank_of = [&](Fraction fraction) {
    return quantile_rank(page.resolved, fraction.j, fraction.k, left_closed);
  };
  std::uint64_t passed = page.resolved_before;
  std::size_t next = 0;
  for (auto fraction = std::ranges::lower_bound(fractions, passed, {}, rank_of);
       fraction != fractions.end() && rank_of(*fraction) < page.resolved_through; ++fraction) {
    for (const std::uint64_t rank = rank_of(*fraction); passed <= rank; ++next) {
      passed += page.tallies[next].no + page.tallies[next].yes;
    }
    cuts.push_back(page.positions[next - 1]);
    if (next < page.positions.size()) cuts.push_back(page.positions[next]);
  }
}

}  // namespace calsweep::engine
