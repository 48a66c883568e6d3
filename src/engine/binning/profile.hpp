// A slice's forecasts in order of probability, reduced to segments. Every point estimate is read
// from it exactly.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/binning/cut_list.hpp"
#include "engine/binning/strata.hpp"
#include "engine/store/batch.hpp"
#include "kernels/shared/segment.hpp"

namespace calsweep::engine {

/// Sums over resolved forecasts.
struct Sums {
  kernels::OutcomeSums no;
  kernels::OutcomeSums yes;

  [[nodiscard]] std::uint64_t count() const { return no.count + yes.count; }
  [[nodiscard]] UInt128 ticks() const { return no.ticks + yes.ticks; }
  /// The sum of outcome - probability, in ticks.
  [[nodiscard]] Int128 residual() const {
    return static_cast<Int128>(UInt128{yes.count} * kTicksInOne - ticks());
  }
};

/// The sum of (outcome - probability)^2, in squared ticks.
inline UInt128 squared_error(const kernels::OutcomeSums& sums, bool happened) {
  if (!happened) return sums.squares;
  return sums.squares + (UInt128{sums.count} * kTicksInOne - 2 * sums.ticks) * kTicksInOne;
}

class Profile {
 public:
  Profile() = default;
  Profile(std::vector<kernels::Segment> segments, Ledger ledger);

  /// Those with resolved forecasts. The other members number them from 0.
  [[nodiscard]] std::span<const kernels::Segment> segments() const { return segments_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(segments_.size()); }
  [[nodiscard]] const kernels::Segment& whole() const { return whole_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  /// If so, each segment is one tick.
  [[nodiscard]] bool discrete() const { return whole_.distinct <= kMostDiscreteTicks; }

  [[nodiscard]] Sums sums(std::uint32_t from, std::uint32_t to) const;
  /// These two hold for a tick that the profile was cut at.
  [[nodiscard]] std::uint32_t segments_below(Tick tick) const;
  [[nodiscard]] std::uint64_t unresolved_below(Tick tick) const;
  /// Calls `visit(tick, count)` for the unresolved forecasts, rounded down to the fine grid.
  void for_each_unresolved(const auto& visit) const {
    for (std::size_t from = 0, to = 1; from < unresolved_starts_.size(); from = to++) {
      const Tick start = fine_grid_start(unresolved_starts_[from]);
      while (to < unresolved_starts_.size() && fine_grid_start(unresolved_starts_[to]) == start)
        ++to;
      visit(start, unresolved_before_[to] - unresolved_before_[from]);
    }
  }
  /// The probability of that rank, if the profile was cut there.
  [[nodiscard]] Tick tick_at_rank(std::uint64_t rank) const;

  static constexpr std::size_t kBytesInSegment = 2 * sizeof(kernels::Segment) + sizeof(Sums) + 32;

 private:
  std::vector<kernels::Segment> segments_;
  std::vector<Tick> firsts_;
  std::vector<Sums> before_ = {{}};
  std::vector<Tick> unresolved_starts_;
  std::vector<std::uint64_t> unresolved_before_ = {0};
  kernels::Segment whole_;
  Ledger ledger_;
};

/// Sorts and bins the batch's forecasts on the device.
std::vector<Profile> build_profiles(const Batch& batch, const CutList& cuts, Workspace& work);

}  // namespace calsweep::engine
