// The two passes that hold forecasts p against a baseline m. The first gives the estimates, and the
// second the spread of the clusters around them. docs/methods.md has the formulas.
#pragma once

#include "kernels/shared/cluster_rows.hpp"
#include "kernels/shared/pair_matches.hpp"

namespace calsweep::kernels {

/// The functions of m that could mend a miscalibrated baseline.
inline constexpr std::uint32_t kControls = 4;

struct BaselinedRow {
  MeanForecast own, baseline;
  double step;  ///< p - m
  double controls[kControls];

  CALSWEEP_HOST_DEVICE explicit BaselinedRow(const Row& row)
      : own(MeanForecast::of(row.key)),
        baseline(MeanForecast::of(row.baseline | (row.key & 1U))),
        step(baseline.residual - own.residual) {
    const double m = static_cast<std::int32_t>(tick_of(row.baseline)) * 1e-9;
    controls[0] = 1;
    controls[1] = m;
    controls[2] = m * (1 - m);
    controls[3] = m * (1 - m) * baseline.swings[1];
  }
};

/// The size of a cluster's rows that have a baseline.
struct BaselinedSize {
  std::uint64_t rows = 0;
  double weight = 0, heaviest = 0;

  CALSWEEP_HOST_DEVICE BaselinedSize(const ClusterRows& cluster, double weight_of_mass) {
    std::uint64_t mass = 0, most = 0;
    cluster.for_each([&](const LinkedRow& linked) {
      if (!is_forecast(linked.row.baseline)) return;
      ++rows;
      mass += linked.mass;
      most = linked.mass > most ? linked.mass : most;
    });
    weight = static_cast<double>(mass) * weight_of_mass;
    heaviest = static_cast<double>(most) * weight_of_mass;
  }

  /// For ExactSums: no term of a row passes 64, nor its square 2048.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double anchor() const { return 256 * weight; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double anchor_of_squares() const {
    return 8192 * weight * heaviest;
  }
};

struct SkillTotals {
  enum Sum : std::uint8_t {
    kScore,  ///< These two are by score.
    kBaselineScore = kScore + kScores,
    kGain = kBaselineScore + kScores,  ///< (p - m)(y - m)
    kStepSquare,
    kStepControl,  ///< p - m, and then y - m, times each control.
    kResidualControl = kStepControl + kControls,
    kControlProduct =
        kResidualControl + kControls,  ///< The lower triangle. The first is the weight.
    kSums = kControlProduct + kControls * (kControls + 1) / 2
  };
  std::uint64_t rows, clusters;
  ScoreCounter sums[kSums];
};

/// What the second pass takes from the first.
struct SkillSlice {
  double weight_of_mass = 1;
  double correlation = 0;
  double scale =
      0;  ///< Of a cluster's sums before they are squared, so that the counters suit them.
  double differences[kScores] = {};
  double blend = 0, step_squares = 0;
  double of_step[kControls] = {},
         of_residual[kControls] = {};  ///< The regressions on the controls.
};

struct SkillTotalsPass {
  const SkillSlice* slices;

  CALSWEEP_HOST_DEVICE void operator()(const ClusterRows& cluster, std::uint64_t* counters) const {
    const double weight_of_mass = slices[cluster.any().slice].weight_of_mass;
    const BaselinedSize size(cluster, weight_of_mass);
    if (size.rows == 0) return;
    ExactSums<SkillTotals::kSums> sums;
    cluster.for_each([&](const LinkedRow& linked) {
      if (!is_forecast(linked.row.baseline)) return;
      const BaselinedRow row(linked.row);
      double terms[SkillTotals::kSums] = {row.own.scores[0],
                                          row.own.scores[1],
                                          row.baseline.scores[0],
                                          row.baseline.scores[1],
                                          row.step * row.baseline.residual,
                                          row.step * row.step};
      CALSWEEP_UNROLL
      for (std::uint32_t one = 0; one < kControls; ++one) {
        terms[SkillTotals::kStepControl + one] = row.step * row.controls[one];
        terms[SkillTotals::kResidualControl + one] = row.baseline.residual * row.controls[one];
        CALSWEEP_UNROLL
        for (std::uint32_t other = 0; other <= one; ++other) {
          terms[SkillTotals::kControlProduct + one * (one + 1) / 2 + other] =
              row.controls[one] * row.controls[other];
        }
      }
      sums.add(terms, static_cast<double>(linked.mass) * weight_of_mass, size.anchor());
    });
    SkillTotals& totals = reinterpret_cast<SkillTotals*>(counters)[cluster.any().slice];
    add(totals.rows, size.rows);
    add(totals.clusters, 1);
    CALSWEEP_LANES
    for (std::size_t at = 0; at < SkillTotals::kSums; ++at) add(totals.sums[at], sums.of[at]);
  }
};

