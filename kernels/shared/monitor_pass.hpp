// Bets against calibration, one on each cluster, whose winnings make an e-value.
#pragma once

#include "kernels/shared/cluster_rows.hpp"
#include "kernels/shared/entries.hpp"

namespace calsweep::kernels {

/// The logarithm of each bettor's wealth: [direction][sign][stake]. The directions are the mean gap
/// and the slope.
struct Wealth {
  static constexpr std::uint32_t kStakes = 6, kBettors = 4 * kStakes;
  static constexpr double kLeastStake = 0.025;  ///< Each is twice the one before.
  static constexpr double kOne = 0x1p27;
  std::uint64_t logs[kBettors];
};

/// A bet rests on the cluster's first rows for its first deadline. They are known before any of its
/// outcomes, and no later look at the archive changes them.
struct MonitorPass {
  CALSWEEP_HOST_DEVICE void operator()(const ClusterRows& cluster, std::uint64_t* counters) const {
    Order first = {};
    std::uint64_t mass = 0;
    cluster.for_each([&](const LinkedRow& linked) {
      const Order own = order_of(linked.row);
      if (linked.row.weight == 0 || own < first) return;
      mass = (own == first ? mass : 0) + linked.mass;
      first = own;
    });
    if (mass == 0) return;
    ExactSums<2> payoffs;
    cluster.for_each([&](const LinkedRow& linked) {
      if (linked.row.weight == 0 || order_of(linked.row) != first) return;
      const Tick tick = tick_of(linked.row.key);
      const double residual = (linked.row.key & 1U) - static_cast<std::int32_t>(tick) * 1e-9;
      const double lean = fmin(1.0, fmax(-1.0, (log_loss(tick, false) - log_loss(tick, true)) / 2));
      payoffs.add({residual, lean * residual},
                  static_cast<double>(linked.mass) / static_cast<double>(mass), 4);
    });
    Wealth& wealth = reinterpret_cast<Wealth*>(counters)[cluster.any().slice];
    CALSWEEP_LANES
    for (std::uint32_t bettor = 0; bettor < Wealth::kBettors; ++bettor) {
      const double stake = Wealth::kLeastStake * (1 << bettor % Wealth::kStakes) *
                           (bettor / Wealth::kStakes % 2 == 0 ? 1 : -1);
      const double payoff = bettor < Wealth::kBettors / 2 ? payoffs.of[0] : payoffs.of[1];
      add(wealth.logs[bettor], nearest_counter(portable_log(1 + stake * payoff) * Wealth::kOne));
    }
  }

 private:
  /// The greater, the earlier.
  using Order = UInt128;
  CALSWEEP_HOST_DEVICE static Order order_of(const Row& row) {
    return Order{earliness(row.deadline)} << 64 | earliness(row.time);
  }
};

}  // namespace calsweep::kernels
