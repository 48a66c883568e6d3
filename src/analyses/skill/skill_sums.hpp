// The two passes that hold forecasts p against a baseline m. The first gives the estimates, and the
// second the spread of the clusters around them. docs/methods.md has the formulas.
#pragma once

#include "analyses/paired/paired_sums.hpp"
#include "analyses/time/over_time.hpp"

namespace calsweep::analyses {

/// The functions of m that could mend a miscalibrated baseline.
inline constexpr std::uint32_t kControls = 4;

/// A row as an item. One with no baseline is not listed.
struct BaselinedRow : kernels::RowInSlices {
  Forecast own, baseline;
  double step;  ///< p - m
  kernels::Quad controls;

  CALSWEEP_HOST_DEVICE BaselinedRow(const kernels::ClusterTable& table, std::uint32_t at,
                                    ForecastTable forecasts)
      : RowInSlices(table, at) {
    const ForecastKey key = table.columns.keys[at], quote = table.columns.baselines[at];
    if (!is_forecast(quote)) listings = 0;
    own = forecasts[key];
    baseline = forecasts[is_forecast(quote) ? quote | (key & 1U) : key];
    step = baseline.residual - own.residual;
    const double m = baseline.probability;
    controls = kernels::Quad::of(1, m, m * (1 - m), -m * (1 - m) * baseline.logit());
  }
};

struct PassOverBaselines : kernels::RowsBySlice {
  ForecastTable forecasts;

  [[nodiscard]] CALSWEEP_HOST_DEVICE BaselinedRow item(const Table& table,
                                                       std::uint32_t row) const {
    return {table, row, forecasts};
  }
};

/// Sums over rows, each times its mass in the slice's `per_mass`.
struct SkillTotals {
  /// The products of two controls come first, as a lower triangle.
  static constexpr std::uint32_t kGain = kControls * (kControls + 1) / 2;  ///< (p - m)(y - m)
  static constexpr std::uint32_t kStepSquare = kGain + 1, kProductQuads = 3;

  PairedTotals paired;
  kernels::Exact<kernels::Quad> scores;  ///< The forecasts' two, and then the baseline's.
  kernels::Exact<kernels::Quad> step_controls, residual_controls;  ///< Times p - m, and y - m.
  kernels::Exact<kernels::Quad> products[kProductQuads];
  std::uint64_t rows;

  [[nodiscard]] double product(std::size_t at) const { return products[at / 4][at % 4]; }
};

struct SumSkill : PassOverBaselines {
  const PairedUnits* units;
  kernels::TotalsList<SkillTotals> of_slices;

  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const BaselinedRow& row, std::uint32_t listing,
                                 const Take& take) const {
    using kernels::exact, kernels::Quad;
    const std::uint32_t slice = row.slice(table, listing);
    const double mass = kernels::as_double(table.mass_in(slice, row.row));
    const double share = mass * units[slice].per_mass;
    const Quad& c = row.controls;
    take(slice,
         SkillTotals{PairedTotals::of({row.own, row.baseline}, mass, mass * mass, units[slice]),
                     exact(Quad::of(row.own.scores[0], row.own.scores[1], row.baseline.scores[0],
                                    row.baseline.scores[1]) *
                           share),
                     exact(c * row.step * share),
                     exact(c * row.baseline.residual * share),
                     {exact(c.pick<0, 1, 1, 2>() * c.pick<0, 0, 1, 0>() * share),
                      exact(c.pick<2, 2, 3, 3>() * c.pick<1, 2, 0, 1>() * share),
                      exact(Quad::of(c[3], c[3], row.step, row.step) *
                            Quad::of(c[2], c[3], row.baseline.residual, row.step) * share)},
                     1});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const SkillTotals& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    SkillTotals& own = totals[of_slices][group.part];
    sums.paired.add_to(own.paired, totals);
    totals.add(own.scores, sums.scores);
    totals.add(own.step_controls, sums.step_controls);
    totals.add(own.residual_controls, sums.residual_controls);
    CALSWEEP_UNROLL
    for (std::uint32_t at = 0; at < SkillTotals::kProductQuads; ++at)
      totals.add(own.products[at], sums.products[at]);
    totals.add(own.rows, sums.rows);
  }
};

