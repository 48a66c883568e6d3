// A panel's sweep on one thread. The compiler vectorises it, once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_sweep.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::kernels::simd::HWY_NAMESPACE {

/// The totals of strata in one tile, in order. Each is what `Stratum::draw` gives.
class StrataDrawer {
 public:
  StrataDrawer(std::uint64_t seed, std::uint32_t tile, const Stratum* next, const Stratum* end)
      : seed_(seed), tile_(tile), end_(end), next_(next) {}

  template <class Count>
  HWY_INLINE void draw_next(Count* totals) {
    const Stratum stratum = *next_;
    stratum.weights() == 0 ? draw_from_curve(stratum, totals) : add_weights(stratum, totals);
    ++next_;
  }

 private:
  /// A whole number of the groups that `draw_weights` takes in vectors.
  static constexpr std::uint32_t kRows = 96;

  template <class Count>
  HWY_INLINE void draw_from_curve(const Stratum stratum, Count* totals) const {
    constexpr std::uint32_t kDraws = kTile / Stratum::kFieldsInDraw;
    RandomBits bits[kDraws];
    for (std::uint32_t draw = 0; draw < kDraws; ++draw)
      bits[draw] = stratum.fields(seed_, tile_ * kDraws + draw);
    std::uint16_t fields[kTile];
    std::memcpy(fields, bits, sizeof fields);
    CALSWEEP_LANES
    for (std::size_t at = 0; at < kTile; ++at)
      totals[at] = static_cast<Count>(stratum.total_of_field(fields[at]));
  }

  template <class Count>
  HWY_INLINE void add_weights(const Stratum stratum, Count* totals) {
    if (used_ + stratum.weights() > drawn_) draw_ahead();
    std::uint8_t sums[kTile] = {};
    for (std::uint32_t row = 0; row < stratum.weights(); ++row) {
      const std::uint8_t* own = weights_[used_++];
      CALSWEEP_LANES
      for (std::size_t byte = 0; byte < kWeightRowBytes; ++byte) {
        sums[byte] += own[byte] & 0xF;
        sums[kWeightRowBytes + byte] += own[byte] >> 4;
      }
    }
    if (stratum.is_sum_of_weights()) {
      std::copy_n(sums, kTile, totals);
      return;
    }
    CALSWEEP_LANES
    for (std::size_t at = 0; at < kTile; ++at)
      totals[at] = static_cast<Count>(stratum.total_of_weights(sums[at]));
  }

  /// The weights of as many strata as fit, from the next on.
  HWY_NOINLINE void draw_ahead() {
    std::uint64_t hashes[kRows] = {};
    used_ = drawn_ = 0;
    for (const Stratum* own = next_; own < end_ && drawn_ + own->weights() <= kRows; ++own) {
      for (std::uint32_t row = 0; row < own->weights(); ++row)
        hashes[drawn_++] = own->hash_of_row(row);
    }
    draw_weights(seed_, hashes, tile_, weights_[0]);
  }

  alignas(64) std::uint8_t weights_[kRows][kWeightRowBytes];
  std::uint64_t seed_;
  std::uint32_t tile_, used_ = 0, drawn_ = 0;
  const Stratum *end_, *next_;
};

/// GCC would copy so few bytes with a slow string instruction.
template <class Count>
HWY_INLINE void copy_counts(const OutcomeCounts<Count>& from, OutcomeCounts<Count>& to) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<Count, 64 / sizeof(Count)> lanes;
  for (std::size_t at = 0; at < kTile; at += hn::Lanes(lanes)) {
    hn::Store(hn::Load(lanes, from.of[0] + at), lanes, to.of[0] + at);
    hn::Store(hn::Load(lanes, from.of[1] + at), lanes, to.of[1] + at);
  }
}

template <class Count>
HWY_INLINE void read_total(const PanelSweep& sweep, std::uint32_t total, Count* out) {
  constexpr std::uint32_t kTotalsAhead = 6;
  const std::span<const std::uint32_t> sources = sweep.sums->sources_of(total);
  const std::uint32_t first = sources.empty() ? total : sources[0];
  sweep.totals.prefetch(first + kTotalsAhead);
  sweep.totals.write(first, out);
  for (std::size_t at = 1; at < sources.size(); ++at) {
    alignas(64) Count more[kTile];
    sweep.totals.prefetch(sources[at] + 2);
    sweep.totals.write(sources[at], more);
    CALSWEEP_LANES
    for (std::size_t lane = 0; lane < kTile; ++lane) out[lane] += more[lane];
  }
}

