// Loops that the compiler vectorises, once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_lanes.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include "kernels/cpu/shared_bins.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/shared/sum_tallies.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::kernels::simd::HWY_NAMESPACE {

std::int64_t this_target() { return HWY_TARGET; }

HWY_FLATTEN Segment tallies_loop(const std::uint32_t* positions, const Tally* tallies,
                                 std::uint32_t size, Tick page_start) {
  return calsweep::kernels::sum_tallies(positions, tallies, size, page_start);
}

HWY_FLATTEN void strata_loop(std::uint64_t seed, std::span<const Stratum> strata,
                             std::uint32_t tile, std::int64_t* totals) {
  for (const Stratum stratum : strata) {
    draw_stratum<kTile>(seed, stratum, tile * kTile, totals);
    totals += kTile;
  }
}

void noise_loop(std::uint64_t seed, std::uint32_t bins, std::uint32_t tile, double* noise) {
  for (std::uint32_t bin = 0; bin < bins; ++bin, noise += kTile) {
    for (std::uint32_t lane = 0; lane < kTile; ++lane) {
      noise[lane] = unit_noise(seed, bin, tile * kTile + lane);
    }
  }
}

HWY_FLATTEN void panel_loop(const PanelTask& task) {
  const SweepPlan& plan = *task.plan;
  const SweepView view = {plan.panels.data(),     plan.sources.data(), plan.cut_residuals.data(),
                          plan.spans.data(),      plan.rules.data(),   plan.bin_spans.data(),
                          plan.probe_spans.data()};
  const Panel panel = plan.panels[task.panel];
  sum_prefixes<kTile>(view, panel, task.totals, 0, task.live_lanes, task.scratch,
                      task.series + std::size_t{task.panel} * kPanelSeries * kTile);
  for (std::size_t span = panel.spans.first; span < panel.spans.first + panel.spans.size; ++span) {
    task.moments[span] = task.pass == SweepPass::pilot
                             ? span_moments<SweepPass::pilot>(plan.spans[span], task.scratch)
                             : span_moments<SweepPass::main>(plan.spans[span], task.scratch);
  }
  if (task.pass == SweepPass::pilot) return;
  for (std::size_t rule = panel.rules.first; rule < panel.rules.first + panel.rules.size; ++rule) {
    sweep_rule<kTile>(view, plan.rules[rule], task.scratch, task.noise, 0,
                      task.series + (plan.first_rule_series() + rule * kRuleSeries) * kTile);
  }
  for (std::size_t at = panel.probes.first; at < panel.probes.first + panel.probes.size; ++at) {
    probe_span<kTile>(plan.spans[plan.probe_spans[at]], task.scratch, 0,
                      task.series + (plan.first_probe_series() + at * kProbeSeries) * kTile);
  }
}

template <class Counter>
HWY_INLINE void sharing_loop(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                             const CellBins* bins, CellSharing<Counter>* sharing) {
  std::uint32_t earlier[kRuleTile] = {};  // The cluster's forecasts so far in the bin.
  for (std::size_t at = 1; at < entries.size(); ++at) {
    const CellEntry before = entries[at - 1];
    const CellEntry entry = entries[at];
    const CellBins& old_bins = bins[coarse[before.cell]];
    const CellBins& new_bins = bins[coarse[entry.cell]];
    CellSharing<Counter>& shared = sharing[coarse[entry.cell]];
    CALSWEEP_LANES
    for (std::size_t rule = 0; rule < kRuleTile; ++rule) {
      const std::uint32_t same = old_bins.bin[rule] == new_bins.bin[rule] ? ~0U : 0U;
      earlier[rule] = (earlier[rule] + before.count) & same;
      shared.pairs[rule] += Counter{earlier[rule]} * entry.count;
      shared.repeats[rule] += same & 1U;
    }
  }
}

void narrow_sharing_loop(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                         const CellBins* bins, NarrowSharing* sharing) {
  sharing_loop(entries, coarse, bins, sharing);
}

void wide_sharing_loop(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                       const CellBins* bins, WideSharing* sharing) {
  sharing_loop(entries, coarse, bins, sharing);
}

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(this_target);
HWY_EXPORT(tallies_loop);
HWY_EXPORT(strata_loop);
HWY_EXPORT(noise_loop);
HWY_EXPORT(panel_loop);
HWY_EXPORT(narrow_sharing_loop);
HWY_EXPORT(wide_sharing_loop);

std::string target_name() {
  const std::int64_t target = HWY_DYNAMIC_DISPATCH(this_target)();
  return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

std::vector<std::int64_t> targets() {
  use_target(0);
  return hwy::SupportedAndGeneratedTargets();
}

void use_target(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }

Segment sum_tallies(const std::uint32_t* positions, const Tally* tallies, std::uint32_t size,
                    Tick page_start) {
  return HWY_DYNAMIC_DISPATCH(tallies_loop)(positions, tallies, size, page_start);
}

void draw_strata(std::uint64_t seed, std::span<const Stratum> strata, std::uint32_t tile,
                 std::int64_t* totals) {
  HWY_DYNAMIC_DISPATCH(strata_loop)(seed, strata, tile, totals);
}

void draw_noise(std::uint64_t seed, std::uint32_t bins, std::uint32_t tile, double* noise) {
  HWY_DYNAMIC_DISPATCH(noise_loop)(seed, bins, tile, noise);
}

void sweep_panel(const PanelTask& task) { HWY_DYNAMIC_DISPATCH(panel_loop)(task); }

void add_sharing(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                 const CellBins* bins, NarrowSharing* sharing) {
  HWY_DYNAMIC_DISPATCH(narrow_sharing_loop)(entries, coarse, bins, sharing);
}

void add_sharing(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                 const CellBins* bins, WideSharing* sharing) {
  HWY_DYNAMIC_DISPATCH(wide_sharing_loop)(entries, coarse, bins, sharing);
}

}  // namespace calsweep::kernels::simd
#endif
