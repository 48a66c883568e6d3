#include "analyses/recalibration/trial.hpp"

#include <algorithm>

#include "analyses/recalibration/coarse_cells.hpp"
#include "engine/entries/cells.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::uint64_t kFewestClusters = 20;  ///< On each side.
constexpr double kFewestEvents = 10;

/// A cell's counters in a SplitPass.
struct CellRows {
  std::uint64_t no[2];  ///< Fitted on, and held out.
  std::uint64_t yes[2];
};

/// With few events the held-out side may have none, and any lowering of forecasts would look sure.
bool has_enough(std::span<const Tick> cells, const CellRows* rows,
                const kernels::SplitCounts& sums) {
  if (std::ranges::min(sums.clusters) < kFewestClusters) return false;
  double count = 0, events = 0, expected = 0;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const auto own = static_cast<double>(rows[at].no[1] + rows[at].yes[1]);
    count += own;
    events += static_cast<double>(rows[at].yes[1]);
    expected += own * coarse_tick(cells[at]) / kTicksInOne;
  }
  const double rarer =
      std::min(std::max(events, expected), count - std::min(events, expected)) / count;
  const double even_clusters =
      count * count / static_cast<double>(sums.held_out_size_squares.value());  // Kish
  return rarer * even_clusters >= kFewestEvents;
}

void fit(std::span<const Tick> cells, const CellRows* rows, Trial& trial) {
  std::vector<Tick> ticks;
  std::vector<kernels::Tally> tallies;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (rows[at].no[0] + rows[at].yes[0] == 0) continue;
    ticks.push_back(coarse_tick(cells[at]));
    tallies.push_back({rows[at].no[0], rows[at].yes[0], 0});
  }
  trial.logistic = LogisticMap::fit(ticks, tallies);
  trial.isotonic = IsotonicMap::fit(ticks, std::move(tallies));
}

kernels::MappedCell mapped(Tick cell, const Trial& trial, const Rule& rule) {
  const Tick tick = coarse_tick(cell);
  kernels::MappedCell versions = {{tick, trial.logistic(tick), trial.isotonic(tick)}, {}};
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

std::uint64_t trial_bytes(std::size_t cells, const Rule& rule) {
  return cells * (sizeof(CellRows) + sizeof(kernels::MappedCell) + 3 * sizeof(Tick)) +
         held_out_pass(rule, 1).counters() * sizeof(std::uint64_t);
}

std::vector<Trial> run_trials(const engine::Batch& batch, std::span<const std::vector<Tick>> cells,
                              const kernels::Split& split, const Rule& rule, double confidence,
                              engine::Workspace& work) {
  engine::Cells all;
  for (const std::vector<Tick>& own : cells) all.add_slice(own);
  const kernels::SplitPass sides = {split, all.totals(), static_cast<std::uint32_t>(batch.size())};
  const std::uint64_t* counted = engine::count_entries(batch, all, sides, work).data();
  std::vector<Trial> trials(batch.size());
  std::vector<kernels::MappedCell> versions(all.totals() / 2);
  runtime::parallel_for(trials.size(), work.budget.threads, [&](std::size_t at, int) {
    const std::size_t first_cell = all.first_total(at) / 2;
    const auto* rows = reinterpret_cast<const CellRows*>(counted) + first_cell;
    const auto& sums =
        reinterpret_cast<const kernels::SplitCounts*>(counted + 2 * all.totals())[at];
    trials[at].clusters = std::to_array(sums.clusters);
    if (!has_enough(cells[at], rows, sums)) return;
    fit(cells[at], rows, trials[at]);
    for (std::size_t cell = 0; cell < cells[at].size(); ++cell) {
      versions[first_cell + cell] = mapped(cells[at][cell], trials[at], rule);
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
