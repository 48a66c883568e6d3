#include "engine/bootstrap/resample.hpp"

#include <fmt/core.h>

#include "engine/bootstrap/cluster_pass.hpp"
#include "engine/bootstrap/waves.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

std::uint64_t hash_of(const slicing::Slice& slice) {
  return input::hash_label(runtime::pack(slice.population, slice.group, slice.period));
}

/// The slices' plans joined in one, so that small slices share launches and weights.
class BatchSweep {
 public:
  BatchSweep(std::span<SliceWork> slices, Workspace& work) : slices_(slices), work_(work) {
    for (const SliceWork& slice : slices) {
      first_panels_.push_back(plan_.panels.size());
      append_plan(plan_, slice.layout.plan);
      strata_.insert(strata_.end(), slice.layout.strata.begin(), slice.layout.strata.end());
    }
  }

  void run(const BlockStore* blocks, const Plan& plan, kernels::Resampler& resampler,
           const std::function<void()>& after_wave) {
    Waves waves(plan_, {blocks, strata_}, static_cast<std::uint32_t>(plan.replicates), resampler,
                work_);
    if (!std::ranges::all_of(slices_, [](auto& slice) { return slice.replicates.piloted; })) {
      waves.sweep(
          kernels::SweepPass::pilot, 0, std::min(kPilotTiles, waves.tiles()),
          [&](kernels::Wave wave, kernels::SweepOutput output) { fold(wave, output, fold_pilot); });
    }
    std::uint32_t first_tile = waves.tiles();
    runtime::parallel_for(slices_.size(), work_.budget.threads, [&](std::size_t at, int) {
      finish_pilot(slices_[at]);
      kernels::Span* span = plan_.spans.data() + plan_.panels[first_panels_[at]].spans.first;
      for (const double noise : slices_[at].replicates.noise) (span++)->noise = noise;
    });
    for (const SliceWork& slice : slices_) {
      first_tile = std::min(first_tile, slice.replicates.next_tile);
    }
    waves.sweep(kernels::SweepPass::main, first_tile, waves.tiles(),
                [&](kernels::Wave wave, kernels::SweepOutput output) {
                  fold(wave, output, [&](SliceWork& slice, const SweptTile& tile) {
                    fold_tile(slice, tile, plan);
                  });
                  after_wave();
                });
  }

 private:
  template <class Fold>
  void fold(kernels::Wave wave, kernels::SweepOutput output, const Fold& fold_one) {
    runtime::parallel_for(slices_.size(), work_.budget.threads, [&](std::size_t at, int) {
      const kernels::Panel& panel = plan_.panels[first_panels_[at]];
      for (std::uint32_t tile = 0; tile < wave.tiles; ++tile) {
        const auto series = [&](std::size_t index) {
          return output.series.data() + (tile * plan_.series() + index) * kernels::kTile;
        };
        fold_one(slices_[at],
                 {wave.first_tile + tile,
                  output.moments.data() + tile * plan_.spans.size() + panel.spans.first,
                  series(first_panels_[at] * kernels::kPanelSeries),
                  series(plan_.first_rule_series() + panel.rules.first * kernels::kRuleSeries),
                  series(plan_.first_probe_series() + panel.probes.first * kernels::kProbeSeries)});
      }
    });
  }

  std::span<SliceWork> slices_;
  Workspace& work_;
  kernels::SweepPlan plan_;
  std::vector<std::size_t> first_panels_;
  std::vector<kernels::Stratum> strata_;
};

}  // namespace

void resample(const StoredRows& rows, std::span<SliceWork> slices, const Plan& plan,
              kernels::Resampler& resampler, runtime::Checkpoint& checkpoint, Workspace& work) {
  runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
    SliceWork& slice = slices[at];
    slice.layout = rows.clustered
                       ? lay_out_clusters(slice.bins)
                       : lay_out_rows(slice.bins, hash_of(rows.catalog.slices[slice.index]));
    if (!rows.clustered) slice.support = row_support(slice.bins);
  });
  BlockStore blocks(work);
  if (rows.clustered) {
    work.monitor.phase("collapse clusters");
    pass_over_clusters(rows, slices, plan.seed, blocks, work);
  }
  if (plan.replicates == 0) return;

  work.monitor.phase("resample");
  runtime::parallel_for(slices.size(), work.budget.threads,
                        [&](std::size_t at, int) { start_replicates(slices[at], plan); });
  runtime::Checkpoint::States<Replicates> states;
  for (SliceWork& slice : slices) {
    states.emplace_back(fmt::format("slice-{}", slice.index), &slice.replicates);
  }
  checkpoint.keep(states, [&](const auto& after_wave) {
    BatchSweep(slices, work).run(rows.clustered ? &blocks : nullptr, plan, resampler, after_wave);
  });
}

}  // namespace calsweep::engine
