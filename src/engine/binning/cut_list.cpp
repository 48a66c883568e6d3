#include "engine/binning/cut_list.hpp"

#include <algorithm>

#include "engine/binning/strata.hpp"

namespace calsweep::engine {

CutList::CutList(std::span<const Rule* const> rules) : most_single_ticks_(kMostDiscreteTicks) {
  for (Tick tick = kTicksInOne; tick > 0; --tick) {
    tick = std::max(stratum_start(tick, kFineStrataBits), Tick{1});
    ticks_.push_back(tick);
  }
  for (Tick tick = 0; tick < kTicksInOne; tick += Tick{1} << kSmoothGridBits) {
    ticks_.push_back(tick);
  }
  std::vector<Tick> first_ticks;
  for (const Rule* rule : rules) {
    for (const Tick edge : rule->edges) {
      ticks_.insert(ticks_.end(), {edge, edge + 1});
      first_ticks.push_back(rule->left_closed ? edge : edge + 1);
    }
    if (rule->kind == RuleKind::logit) {
      logit_rules_.push_back(*rule);
      logit_edges_ += rule->requested;
    }
    if (rule->kind == RuleKind::isotonic) isotonic_edges_ = true;
    if (rule->kind == RuleKind::distinct) most_single_ticks_ = kMaxBins;
    for (std::uint32_t j = 1; rule->kind == RuleKind::quantile && j < rule->requested; ++j) {
      fractions_[rule->left_closed ? 1 : 0].push_back({j, rule->requested});
    }
  }
  std::ranges::sort(first_ticks);
  fixed_edges_ = std::unique(first_ticks.begin(), first_ticks.end()) - first_ticks.begin();
  std::ranges::sort(ticks_);
  ticks_.erase(std::unique(ticks_.begin(), ticks_.end()), ticks_.end());
  for (auto& fractions : fractions_) {
    std::ranges::sort(fractions, [](kernels::QuantileEdge a, kernels::QuantileEdge b) {
      return a.j * b.k < b.j * a.k;
    });
    const auto same = [](kernels::QuantileEdge a, kernels::QuantileEdge b) {
      return a.j * b.k == b.j * a.k;
    };
    fractions.erase(std::unique(fractions.begin(), fractions.end(), same), fractions.end());
  }
}

std::uint64_t CutList::most_segments() const {
  constexpr std::uint64_t kIsotonicBlocksInPage = 16;
  return ticks_.size() + 2 * (fractions_[0].size() + fractions_[1].size() + logit_edges_) +
         most_single_ticks_ + kernels::kPages * kIsotonicBlocksInPage * (isotonic_edges_ ? 3 : 1);
}

std::uint64_t CutList::most_edges() const {
  const bool follows_rows = isotonic_edges_ || most_single_ticks_ > kMostDiscreteTicks;
  return fixed_edges_ + logit_edges_ + fractions_[0].size() + fractions_[1].size() +
         (follows_rows ? kMaxBins : 0);
}

std::vector<Tick> CutList::ticks_within(Reach reach) const {
  std::vector<Tick> ticks;
  for (const Rule& rule : logit_rules_) {
    for (const Tick edge : rule.edges_within(reach)) ticks.insert(ticks.end(), {edge, edge + 1});
  }
  std::ranges::sort(ticks);
  ticks.erase(std::unique(ticks.begin(), ticks.end()), ticks.end());
  return ticks;
}

kernels::CutPlan CutList::on(kernels::Inputs& inputs) const {
  const auto size = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  return {inputs(ticks_),
          size(ticks_),
          {inputs(fractions_[0]), inputs(fractions_[1])},
          {size(fractions_[0]), size(fractions_[1])},
          most_single_ticks_,
          isotonic_edges_};
}

}  // namespace calsweep::engine
