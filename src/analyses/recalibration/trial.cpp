#include "analyses/recalibration/trial.hpp"

#include <algorithm>

#include "analyses/estimate.hpp"
#include "analyses/recalibration/coarse_cells.hpp"
#include "engine/clusters/make_entries.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kFewestEvents = 10;

/// One slice's totals from the first round.
struct Folds {
  const ChosenSplit& split;
  const engine::Profile& profile;
  std::span<const Tick> last_ticks;
  double per_mass;
  const std::uint64_t* masses;
  std::span<const FoldSizes> sizes;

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

  /// With few events the judged clusters may have none, and any lowering of forecasts would look
  /// sure.
  [[nodiscard]] bool are_enough() const {
    if (std::ranges::min(split.fitted_and_judged(sizes)) < kFewestClustersOnSide) return false;
    double mass = 0, events = 0, expected = 0;
    for (std::size_t at = 0; at < last_ticks.size(); ++at) {
      const kernels::Tally own =
          tally(at, [&](std::uint32_t fold) { return fold >= split.first_judged(); });
      mass += static_cast<double>(own.no + own.yes);
      events += static_cast<double>(own.yes);
      expected += static_cast<double>(own.no + own.yes) * coarse_tick(last_ticks[at]) / kTicksInOne;
    }
    const double rarer =
        std::min(std::max(events, expected), mass - std::min(events, expected)) / mass;
    double size_squares = 0;
    for (const FoldSizes& fold : sizes.subspan(split.first_judged()))
      size_squares += fold.size_squares.value();
    return rarer * even_clusters(mass * per_mass, size_squares) >= kFewestEvents;
  }

  /// Past the last fold, none is left out.
  [[nodiscard]] Maps fit_without(std::uint32_t left_out) const {
    std::vector<Tick> ticks;
    std::vector<kernels::Tally> tallies;
    for (std::size_t at = 0; at < last_ticks.size(); ++at) {
      const kernels::Tally own = tally(at, [&](std::uint32_t fold) { return fold != left_out; });
      if (own.no + own.yes == 0) continue;
      ticks.push_back(coarse_tick(last_ticks[at]));
      tallies.push_back(own);
    }
    const auto one_row = static_cast<std::uint64_t>(std::max(1.0, 1 / profile.weight(1)));
    return {LogisticMap::fit(ticks, tallies, one_row), IsotonicMap::fit(ticks, tallies, one_row),
            SplineMap::fit(ticks, tallies, one_row)};
  }
};

MappedCell mapped(Tick cell, const Maps& maps, const Rule& rule) {
  const Tick tick = coarse_tick(cell);
  MappedCell versions = {{tick, maps(0, tick), maps(1, tick), maps(2, tick)}, {}};
  for (std::size_t version = 0; version < kVersions; ++version) {
    const Tick own = versions.ticks[version];
    const auto edge = rule.left_closed ? std::ranges::upper_bound(rule.edges, own)
                                       : std::ranges::lower_bound(rule.edges, own);
    versions.bins[version] = static_cast<std::uint8_t>(edge - rule.edges.begin());
  }
  return versions;
}

}  // namespace

std::uint64_t trial_bytes(std::size_t cells, const Rule& rule, bool has_baseline) {
  constexpr std::uint64_t kBytesInCell =
      Split::kMostFolds * (2 * sizeof(std::uint64_t) + sizeof(MappedCell) / 2) + 48;
  return cells * kBytesInCell + (has_baseline ? 2 : 1) * std::uint64_t{Split::kGroups} *
                                    (sizeof(HeldOutTotals) + kVersions * (rule.edges.size() + 1) *
                                                                 sizeof(kernels::Exact<double>));
}

