#include "engine/bootstrap/waves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/contract.hpp"

namespace calsweep::engine {
namespace {

using kernels::Folded;
using kernels::SweepPass;
using kernels::Wave;

/// The slices' plans are joined in one, so that small slices share launches and weights. In a team
/// every rank sweeps a share of a wave's tiles, and folds them all.
class Waves {
 public:
  Waves(std::span<const SliceLayout> layouts, std::size_t first, bool ranks_split_entries,
        runtime::Checkpoint& checkpoint, Workspace& work)
      : layouts_(layouts),
        first_(first),
        ranks_split_entries_(ranks_split_entries),
        checkpoint_(checkpoint),
        work_(work),
        resampler_(*work.resampler),
        ranks_(work.team.size()) {
    std::vector<SavedReplicates> saved;
    for (std::size_t at = 0; at < layouts.size(); ++at) {
      const std::optional<runtime::Bytes> bytes = checkpoint.load(name_of(at));
      saved.push_back(bytes ? runtime::unpack<SavedReplicates>(*bytes) : SavedReplicates());
      saved_tiles_.push_back(saved.back().tiles);
      first_panels_.push_back(plan_.panels.size());
      append_plan(plan_, layouts[at].plan);
      for (kernels::Panel& panel : std::span(plan_.panels).subspan(first_panels_.back())) {
        panel.tiles_done = saved.back().tiles;
      }
    }
    tiles_ = (plan_.replicates + kernels::kTile - 1) / kernels::kTile;
    done_ = std::ranges::min(saved_tiles_);
    const std::uint32_t agreed =
        std::ranges::min(work.team.gather_values(resampler_.start(plan_, ranks_)));
    wave_tiles_ = std::max(agreed / ranks_, 1U) * ranks_;
    if (std::ranges::max(saved_tiles_) > 0) restore(saved);
  }

  std::vector<Replicates> run() {
    try {
      if (done_ == 0) sweep(SweepPass::pilot, 0, std::min(kernels::kPilotTiles, tiles_));
      sweep(SweepPass::main, done_, tiles_);
    } catch (const StoppedEarly&) {
      save(resampler_.fetch_folded());
      throw;
    }
    const Folded folded = resampler_.fetch_folded();
    save(folded);
    std::vector<Replicates> replicates;
    for (std::size_t at = 0; at < layouts_.size(); ++at)
      replicates.emplace_back(layouts_[at], part_of(folded, at));
    return replicates;
  }

 private:
  [[nodiscard]] std::string name_of(std::size_t slice) const {
    return fmt::format("slice-{}", first_ + slice);
  }

  [[nodiscard]] Folded part_of(const Folded& folded, std::size_t slice) const {
    const kernels::Panel& panel = plan_.panels[first_panels_[slice]];
    const kernels::SweepPlan& own = layouts_[slice].plan;
    return {folded.spans.subspan(panel.spans.first, own.spans.size()),
            folded.noise.subspan(panel.spans.first, own.spans.size()),
            folded.series.subspan(panel.first_series, own.folds.size()),
            folded.values.subspan(plan_.folds[panel.first_series].first_value, own.values)};
  }

  void restore(std::span<const SavedReplicates> saved) {
    const Folded folded = resampler_.fetch_folded();
    const auto copy = [](const auto& from, auto to) {
      expect(from.size() == to.size(), "a checkpoint has the sizes of its slices");
      std::ranges::copy(from, to.begin());
    };
    const auto has_room = [&](const kernels::SeriesSums& sums) {
      return std::max(sums.tails[0].size, sums.tails[1].size) <=
             kernels::Tail::room(plan_.tail_size);
    };
    for (std::size_t at = 0; at < saved.size(); ++at) {
      if (saved[at].tiles == 0) continue;
      const Folded own = part_of(folded, at);
      expect(saved[at].tiles <= tiles_ && std::ranges::all_of(saved[at].series, has_room),
             "a checkpoint has no more replicates than its plan");
      copy(saved[at].spans, own.spans);
      copy(saved[at].noise, own.noise);
      copy(saved[at].series, own.series);
      copy(saved[at].values, own.values);
    }
    resampler_.load_folded();
  }

  void save(const Folded& folded) {
    const auto list = [](auto values) { return std::vector(values.begin(), values.end()); };
    for (std::size_t at = 0; at < layouts_.size() && checkpoint_.is_on(); ++at) {
      if (saved_tiles_[at] >= done_) continue;
      const Folded own = part_of(folded, at);
      checkpoint_.save(name_of(at),
                       runtime::pack(SavedReplicates{done_, list(own.spans), list(own.noise),
                                                     list(own.series), list(own.values)}));
      saved_tiles_[at] = done_;
    }
  }

  void sweep(SweepPass pass, std::uint32_t first, std::uint32_t end) {
    for (; first < end; first += wave_tiles_) {
      const std::uint32_t share = (std::min(wave_tiles_, tiles_ - first) + ranks_ - 1) / ranks_;
      const Wave whole = {first, share * ranks_};
      const Wave own = {first + work_.team.rank() * share, share};
      if (std::exchange(made_, first) != first) make_totals(whole, own);
      resampler_.sweep(pass, std::min(share, end - std::min(end, own.first_tile)), whole);
      if (ranks_ > 1)
        resampler_.share_swept([&](std::span<std::byte> bytes) { work_.team.fill_shares(bytes); });
      const Wave swept = {first, std::min(whole.tiles, end - first)};
      resampler_.fold(pass, swept);
      if (pass == SweepPass::pilot) continue;
      done_ = first + swept.tiles;
      if (checkpoint_.is_due()) save(resampler_.fetch_folded());
    }
  }

  void make_totals(Wave whole, Wave own) {
    const auto report = [&](double done) {
      work_.reporter.progress(std::min(1.0, (whole.first_tile + done * whole.tiles) / tiles_));
    };
    report(0);
    resampler_.make_totals(ranks_split_entries_ ? whole : own, report);
    if (ranks_split_entries_)
      resampler_.load_totals(own, work_.team.sum_shares(resampler_.fetch_totals()));
  }

  std::span<const SliceLayout> layouts_;
  std::size_t first_;
  bool ranks_split_entries_;
  runtime::Checkpoint& checkpoint_;
  Workspace& work_;
  kernels::Resampler& resampler_;
  std::uint32_t ranks_;
  kernels::SweepPlan plan_;
  std::vector<std::size_t> first_panels_;
  std::vector<std::uint32_t> saved_tiles_;
  std::uint32_t tiles_ = 0, wave_tiles_ = 0, done_ = 0;
  std::optional<std::uint32_t> made_;  ///< The wave whose totals the resampler holds.
};

}  // namespace

std::vector<Replicates> run_waves(std::span<const SliceLayout> layouts, std::size_t first,
                                  bool ranks_split_entries, runtime::Checkpoint& checkpoint,
                                  Workspace& work) {
  return Waves(layouts, first, ranks_split_entries, checkpoint, work).run();
}

}  // namespace calsweep::engine
