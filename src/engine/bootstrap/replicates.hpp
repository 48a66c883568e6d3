// What is kept of a slice's replicates. Tiles are folded in by rising index, so no sum depends on
// how the work was divided.
#pragma once

#include <cstdint>
#include <vector>

#include "calsweep/plan.hpp"
#include "engine/bootstrap/evidence.hpp"
#include "engine/bootstrap/layout.hpp"
#include "engine/bootstrap/support.hpp"
#include "engine/bootstrap/tails.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::engine {

inline constexpr std::uint32_t kPilotTiles = kEvidenceReplicates / kernels::kTile;

/// One tile of a batch's sweep, from a slice's first span and series on.
struct SweptTile {
  std::uint32_t index = 0;
  const kernels::Moments* moments = nullptr;
  const double* panel_series = nullptr;
  const double* rule_series = nullptr;
  const double* probe_series = nullptr;
};

struct RuleReplicates {
  double observed[kernels::kRuleSeries] = {};  ///< The sample's ECE, or its cumulative statistics.
  double reached[kernels::kRuleSeries] = {};   ///< Replicates whose deviation is as large.
  kernels::Moments deviation;
  kernels::Moments error;  ///< Of the replicate's ECE less the sample's.
  Tail deviations;

  void members(auto& visit) { visit(observed, reached, deviation, error, deviations); }
};

struct Replicates {
  std::uint32_t next_tile = 0;
  double pilot_used[2] = {};            ///< In each panel.
  std::vector<kernels::Moments> spans;  ///< Of the residual during the pilot, then of the rate.
  std::vector<double> noise;            ///< Each span's, once the pilot is over.
  bool piloted = false;
  std::vector<RuleReplicates> rules;
  SampleScores sample;
  Spread brier;  ///< These two are deviations from the sample's.
  Spread log_loss;
  std::vector<Spread> primary_rates;  ///< By span.
  std::vector<BinSums> evidence;
  /// Under `keep_replicates`, for each: the two scores' deviations, then each primary span's rate.
  std::vector<double> kept;

  void members(auto& visit) {
    visit(next_tile, pilot_used, spans, noise, piloted, rules, sample, brier, log_loss,
          primary_rates, evidence, kept);
  }
};

/// A slice from its bins to its figures.
struct SliceWork {
  std::size_t index = 0;  ///< In the catalog.
  SliceBins bins;
  SliceLayout layout;
  Support support;
  Replicates replicates;
};

/// The most bytes that a slice's replicates come to.
std::uint64_t replicate_bytes(const Plan& plan, std::size_t rules, std::size_t primary_bins);

void start_replicates(SliceWork& slice, const Plan& plan);
void fold_pilot(SliceWork& slice, const SweptTile& tile);
/// Sets the noise that lifts each residual's variance to what calibration implies.
void finish_pilot(SliceWork& slice);
void fold_tile(SliceWork& slice, const SweptTile& tile, const Plan& plan);

}  // namespace calsweep::engine
