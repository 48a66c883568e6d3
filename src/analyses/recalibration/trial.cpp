#include "analyses/recalibration/trial.hpp"

#include <algorithm>
#include <numeric>

#include "analyses/recalibration/coarse_cells.hpp"
#include "engine/entries/cells.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::uint64_t kFewestClusters = 20;  ///< On each side.
constexpr double kFewestEvents = 10;

/// One slice's counters in a SplitPass.
struct Folds {
  const kernels::Split& split;
  const TrialCells& cells;
  const std::uint64_t* masses;
  const kernels::SplitCounts& sums;

  /// Of the folds that `takes` accepts.
  [[nodiscard]] kernels::Tally tally(std::size_t cell, const auto& takes) const {
    kernels::Tally tally = {};
    for (std::uint32_t fold = 0; fold < split.folds(); ++fold) {
      if (!takes(fold)) continue;
      tally.no += masses[2 * cell * split.folds() + fold];
      tally.yes += masses[(2 * cell + 1) * split.folds() + fold];
    }
    return tally;
  }

  [[nodiscard]] std::array<std::uint64_t, 2> clusters() const {
    const auto judged = std::span(sums.clusters).first(split.folds()).subspan(split.first_judged());
    const auto total = [](const auto& counts) {
      return std::reduce(std::begin(counts), std::end(counts));
    };
    return {total(sums.clusters) - std::ranges::max(judged), total(judged)};
  }

  /// With few events the judged clusters may have none, and any lowering of forecasts would look
  /// sure.
  [[nodiscard]] bool are_enough() const {
    if (std::ranges::min(clusters()) < kFewestClusters) return false;
    double mass = 0, events = 0, expected = 0;
    for (std::size_t at = 0; at < cells.last_ticks.size(); ++at) {
      const kernels::Tally own =
          tally(at, [&](std::uint32_t fold) { return fold >= split.first_judged(); });
      mass += static_cast<double>(own.no + own.yes);
      events += static_cast<double>(own.yes);
      expected +=
          static_cast<double>(own.no + own.yes) * coarse_tick(cells.last_ticks[at]) / kTicksInOne;
    }
    const double rarer =
        std::min(std::max(events, expected), mass - std::min(events, expected)) / mass;
    const double even_clusters =
        mass * mass / static_cast<double>(sums.judged_size_squares.value());  // Kish
    return rarer * even_clusters >= kFewestEvents;
  }

  /// Past the last fold, none is left out.
  [[nodiscard]] Maps fit_without(std::uint32_t left_out) const {
    std::vector<Tick> ticks;
    std::vector<kernels::Tally> tallies;
    for (std::size_t at = 0; at < cells.last_ticks.size(); ++at) {
      const kernels::Tally own = tally(at, [&](std::uint32_t fold) { return fold != left_out; });
      if (own.no + own.yes == 0) continue;
      ticks.push_back(coarse_tick(cells.last_ticks[at]));
      tallies.push_back(own);
    }
    return {LogisticMap::fit(ticks, tallies, cells.one_row),
            IsotonicMap::fit(ticks, tallies, cells.one_row)};
  }
};

kernels::MappedCell mapped(Tick cell, const Maps& maps, const Rule& rule) {
  const Tick tick = coarse_tick(cell);
  kernels::MappedCell versions = {{tick, maps.logistic(tick), maps.isotonic(tick)}, {}};
  for (std::size_t version = 0; version < kernels::kVersions; ++version) {
    const Tick own = versions.ticks[version];
    const auto edge = rule.left_closed ? std::ranges::upper_bound(rule.edges, own)
                                       : std::ranges::lower_bound(rule.edges, own);
    versions.bins[version] = static_cast<std::uint8_t>(edge - rule.edges.begin());
  }
  return versions;
}

kernels::HeldOutPass held_out_pass(const Rule& rule, std::size_t slices) {
  return {{},
          nullptr,
          static_cast<std::uint32_t>(rule.edges.size() + 1),
          static_cast<std::uint32_t>(slices)};
}

}  // namespace

std::uint64_t trial_bytes(std::size_t cells, const kernels::Split& split, const Rule& rule) {
  return cells * (split.folds() * 2 * sizeof(std::uint64_t) +
                  split.judged() * sizeof(kernels::MappedCell) + 3 * sizeof(Tick)) +
         held_out_pass(rule, 1).counters() * sizeof(std::uint64_t);
}

std::vector<Trial> run_trials(const engine::Batch& batch, std::span<const TrialCells> cells,
                              const kernels::Split& split, const Rule& rule, double confidence,
                              engine::Workspace& work) {
  engine::Cells all;
  for (const TrialCells& own : cells) all.add_slice(own.last_ticks);
  const kernels::SplitPass sides = {split, all.totals(), static_cast<std::uint32_t>(batch.size())};
  const std::uint64_t* counted = engine::count_entries(batch, all, sides, work).data();
  std::vector<Trial> trials(batch.size());
  std::vector<kernels::MappedCell> versions(std::size_t{all.totals()} / 2 * split.judged());
  runtime::parallel_for(trials.size(), work.budget.threads, [&](std::size_t at, int) {
    const std::size_t first_cell = all.first_total(at) / 2;
    const Folds folds = {
        split, cells[at], counted + 2 * first_cell * split.folds(),
        reinterpret_cast<const kernels::SplitCounts*>(counted + sides.first_slice_counter())[at]};
    Trial& trial = trials[at];
    trial.clusters = folds.clusters();
    if (!folds.are_enough()) return;
    trial.judged = trial.final_maps = folds.fit_without(split.folds());
    for (std::uint32_t judged = 0; judged < split.judged(); ++judged) {
      const Maps maps = folds.fit_without(split.first_judged() + judged);
      for (std::size_t cell = 0; cell < cells[at].last_ticks.size(); ++cell) {
        versions[(first_cell + cell) * split.judged() + judged] =
            mapped(cells[at].last_ticks[cell], maps, rule);
      }
      if (split.by_time()) trial.judged = maps;
    }
  });
  if (std::ranges::none_of(trials, &Trial::is_fitted)) return trials;

  const auto inputs = work.backend.inputs();
  kernels::HeldOutPass held_out = held_out_pass(rule, batch.size());
  held_out.split = split;
  held_out.cells = (*inputs)(versions);
  const auto* scored = reinterpret_cast<const kernels::WideCounter*>(
      engine::count_entries(batch, all, held_out, work).data());
  runtime::parallel_for(trials.size(), work.budget.threads, [&](std::size_t at, int) {
    if (!trials[at].is_fitted()) return;
    const HeldOutScores scores(held_out,
                               scored + at * kernels::Split::kLots * held_out.sums_in_lot());
    for (std::size_t map = 0; map < 2; ++map) {
      for (std::size_t measure = 0; measure < 3; ++measure) {
        trials[at].changes[map][measure] =
            scores.change(1 + map, static_cast<Measure>(measure), confidence);
      }
    }
  });
  return trials;
}

}  // namespace calsweep::analyses
