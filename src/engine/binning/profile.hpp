// A slice's forecasts in order of probability, reduced to segments. Every point estimate is read
// from it exactly.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/binning/cut_list.hpp"
#include "engine/binning/strata.hpp"
#include "engine/store/batch.hpp"
#include "kernels/shared/segment.hpp"

namespace calsweep::engine {

/// Sums over resolved forecasts, each times its mass.
struct Sums {
  kernels::OutcomeSums no;
  kernels::OutcomeSums yes;

  [[nodiscard]] std::uint64_t mass() const { return no.mass + yes.mass; }
  [[nodiscard]] UInt128 ticks() const { return no.ticks + yes.ticks; }
  /// The sum of outcome - probability, in ticks.
  [[nodiscard]] Int128 residual() const {
    return static_cast<Int128>(UInt128{yes.mass} * kTicksInOne - ticks());
  }
};

/// The sum of (outcome - probability)^2, in squared ticks.
inline UInt128 squared_error(const kernels::OutcomeSums& sums, bool happened) {
  if (!happened) return sums.squares;
  return sums.squares + (UInt128{sums.mass} * kTicksInOne - 2 * sums.ticks) * kTicksInOne;
}

/// Of resolved forecasts: the non-events, and the events.
template <class Value>
struct ByOutcome {
  Value no = 0, yes = 0;

  [[nodiscard]] Value all() const { return no + yes; }
  Value operator[](std::size_t outcome) const { return outcome == 0 ? no : yes; }
};

/// Exact however light the rows are. The three means are NaN if they have no weight.
struct Means {
  double given_weight;  ///< Their sum, in the archive's own unit.
  double probability, rate, gap;
};

/// Unresolved forecasts.
struct OpenCount {
  std::uint64_t rows = 0, mass = 0;
};

class Profile {
 public:
  Profile() = default;
  Profile(kernels::Segments segments, Ledger ledger, kernels::MassScale scale);

  /// Those with resolved forecasts, as masses. The other members number them from 0.
  [[nodiscard]] std::span<const kernels::Segment> segments() const { return segments_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(segments_.size()); }
  [[nodiscard]] const kernels::Segment& whole() const { return whole_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  /// If so, each segment is one tick.
  [[nodiscard]] bool discrete() const { return whole_.distinct <= kMostDiscreteTicks; }

  [[nodiscard]] Sums sums(std::uint32_t from, std::uint32_t to) const;
  [[nodiscard]] ByOutcome<std::uint64_t> rows(std::uint32_t from, std::uint32_t to) const {
    return {rows_before_[to].no - rows_before_[from].no,
            rows_before_[to].yes - rows_before_[from].yes};
  }
  [[nodiscard]] ByOutcome<std::uint64_t> rows() const { return rows_before_.back(); }
  [[nodiscard]] Means means(std::uint32_t from, std::uint32_t to) const;
  [[nodiscard]] bool has_weight() const { return means(0, size()).given_weight > 0; }
  [[nodiscard]] bool weighted() const { return !weights_before_.empty(); }
  [[nodiscard]] const kernels::MassScale& scale() const { return scale_; }

  /// Weights are scaled so that they and their squares have the same sum, which is then the number
  /// of equal rows that they are worth. Without weights each row has 1.
  [[nodiscard]] double weight(std::uint64_t mass) const {
    return static_cast<double>(mass) * weight_of_mass_;
  }
  [[nodiscard]] double weight() const { return weight(whole_.mass()); }
  [[nodiscard]] ByOutcome<double> weight_squares(std::uint32_t from, std::uint32_t to) const;
  /// The squared weights times p (1 - p), and times (1 - 2p)^2 as well.
  [[nodiscard]] double variance() const;
  [[nodiscard]] double spread() const;
  /// What the rows add to the totals of replicates, and the weight of 1 there.
  [[nodiscard]] ByOutcome<std::uint64_t> coarse(std::uint32_t from, std::uint32_t to) const;
  [[nodiscard]] double weight_of_coarse() const {
    return weight(weighted() ? 1U << kernels::kCoarseBits : 1);
  }

  /// These two hold for a tick that the profile was cut at.
  [[nodiscard]] std::uint32_t segments_below(Tick tick) const;
  [[nodiscard]] OpenCount unresolved_below(Tick tick) const;
  [[nodiscard]] std::uint64_t unresolved_rows() const { return unresolved_before_.back().rows; }
  /// Calls `visit(tick, mass)` for the unresolved forecasts, rounded down to the fine grid.
  void for_each_unresolved(const auto& visit) const {
    for (std::size_t from = 0, to = 1; from < unresolved_starts_.size(); from = to++) {
      const Tick start = fine_grid_start(unresolved_starts_[from]);
      while (to < unresolved_starts_.size() && fine_grid_start(unresolved_starts_[to]) == start)
        ++to;
      visit(start, unresolved_before_[to].mass - unresolved_before_[from].mass);
    }
  }
  /// The probability of that rank among the rows, if the profile was cut there.
  [[nodiscard]] Tick tick_at_rank(std::uint64_t rank) const;

  static constexpr std::size_t bytes_in_segment(bool weighted) {
    return 2 * sizeof(kernels::Segment) + sizeof(Sums) + 56 +
           (weighted ? 3 * sizeof(kernels::WeightSums) : 0);
  }

 private:
  [[nodiscard]] kernels::WeightSums weight_sums(std::uint32_t from, std::uint32_t to) const;
  [[nodiscard]] double squared_weight(UInt128 squared_mass) const {
    return static_cast<double>(squared_mass) * weight_of_mass_ * weight_of_mass_;
  }

  std::vector<kernels::Segment> segments_;
  std::vector<Tick> firsts_;
  std::vector<Sums> before_ = {{}};
  std::vector<ByOutcome<std::uint64_t>> rows_before_ = {{}};
  std::vector<kernels::WeightSums> weights_before_;
  std::vector<Tick> unresolved_starts_;
  std::vector<OpenCount> unresolved_before_ = {{}};
  kernels::Segment whole_;
  Ledger ledger_;
  kernels::MassScale scale_;
  double weight_of_mass_ = 1;
};

/// Sorts and bins the batch's forecasts on the device.
std::vector<Profile> build_profiles(const Batch& batch, const CutList& cuts, Workspace& work);

}  // namespace calsweep::engine
