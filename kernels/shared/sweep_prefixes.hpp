// The sweep's first half: sums from the start of the axis to each cut. A GPU thread takes one
// replicate; a CPU takes many, as the lanes of vectors. Each replicate gets the same bits either
// way, and whether a Count is a 32-bit integer or a double.
#pragma once

#include "core/ratios.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::kernels {

/// A tile has four quarters: each is a warp, or as much as a CPU holds in its registers.
inline constexpr std::uint32_t kQuarter = kTile / 4;

/// A list with a float for each replicate of a tile, as [quarter][item][lane]. Work on one quarter
/// then stays within a quarter of the memory.
template <class Float>
struct ByQuarter {
  Float* values;
  std::uint32_t items;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Float* at(std::uint32_t item, std::uint32_t lane) const {
    return values + (std::size_t{lane / kQuarter} * items + item) * kQuarter + lane % kQuarter;
  }
};

/// The non-events and the events below a cut.
template <class Count, int Lanes = kTile>
struct alignas(Lanes == kTile ? 64 : alignof(Count)) OutcomeCounts {
  Count of[2][Lanes];
};

/// What is kept at the ends of primary spans.
struct PrimarySums {
  OutcomeCounts<double> rows;
  double residual[kTile];
};

/// What turns the change in a span's sum of residuals into the change in its mean.
struct alignas(64) ReplicateSizes {
  float inverse[kTile];    ///< The unit of residuals over its count, or 0 if it has no rows.
  float shrinkage[kTile];  ///< The sample's count over its own, less 1.
};

/// Where one panel's work on one tile reads and writes. All but `series` are the panel's own.
struct PanelTile {
  const SweepView& plan;
  const Panel& panel;
  ByQuarter<float> changes;  ///< By cut: the replicate's sum of residuals less the sample's.
  PrimarySums* primary;
  ReplicateSizes* sizes;
  double* series;

  [[nodiscard]] CALSWEEP_HOST_DEVICE double* series_at(std::size_t index,
                                                       std::uint32_t lane) const {
    return series + index * kTile + lane;
  }
};

/// Sums over addends, in `Lanes` replicates.
template <class Count, int Lanes>
struct AddendSums {
  OutcomeCounts<Count, Lanes> rows;
  double residual[Lanes], scores[kScoreSeries][Lanes];

  template <bool WithScores>
  CALSWEEP_HOST_DEVICE void add(const Addend addend, const Count* totals) {
    const auto add_to = [&](Count* counts) {
      CALSWEEP_LANES
      for (int i = 0; i < Lanes; ++i) {
        counts[i] += totals[i];
        residual[i] += totals[i] * addend.residual;
        if (!WithScores) continue;
        scores[kBrierSeries][i] += totals[i] * addend.scores[kBrierSeries];
        scores[kLogLossSeries][i] += totals[i] * addend.scores[kLogLossSeries];
      }
    };
    // A GPU can keep the sums in registers only if no index is computed.
    if (Lanes > 1) return add_to(rows.of[addend.outcome]);
    addend.outcome == 0 ? add_to(rows.of[0]) : add_to(rows.of[1]);
  }

  /// These are the sums below that cut of the panel, in the replicates from `lane` on.
  CALSWEEP_HOST_DEVICE void store(const PanelTile& work, std::uint32_t number,
                                  std::uint32_t lane) const {
    constexpr int kRun = Lanes < kQuarter ? Lanes : kQuarter;
    const Cut cut = work.plan.cuts[work.panel.cuts.first + number];
    for (int first = 0; first < Lanes; first += kRun) {
      float* changes = work.changes.at(number, lane + first);
      CALSWEEP_LANES
      for (int i = 0; i < kRun; ++i)
        changes[i] = static_cast<float>(residual[first + i] - cut.residual);
    }
    if (cut.primary == Cut::kNotPrimary) return;
    PrimarySums& primary = work.primary[cut.primary];
    CALSWEEP_LANES
    for (std::size_t i = 0; i < Lanes; ++i) {
      primary.rows.of[0][lane + i] = rows.of[0][i];
      primary.rows.of[1][lane + i] = rows.of[1][i];
      primary.residual[lane + i] = residual[i];
    }
  }

  /// These are the whole panel's.
  CALSWEEP_HOST_DEVICE void finish(const PanelTile& work, std::uint32_t lane) const {
    const Panel panel = work.panel;
    double* brier = work.series_at(panel.first_series + kBrierSeries, lane);
    double* log_loss = work.series_at(panel.first_series + kLogLossSeries, lane);
    CALSWEEP_LANES
    for (std::size_t i = 0; i < Lanes; ++i) {
      const double count = rows.of[0][i] + rows.of[1][i];
      const double inverse = count > 0 ? 1 / count : 0;
      work.sizes->inverse[lane + i] = static_cast<float>(panel.residual_unit * inverse);
      work.sizes->shrinkage[lane + i] = static_cast<float>((panel.sample_count - count) * inverse);
      const auto deviation = [&](ScoreSeries score) {
        const double change = scores[score][i] * inverse - panel.sample_scores[score];
        return count > 0 ? change * panel.loss_unit : kNoValue;
      };
      brier[i] = deviation(kBrierSeries);
      log_loss[i] = deviation(kLogLossSeries);
    }
  }
};

}  // namespace calsweep::kernels
