// The archive's cells of time, on the host.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "analyses/time/over_time.hpp"
#include "calsweep/plan.hpp"
#include "engine/clusters/round.hpp"

namespace calsweep::analyses {

std::vector<Time> sorted_times(std::span<const engine::SampledCluster> sample,
                               Time engine::SampledCluster::*member);

/// The cell at whose start the share of the resolved clusters that came before is furthest ahead of
/// the share of the open ones, if that is far. Otherwise kTimeCells.
std::size_t first_crowded(std::span<const Time> starts, std::span<const Time> resolved,
                          std::span<const Time> open);

class TimeCells {
 public:
  /// There are none if the archive has no times, or if the plan does not allow for shocks.
  TimeCells(const engine::StoredRows& rows, const Plan& plan);

  [[nodiscard]] bool empty() const { return middles_.empty(); }
  /// These three are by cell from the first, as the sample shows them. Ties can leave fewer cells,
  /// and then only `starts` is filled up, with times that are never reached.
  [[nodiscard]] std::span<const Time> starts() const { return starts_; }
  [[nodiscard]] std::span<const Time> middles() const { return middles_; }
  [[nodiscard]] std::span<const Time> lasts() const { return lasts_; }
  /// A wait for a deadline counts as at most this long, so that one mistyped year is harmless. 0 if
  /// the rows do not have both times and deadlines.
  [[nodiscard]] double longest_wait() const { return longest_wait_; }

  /// Without deadlines: the cells before those in which open questions crowd. In those, the
  /// resolved ones are no fair sample, and their gap must not pass for a shock.
  [[nodiscard]] std::size_t settled() const { return settled_; }

  /// What `joined_bits` keeps the totals of so many parts small.
  static std::uint32_t bits_to_join(std::uint64_t parts) {
    return std::min<std::uint32_t>(std::bit_width(parts / 2048), 3);
  }
  template <class Sums>
  static std::uint64_t bytes_in_part(std::uint32_t joined_bits = 0) {
    return ((kTimeCells >> joined_bits) + 1) * sizeof(Sums);
  }

  [[nodiscard]] TimeGrid grid(engine::Round& round) const {
    return {empty() ? nullptr : round.inputs()(starts_)};
  }
  /// Has the round keep totals for so many parts, if there are any cells.
  template <class Sums>
  OverTime<Sums> add_to(engine::Round& round, std::size_t parts,
                        std::uint32_t joined_bits = 0) const {
    if (empty()) return {};
    const auto odd = static_cast<std::uint32_t>(parts | 1);
    return {grid(round), joined_bits, odd,
            round.totals<Sums>(std::size_t{odd} * ((kTimeCells >> joined_bits) + 1))};
  }

 private:
  std::vector<Time> starts_, middles_, lasts_;
  double longest_wait_ = 0;
  std::size_t settled_ = kTimeCells;
};

/// One part's figures in each cell, once the round has run. The first cell has those with no time.
inline std::vector<kernels::Quad> figures_by_cell(const engine::Round& round,
                                                  const FiguresOverTime& sums, std::size_t part) {
  std::vector<kernels::Quad> cells;
  for (std::size_t at = part; at < sums.list.size; at += sums.parts)
    cells.push_back(round[sums.list][at].values());
  return cells;
}

}  // namespace calsweep::analyses