/// Walks the axis once. In the main pass it measures each span's rate on reaching its end.
template <class Count>
HWY_FLATTEN void scan_loop(const PanelSweep& sweep, OutcomeCounts<Count>* slots) {
  const PanelTile work = sweep.work;
  const Panel panel = work.panel;
  const bool is_main = sweep.pass == SweepPass::main;
  const std::uint32_t asked = std::min(kTile, work.plan.replicates - sweep.tile * kTile);
  const IndexRange strata = sweep.strata != nullptr ? panel.totals : IndexRange{};
  StrataDrawer drawer(sweep.seed, sweep.tile, sweep.strata + strata.first,
                      sweep.strata + strata.end());
  AddendSums<Count, kTile> sums = {};
  std::uint32_t cut = 0, step = 0;
  const auto reach_cut = [&]() HWY_ATTR {
    sums.store(work, cut, 0);
    const RateSchedule::AtCut due = sweep.rates.cuts[cut++];
    if (!is_main) return;
    for (; step < due.end_step; ++step) {
      const RateSchedule::Step own = sweep.rates.steps[step];
      sweep.moments[own.span] =
          rate_moments(slots[own.from_slot], sums.rows, own.rarer, own.rarer_rate, 0);
    }
    if (due.slot != RateSchedule::kNoSlot) copy_counts(sums.rows, slots[due.slot]);
  };
  reach_cut();
  for (const Addend addend :
       std::span(work.plan.addends + panel.addends.first, panel.addends.size)) {
    alignas(64) Count totals[kTile];
    if (sweep.strata != nullptr) {
      drawer.draw_next(totals);
    } else {
      read_total(sweep, panel.totals.first + addend.total, totals);
    }
    std::fill(totals + asked, totals + kTile, 0);
    if (is_main && panel.primary_spans > 0) {
      sums.template add<true>(addend, totals);
    } else {
      sums.template add<false>(addend, totals);
    }
    if (addend.ends_at_cut != 0) reach_cut();
  }
  sums.finish(work, 0);
}

HWY_FLATTEN HWY_NOINLINE void rules_loop(const PanelSweep& sweep) {
  const SweepView plan = sweep.work.plan;
  const Panel panel = sweep.work.panel;
  const PanelTile work = {
      plan, panel, sweep.work.changes, sweep.work.primary, sweep.work.sizes, sweep.work.series};
  for (std::uint32_t lane = 0; lane < kTile; lane += kQuarter) {
    for (std::uint32_t rule = panel.rules.first; rule < panel.rules.end(); ++rule)
      sweep_rule<kQuarter>(work, rule, lane, sweep.draws, sweep.noise);
  }
  for (std::uint32_t span = 0; span < panel.primary_spans; ++span)
    sweep_span<kTile>(work, panel.spans.first + span, 0);
}

HWY_FLATTEN HWY_NOINLINE void pilot_loop(const PanelSweep& sweep) {
  const IndexRange spans = sweep.work.panel.spans;
  for (std::uint32_t span = spans.first; span < spans.end(); ++span)
    sweep.moments[span] = residual_moments(sweep.work, sweep.work.plan.spans[span], 0);
}

void panel_loop(const PanelSweep& sweep) {
  if (const auto* small = std::get_if<0>(&sweep.slots)) {
    scan_loop(sweep, *small);
  } else {
    scan_loop(sweep, std::get<1>(sweep.slots));
  }
  if (sweep.pass == SweepPass::pilot) return pilot_loop(sweep);
  // The spans whose rates are not wanted come last.
  const IndexRange spans = sweep.work.panel.spans;
  std::fill(sweep.moments + spans.first + sweep.rates.steps.size(), sweep.moments + spans.end(),
            TileMoments{});
  rules_loop(sweep);
}

void noise_loop(std::uint64_t seed, std::uint32_t tile, ByQuarter<float> draws) {
  for (std::uint32_t first = 0; first < kTile; first += kQuarter) {
    for (std::uint32_t bin = 0; bin < draws.items; ++bin) {
      float* own = draws.at(bin, first);
      CALSWEEP_LANES
      for (std::uint32_t lane = 0; lane < kQuarter; ++lane)
        own[lane] = static_cast<float>(unit_noise(seed, bin, tile * kTile + first + lane));
    }
  }
}

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(noise_loop);
HWY_EXPORT(panel_loop);

void draw_noise(std::uint64_t seed, std::uint32_t tile, ByQuarter<float> draws) {
  HWY_DYNAMIC_DISPATCH(noise_loop)(seed, tile, draws);
}

void sweep_panel(const PanelSweep& sweep) { HWY_DYNAMIC_DISPATCH(panel_loop)(sweep); }

}  // namespace calsweep::kernels::simd
#endif