/// A row's terms for the blend and for `adds_p`, as lanes of a Quad.
enum BlendTerm : std::uint8_t {
  kBlendScore,      ///< (p - m)(y - m) less the blend times (p - m)^2.
  kStepShare,       ///< (p - m)^2
  kControlledGain,  ///< (p - m)(y - m), with the controls taken out of both.
  kImpliedGain,     ///< The same with the baseline's deviation for y - m.
};

/// What the second pass takes from the first.
struct SkillCentre {
  PairedCentre paired;
  kernels::Quad of_step = {}, of_residual = {};  ///< The regressions on the controls.
  kernels::Quad scale = {};                      ///< By BlendTerm, as in PairedCentre.
  double blend = 0;
};

struct SkillSpread {
  /// The jackknife divides a cluster's blend score by the others' share of the steps, but by no
  /// less than this.
  static constexpr double kLeastShareOfOthers = 1e-3;
  enum Other : std::uint8_t {
    kGain,            ///< The sum of kControlledGain.
    kRowVariance,     ///< Of the squares of each row's kImpliedGain.
    kGiantBlendScore  ///< Of a cluster with over half of the steps, times kLeastShareOfOthers.
  };

  PairedSpread paired;
  /// Of the clusters' sums, by BlendTerm. The blend score is the jackknife's, halved.
  kernels::Exact<kernels::Quad> squares;
  kernels::Exact<kernels::Quad> others;
  std::uint64_t clusters;
};

struct SumSkillSpread : PassOverBaselines {
  static constexpr bool kHasManyTotals = true;

  struct Sums {
    PairedSums paired;
    kernels::Quad blend;
    kernels::Exact<double> row_variance;
    Moment moment;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      paired += more.paired;
      blend += more.blend;
      row_variance += more.row_variance;
      moment += more.moment;
    }
  };

  const SkillCentre* centres;
  kernels::TotalsList<SkillSpread> of_slices;
  /// Two parts for each slice: the paired scores, and then the BlendTerms.
  FiguresOverTime over_time;

  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const BaselinedRow& row, std::uint32_t listing,
                                 const Take& take) const {
    const std::uint32_t slice = row.slice(table, listing);
    const SkillCentre& centre = centres[slice];
    const double mass = kernels::as_double(table.mass_in(slice, row.row));
    // A regression can stray far at a row of no weight.
    const auto controlled = [&](double value, const kernels::Quad& regression) {
      const kernels::Quad fitted = regression * row.controls;
      const double rest = value - ((fitted[0] + fitted[1]) + (fitted[2] + fitted[3]));
      return rest < -2 ? -2 : rest > 2 ? 2 : rest;
    };
    const double step = controlled(row.step, centre.of_step);
    const kernels::Quad terms =
        kernels::Quad::of(row.step, row.step, step, step) *
        kernels::Quad::of(row.baseline.residual - centre.blend * row.step, row.step,
                          controlled(row.baseline.residual, centre.of_residual),
                          row.baseline.deviation) *
        (centre.scale * mass);
    take(slice,
         Sums{PairedSums::of({row.own, row.baseline}, mass, centre.paired), kernels::on_grid(terms),
              kernels::exact(kernels::square(terms[kImpliedGain])), Moment::of(table, row.row)});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    using kernels::Quad;
    SkillSpread& own = totals[of_slices][group.part];
    totals.add(own.clusters, 1);
    sums.paired.add_to(own.paired, totals);
    constexpr double kLeast = SkillSpread::kLeastShareOfOthers;
    const double of_others = 1 - sums.blend[kStepShare];
    const bool is_giant = of_others < 0.5;
    const double left_out = 1 / (of_others > kLeast ? of_others : kLeast);
    totals.add(own.squares,
               kernels::square(sums.blend * Quad::of(is_giant ? 0 : left_out / 2, 1, 1, 1)));
    const double giant = is_giant ? sums.blend[kBlendScore] * left_out * kLeast : 0;
    totals.add(own.others,
               Quad::of(sums.blend[kControlledGain], sums.row_variance.value(), giant * giant, 0));
    if (!over_time.is_on()) return;
    const std::uint32_t cell = over_time.cell_of(sums.moment);
    static_assert(kImpliedGain == kShareLane);
    totals.add(over_time.at(totals, 2 * group.part, cell), sums.paired.timed_figures());
    totals.add(over_time.at(totals, 2 * group.part + 1, cell),
               sums.blend * Quad::of(1, 1, 1, sums.blend[kImpliedGain]));
  }
};

}  // namespace calsweep::analyses