Trials::Trials(std::span<const slicing::Slice> slices, std::span<const engine::Profile> profiles,
               const ChosenSplit& split, const Rule& rule, engine::Workspace& work,
               engine::Round& first)
    : profiles_(profiles),
      split_(split),
      rule_(rule),
      threads_(work.budget.threads),
      first_(first),
      batch_(first.batch.rows, slices, work),
      last_ticks_(slices.size()),
      trials_(slices.size()) {
  runtime::parallel_for(slices.size(), threads_,
                        [&](std::size_t at, int) { last_ticks_[at] = coarse_cells(profiles[at]); });
  for (std::size_t at = 0; at < slices.size(); ++at) {
    cells_.add_slice(last_ticks_[at]);
    per_mass_.push_back(kernels::unit_below_one(static_cast<double>(profiles[at].whole().mass())));
  }
  cell_map_ = cells_.on(first.inputs());
  const auto folds = static_cast<std::uint32_t>(slices.size() * Split::kMostFolds);
  masses_ = first.totals<std::uint64_t>(std::size_t{cells_.totals()} * split.folds());
  sizes_ = first.totals<FoldSizes>(folds);
  engine::Steps<DealtTable>& steps = add_deals(first);
  steps.add(SumFoldMasses{{cells_.totals()}, masses_});
  steps.add(SumFoldSizes{{folds}, first.input(per_mass_), sizes_});
  if (first.batch.rows.by_cluster.format().baseline)
    blends_.emplace(batch_, per_mass_, split, first);
}

engine::Steps<DealtTable>& Trials::add_deals(engine::Round& round) const {
  return round.steps.add(engine::MakeEntries{batch_.slice_map(), cell_map_, split_.by_time()})
      .add(DealClusters{split_.placed_in(round)});
}

void Trials::add_to(engine::Round& second) {
  std::vector<MappedCell> versions(std::size_t{cells_.totals()} / 2 * split_.judged());
  runtime::parallel_for(trials_.size(), threads_, [&](std::size_t at, int) {
    const std::size_t first_cell = cells_.first_total(at) / 2;
    const Folds folds = {split_,
                         profiles_[at],
                         last_ticks_[at],
                         per_mass_[at],
                         first_[masses_].data() + 2 * first_cell * split_.folds(),
                         first_[sizes_].subspan(at * Split::kMostFolds, split_.folds())};
    Trial& trial = trials_[at];
    trial.clusters = split_.fitted_and_judged(folds.sizes);
    if (!folds.are_enough()) return;
    trial.judged = trial.final_maps = folds.fit_without(split_.folds());
    for (std::uint32_t judged = 0; judged < split_.judged(); ++judged) {
      const Maps maps = folds.fit_without(split_.first_judged() + judged);
      for (std::size_t cell = 0; cell < last_ticks_[at].size(); ++cell) {
        versions[(first_cell + cell) * split_.judged() + judged] =
            mapped(last_ticks_[at][cell], maps, rule_);
      }
      if (split_.by_time()) trial.judged = maps;
    }
  });
  if (std::ranges::none_of(trials_, &Trial::is_fitted)) return;
  const auto groups = static_cast<std::uint32_t>(trials_.size() * Split::kGroups);
  const auto bins = static_cast<std::uint32_t>(rule_.edges.size() + 1);
  held_out_ = {{groups},
               second.input(per_mass_),
               second.input(std::move(versions)),
               bins,
               second.totals<HeldOutTotals>(groups),
               second.totals<kernels::Exact<double>>(std::size_t{groups} * kVersions * bins)};
  add_deals(second).add(held_out_);
  if (blends_) blends_->add_to(second, rule_);
}

std::vector<Trial> Trials::finish(const engine::Round& second, std::span<const SliceTimes> times,
                                  double confidence) {
  const std::size_t residuals = std::size_t{Split::kGroups} * kVersions * held_out_.bins;
  runtime::parallel_for(trials_.size(), threads_, [&](std::size_t at, int) {
    if (!trials_[at].is_fitted()) return;
    const HeldOutScores scores(
        second[held_out_.of_groups].subspan(at * Split::kGroups, Split::kGroups),
        second[held_out_.residuals].subspan(at * residuals, residuals), split_.by_time(),
        times[at]);
    for (std::size_t method = 0; method < kMethods.size(); ++method)
      trials_[at].changes[method] = scores.changes(1 + method, Level(1 - confidence));
    if (blends_) trials_[at].blend = blends_->finish(at, second, times[at], Level(1 - confidence));
  });
  return std::move(trials_);
}

}  // namespace calsweep::analyses
