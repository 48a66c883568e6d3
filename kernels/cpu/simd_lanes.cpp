// Loops that the compiler vectorises, once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_lanes.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include <bit>

#include "kernels/clusters/host_devices.hpp"
#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::kernels::simd::HWY_NAMESPACE {

std::int64_t this_target() { return HWY_TARGET; }

struct ListAboveInVectors {
  std::uint32_t operator()(const double* tile, double sign, double floor, double* list,
                           std::uint32_t /*lane*/) const {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, 8> lanes;
    std::uint32_t size = 0;
    for (const double* half = tile; half < tile + kTile; half += 64) {
      std::uint64_t above = 0;
      for (std::size_t at = 0; at < 64; at += hn::Lanes(lanes)) {
        std::uint8_t bits[8] = {};
        hn::StoreMaskBits(lanes,
                          hn::Gt(hn::Mul(hn::LoadU(lanes, half + at), hn::Set(lanes, sign)),
                                 hn::Set(lanes, floor)),
                          bits);
        above |= std::uint64_t{bits[0]} << at;
      }
      for (; above != 0; above &= above - 1)
        list[size++] = sign * half[std::countr_zero(above)] + 0;
    }
    return size;
  }
};

template <class Kernel>
HWY_FLATTEN void threads_loop(const Kernel kernel, IndexRange threads) {
  if constexpr (std::is_same_v<Kernel, FoldSeries>) {
    for (std::uint32_t at = threads.first; at < threads.end(); ++at)
      kernel.template operator()<ListAboveInVectors>(at);
  } else {
    for (std::size_t at = threads.first; at < threads.end(); ++at) kernel(at);
  }
}

void kernel_loop(VectorKernel kernel, IndexRange threads) {
  std::visit([&](const auto* own) { threads_loop(*own, threads); }, kernel);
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

HWY_FLATTEN void panel_loop(const PanelTile& tile, SweepPass pass, const double* draws,
                            const double* noise, Moments* moments) {
  const Panel panel = tile.panel;
  const SweepView plan = tile.plan;
  const PanelTile work = {plan, panel, 0, tile.live_lanes, tile.totals, tile.prefixes, tile.series};
  // A quarter of a tile's sums fit in the registers.
  constexpr int kLanes = kTile / 4;
  const auto in_quarters = [&](const auto& task) HWY_ATTR {
    for (PanelTile part = work; part.lane < kTile; part.lane += kLanes) task(part);
  };
  in_quarters([&](const PanelTile& part) HWY_ATTR {
    AddendSums<kLanes> whole = {};
    for (std::uint32_t at = panel.addends.first; at < panel.addends.end(); ++at) {
      const Addend addend = plan.addends[at];
      const std::int64_t* weights = part.weights_of(addend);
      whole.add_count(weights);
      whole.add_scores(addend, weights);
    }
    scan_addends<kLanes>(part, panel.addends, 0, {}, whole);
  });
  for (std::uint32_t span = panel.spans.first; span < panel.spans.end(); ++span) {
    moments[span] = pass == SweepPass::pilot
                        ? span_moments<SweepPass::pilot>(work, plan.spans[span])
                        : span_moments<SweepPass::main>(work, plan.spans[span]);
  }
  if (pass == SweepPass::pilot) return;
  in_quarters([&](const PanelTile& part) HWY_ATTR {
    for (std::uint32_t rule = panel.rules.first; rule < panel.rules.end(); ++rule) {
      sweep_rule<kLanes>(part, rule, draws, noise);
    }
  });
  for (std::uint32_t span = 0; span < panel.primary_spans; ++span) {
    sweep_span<kTile>(work, panel.spans.first + span);
  }
}

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(this_target);
HWY_EXPORT(kernel_loop);
HWY_EXPORT(strata_loop);
HWY_EXPORT(noise_loop);
HWY_EXPORT(panel_loop);

static std::int64_t target() { return HWY_DYNAMIC_DISPATCH(this_target)(); }

std::string target_name() { return target() == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target()); }

std::vector<std::int64_t> targets() {
  use_target(0);
  return hwy::SupportedAndGeneratedTargets();
}

void use_target(std::int64_t wanted) { hwy::SetSupportedTargetsForTest(wanted); }

void run(VectorKernel kernel, IndexRange threads) {
  HWY_DYNAMIC_DISPATCH(kernel_loop)(kernel, threads);
}

void draw_strata(std::uint64_t seed, std::span<const Stratum> strata, std::uint32_t tile,
                 std::int64_t* totals) {
  HWY_DYNAMIC_DISPATCH(strata_loop)(seed, strata, tile, totals);
}

void draw_noise(std::uint64_t seed, std::uint32_t bins, std::uint32_t tile, double* noise) {
  HWY_DYNAMIC_DISPATCH(noise_loop)(seed, bins, tile, noise);
}

void sweep_panel(const PanelTile& work, SweepPass pass, const double* draws, const double* noise,
                 Moments* moments) {
  HWY_DYNAMIC_DISPATCH(panel_loop)(work, pass, draws, noise, moments);
}

}  // namespace calsweep::kernels::simd

bool calsweep::kernels::has_wide_vectors() {
  // Better instruction sets have lower numbers.
  return simd::target() <= HWY_AVX2;
}
#endif
