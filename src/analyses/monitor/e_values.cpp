#include "analyses/monitor/e_values.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "analyses/monitor/tempering.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

/// Each is staked for and against both directions, with that share of the wealth.
struct Stake {
  double size, share;
};
constexpr Stake kStakes[] = {{0.025, 1.0 / 12}, {0.05, 1.0 / 12}, {0.1, 2.0 / 12},
                             {0.2, 3.0 / 12},   {0.4, 3.0 / 12},  {0.8, 2.0 / 12}};
/// The rest is held back for bettors who start later.
constexpr double kStakedAtOnce = 2.0 / 3;

DeadlineBlocks blocks_for(std::span<const engine::SampledCluster> sample) {
  std::vector<Time> deadlines(sample.size());
  std::ranges::transform(sample, deadlines.begin(), &engine::SampledCluster::deadline);
  if (deadlines.empty()) return {DeadlineBlocks::kMostBits, 0, 1};
  std::ranges::sort(deadlines);
  // A mistyped year must not make the blocks long.
  const Time low = deadlines[deadlines.size() / 20],
             high = deadlines.rbegin()[deadlines.size() / 20];
  const Time first = std::max(deadlines.front(), low - (high - low));
  const Time last = std::min(deadlines.back(), high + (high - low));
  int bits = DeadlineBlocks::kLeastBits;
  const auto size = [&] { return (last >> bits) - (first >> bits) + 1; };
  while (bits < DeadlineBlocks::kMostBits && size() > DeadlineBlocks::kMost) ++bits;
  return {bits, first >> bits,
          static_cast<std::uint32_t>(std::min<std::int64_t>(size(), DeadlineBlocks::kMost))};
}

/// Each length of block has an equal part of the wealth that is held back, which its first kMost
/// blocks share. A block's start is also that of any longer blocks that begin with it.
double share_that_starts(const DeadlineBlocks& blocks, std::size_t block) {
  constexpr int kLengths = DeadlineBlocks::kMostBits - DeadlineBlocks::kLeastBits + 1;
  const int longer =
      std::min(std::countr_zero(blocks.first + block), DeadlineBlocks::kMostBits - blocks.bits);
  return (1 - kStakedAtOnce) * (1 + longer) / (kLengths * DeadlineBlocks::kMost);
}

/// With a stake s, exp(s payoff - s^2 variance / 2) has a mean of at most 1 under calibration
/// (Delyon 2009).
double wealth_from(const Payoffs& payoffs, const std::array<double, kDirections>& effects) {
  constexpr double kGreatestLog = 600;
  double wealth = 0;
  for (std::size_t direction = 0; direction < kDirections; ++direction) {
    for (const auto [size, share] : kStakes) {
      for (const double stake : {size, -size}) {
        const double gain = stake *
                            (payoffs[direction] - stake / 2 * payoffs[kDirections + direction]) /
                            effects[direction];
        wealth += share * portable_exp(std::clamp(gain, -kGreatestLog, kGreatestLog));
      }
    }
  }
  return wealth / (2 * kDirections);
}

}  // namespace

Bets::Bets(std::span<const engine::ResampledSlice> slices, engine::Round& round)
    : slices_(slices),
      round_(round),
      blocks_(blocks_for(round.batch.rows.time_sample)),
      payoffs_(round.totals<kernels::Exact<Payoffs>>(slices.size() * blocks_.size)) {
  std::vector<double> per_mass;
  for (const engine::ResampledSlice& slice : slices)
    per_mass.push_back(
        kernels::unit_below_one(static_cast<double>(slice.bins.profile->whole().mass())));
  round.steps.add(SumBets{{static_cast<std::uint32_t>(slices.size())},
                          {round.inputs()(ForecastTable::list())},
                          round.input(std::move(per_mass)),
                          blocks_,
                          payoffs_});
}

double Bets::e_value(std::size_t slice, const SliceTimes& times) const {
  const auto own = round_[payoffs_].subspan(slice * blocks_.size, blocks_.size);
  const auto has_bets = [&](std::size_t block) { return own[block][kDirections] > 0; };
  std::size_t first = 0, end = own.size();
  while (first < end && !has_bets(first)) ++first;
  if (first == end) return 1;
  while (!has_bets(end - 1)) --end;
  std::vector<Payoffs> before(1);
  for (std::size_t block = first; block < end; ++block)
    before.push_back(before.back() + own[block].values() / SumBets::kUnit);

  std::array<double, kDirections> effects = {1, 1};
  if (times.cells != nullptr) {
    effects = design_effects(before, std::ldexp(times.mean_wait, -blocks_.bits),
                             static_cast<double>(slices_[slice].support.clusters));
  }
  double e_value = 0, share = kStakedAtOnce;
  for (std::size_t block = first; block < end; ++block) {
    if (block > first) share += share_that_starts(blocks_, block);
    if (has_bets(block))
      e_value +=
          std::exchange(share, 0) * wealth_from(before.back() - before[block - first], effects);
  }
  return e_value;
}

std::vector<double> Bets::e_values(std::span<const SliceTimes> times, int threads) const {
  std::vector<double> values(slices_.size());
  runtime::parallel_for(values.size(), threads,
                        [&](std::size_t at, int) { values[at] = e_value(at, times[at]); });
  return values;
}

}  // namespace calsweep::analyses
