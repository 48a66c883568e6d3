#include "analyses/findings/slice_evidence.hpp"

#include <algorithm>

namespace calsweep::analyses {
namespace {

engine::BinSums times(const engine::BinSums& sums, double unit) {
  return {unit * sums.weight, unit * sums.events, unit * sums.probability};
}

engine::BinEvidence bin_evidence(const engine::ResampledSlice& slice, const engine::Bin& bin,
                                 double unit) {
  const engine::Profile& profile = *slice.bins.profile;
  engine::BinEvidence own;
  own.lower = bin.lower;
  own.upper = bin.upper;
  own.open.weight = unit * profile.weight(bin.unresolved.mass);
  own.sizes = {static_cast<double>(profile.rows(bin.from, bin.to).all()),
               static_cast<double>(bin.unresolved.rows)};
  if (profile.means(bin.from, bin.to).given_weight == 0) return own;
  const engine::Sums sums = slice.bins.sums(bin.span);
  own.sums = times({profile.weight(sums.mass()), profile.weight(sums.yes.mass),
                    mean_of_ticks(sums.ticks(), 1) * profile.weight(1)},
                   unit);
  const engine::ByOutcome<double> squares = profile.weight_squares(bin.from, bin.to);
  own.sizes.squares = unit * unit * squares.all();
  own.sizes.event_squares = unit * unit * squares.yes;
  own.design_count = slice.support.spans[bin.span].design_count;
  return own;
}

void add_open_probabilities(const engine::ResampledSlice& slice, double unit,
                            std::span<engine::BinEvidence> evidence) {
  const std::vector<engine::Bin>& bins = slice.bins.common().bins;
  std::size_t bin = 0;
  std::uint64_t placed = 0;  // Of its unresolved mass.
  slice.bins.profile->for_each_unresolved([&](Tick tick, std::uint64_t mass) {
    while (mass > 0) {
      const std::uint64_t taken = std::min(mass, bins[bin].unresolved.mass - placed);
      evidence[bin].open.probability += unit * slice.bins.profile->weight(taken) *
                                        mean_of_ticks(std::max(tick, bins[bin].lower), 1);
      mass -= taken;
      placed = mass > 0 ? 0 : placed + taken;
      bin += mass > 0 ? 1 : 0;
    }
  });
}

}  // namespace

double given_weight_of_one(const engine::Profile& profile) {
  return profile.scale().least / profile.scale().factor / profile.weight(1);
}

engine::SliceEvidence evidence_of(const engine::ResampledSlice& slice, double common_weight) {
  const double unit = given_weight_of_one(*slice.bins.profile) / common_weight;
  const engine::Binning& primary = slice.bins.binnings[0];
  engine::SliceEvidence evidence;
  evidence.clustered = slice.support.clustered;
  if (evidence.clustered) evidence.outcome_correlation = slice.support.correlation;
  evidence.fixed_edges = primary.rule->has_intervals();
  for (const engine::Bin& bin : slice.bins.common().bins)
    evidence.bins.push_back(bin_evidence(slice, bin, unit));
  add_open_probabilities(slice, unit, evidence.bins);
  evidence.replicates =
      slice.replicates.evidence(slice.bins.common(), unit * slice.bins.profile->weight_of_coarse());
  return evidence;
}

}  // namespace calsweep::analyses