/// Sums over clusters. Squares and cubes are of scaled terms, and cubes are in units of kCubeUnit.
struct SkillSpread {
  static constexpr double kCubeUnit = 0x1p17;
  struct OfScore {
    ScoreCounter squares, cubes;
    ScoreCounter surprise, slope, variances[3];  ///< As in ImpliedCounters.
  };
  OfScore scores[kScores];
  ScoreCounter size_squares;
  ScoreCounter blend_squares;  ///< The jackknife's, times the sum of squared steps.
  ScoreCounter share_squares;  ///< Of each cluster's share of that sum, in units of 1 / kCubeUnit.
  /// The gain once the controls are taken out, and its variance as seen and as implied.
  ScoreCounter gain, gain_squares, gain_variance;
};

struct SkillSpreadPass {
  const SkillSlice* slices;

  CALSWEEP_HOST_DEVICE void operator()(const ClusterRows& cluster, std::uint64_t* counters) const {
    const SkillSlice& slice = slices[cluster.any().slice];
    const BaselinedSize size(cluster, slice.weight_of_mass);
    if (size.rows == 0) return;
    ExactSums<kTerms> sums;
    ExactSums<kImpliedTerms> squares;
    cluster.for_each([&](const LinkedRow& linked) {
      if (!is_forecast(linked.row.baseline)) return;
      double terms[kTerms] = {}, own_squares[kImpliedTerms];
      fill_terms(BaselinedRow(linked.row), slice, terms);
      CALSWEEP_LANES
      for (std::size_t at = 0; at < kImpliedTerms; ++at) own_squares[at] = terms[at] * terms[at];
      const double weight = static_cast<double>(linked.mass) * slice.weight_of_mass;
      sums.add(terms, weight, size.anchor());
      squares.add(own_squares, weight * weight, size.anchor_of_squares());
    });
    add_spread(slice, size.weight, sums.of, squares.of,
               reinterpret_cast<SkillSpread*>(counters)[cluster.any().slice]);
  }

 private:
  /// Those whose variance calibration implies come first: three for each score, and the gain's.
  enum Term : std::uint8_t {
    kImpliedGain = 3 * kScores,
    kImpliedTerms = 8,
    kDifference = kImpliedTerms,
    kSurprise = kDifference + kScores,
    kGain = kSurprise + kScores,
    kStepSquare,
    kControlledGain,
    kTerms = 16
  };

  CALSWEEP_HOST_DEVICE static void fill_terms(const BaselinedRow& row, const SkillSlice& slice,
                                              double* terms) {
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      const double swing = row.own.swings[score] - row.baseline.swings[score];
      terms[3 * score] = swing * row.own.deviation;
      terms[3 * score + 1] = swing * row.baseline.deviation;
      terms[3 * score + 2] = -swing * row.step;
      terms[kDifference + score] = row.own.scores[score] - row.baseline.scores[score];
      terms[kSurprise + score] = swing * row.own.residual;
    }
    double step = row.step, residual = row.baseline.residual;
    CALSWEEP_UNROLL
    for (std::uint32_t at = 0; at < kControls; ++at) {
      step -= slice.of_step[at] * row.controls[at];
      residual -= slice.of_residual[at] * row.controls[at];
    }
    // A regression can stray far at a row of no weight.
    step = fmin(2.0, fmax(-2.0, step));
    terms[kGain] = row.step * row.baseline.residual;
    terms[kStepSquare] = row.step * row.step;
    terms[kControlledGain] = step * fmin(2.0, fmax(-2.0, residual));
    terms[kImpliedGain] = step * row.baseline.deviation;
  }

  CALSWEEP_HOST_DEVICE static void add_spread(const SkillSlice& slice, double weight,
                                              const double* sums, const double* squares,
                                              SkillSpread& spread) {
    const auto scaled_square = [&](double sum) { return sum * slice.scale * (sum * slice.scale); };
    const auto implied = [&](std::uint32_t term) {
      return slice.correlation * scaled_square(sums[term]) +
             (1 - slice.correlation) * squares[term] * slice.scale * slice.scale;
    };
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      SkillSpread::OfScore& own = spread.scores[score];
      const double term = sums[kDifference + score] - weight * slice.differences[score];
      add(own.squares, scaled_square(term));
      add(own.cubes, scaled_square(term) * (term * slice.scale / SkillSpread::kCubeUnit));
      add(own.surprise, sums[kSurprise + score]);
      add(own.slope, sums[3 * score + 2]);
      CALSWEEP_UNROLL
      for (std::uint32_t part = 0; part < 3; ++part)
        add(own.variances[part], implied(3 * score + part));
    }
    add(spread.size_squares, scaled_square(weight));
    add(spread.gain, sums[kControlledGain]);
    add(spread.gain_squares, scaled_square(sums[kControlledGain]));
    add(spread.gain_variance, implied(kImpliedGain));
    if (slice.step_squares == 0) return;
    const double share = sums[kStepSquare] / slice.step_squares;
    add(spread.share_squares, share * share * SkillSpread::kCubeUnit);
    add(spread.blend_squares,
        fmin(0x1p32, scaled_square((sums[kGain] - slice.blend * sums[kStepSquare]) /
                                   fmax(1 - share, 1e-3))));
  }
};

}  // namespace calsweep::kernels
