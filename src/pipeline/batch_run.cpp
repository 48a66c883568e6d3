#include "pipeline/batch_run.hpp"

#include "analyses/compare/compare.hpp"
#include "analyses/edge/edge.hpp"
#include "analyses/skill/skill.hpp"
#include "analyses/verdict/batch_residuals.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::pipeline {
namespace {

/// What the analyses make of a batch's clusters. One that the plan does not ask for has nothing.
struct ClusterFigures {
  std::vector<SliceOverClusters> slices;
  std::optional<Rows<SkillRow>> skill;
  std::optional<std::vector<SubgroupRow>> subgroups;
  std::optional<analyses::Comparisons> comparisons;
};

void add_class_scores(const engine::ClassSums& sums, const slicing::Slice& slice, SliceRow& row) {
  if (sums.empty()) return;
  double weight = 0, brier = 0, log_loss = 0;
  for (const engine::ClassTotals& group : sums.of(slice.atoms))
    weight += group.weight, brier += group.brier, log_loss += group.log_loss;
  if (weight == 0) return;
  row.class_brier = brier / weight;
  row.class_log_score = log_loss / weight;
}

/// The clusters are gathered once for the estimates, and again if any analysis needs the spread
/// around its own.
ClusterFigures run_rounds(const RunParts& run, engine::ResampledBatch& batch,
                          std::span<const engine::Profile> profiles) {
  const Plan& plan = run.plan;
  const std::span<const engine::ResampledSlice> slices = batch.slices();
  const std::size_t index = slices[0].index;
  const engine::Batch rows(
      run.rows, std::span(run.rows.catalog.slices).subspan(index, slices.size()), run.work);
  const analyses::TimeCells& cells = run.shocks.cells;
  ClusterFigures figures;

  engine::Round first(rows, run.work);
  const analyses::BatchResiduals residuals(slices, batch.add_to(first), run.shocks, first,
                                           run.work.budget.threads);
  std::optional<analyses::Bets> bets;
  std::optional<analyses::Skill> skill;
  std::optional<analyses::Edges> edges;
  std::optional<analyses::Timelines> timelines;
  std::optional<analyses::Search> search;
  std::optional<analyses::Comparer> comparer;
  if (plan.monitor) bets.emplace(slices, first);
  if (!plan.baseline.empty()) skill.emplace(slices, first);
  if (!plan.baseline.empty()) edges.emplace(slices, plan, cells, first);
  if (!run.rows.time_sample.empty()) timelines.emplace(slices, plan, first);
  if (!plan.search.empty() && index == 0) search.emplace(slices[0], cells, first);
  if (!plan.compare.empty()) comparer.emplace(slices, plan, cells, run.checkpoint, run.work, first);
  if (run.recalibration) run.recalibration->start(index, profiles, first);
  first.run("collapse clusters");
  batch.take_support();
  std::vector<analyses::Variances> variances = residuals.variances();
  std::vector<analyses::SliceTimes> times(slices.size());
  std::ranges::transform(variances, times.begin(), &analyses::Variances::times);
  const std::vector<double> e_values =
      bets ? bets->e_values(times, run.work.budget.threads) : std::vector(slices.size(), kNoValue);
  figures.slices.resize(slices.size());
  runtime::parallel_for(slices.size(), run.work.budget.threads, [&](std::size_t at, int) {
    SliceOverClusters& own = figures.slices[at];
    own.variances = std::move(variances[at]);
    own.row.e_value = e_values[at];
    add_class_scores(run.rows.class_sums, run.rows.catalog.slices[index + at], own.row);
    if (edges) own.edges = edges->describe(at, times[at], own.row);
    if (timelines) own.timeline = timelines->describe(at, own.variances);
  });
  if (search) figures.subgroups = search->rows(times[0], plan.confidence);

  engine::Round second(rows, run.work);
  if (skill) skill->add_to(second, cells);
  if (comparer) comparer->add_to(second);
  if (run.recalibration) run.recalibration->add_to(second);
  second.run("spread of clusters");
  if (skill) figures.skill = skill->rows(second, times, plan.confidence);
  if (comparer) figures.comparisons = comparer->rows(second, times);
  if (run.recalibration) run.recalibration->finish(second, times);
  return figures;
}

}  // namespace

void run_batch(const RunParts& run, std::size_t first, std::span<const engine::Profile> profiles) {
  engine::ResampledBatch batch(run.rows, first, profiles, run.rules, run.plan, run.work);
  ClusterFigures figures = run_rounds(run, batch, profiles);
  batch.resample(run.checkpoint);
  run.record.pooled_strata |= batch.pools_strata();

  run.tables.add(batch.slices(), figures.slices);
  if (figures.skill) run.tables.add(first, std::move(*figures.skill));
  if (figures.subgroups) run.tables.add(std::move(*figures.subgroups));
  if (!figures.comparisons) return;
  run.tables.add(first, std::move(figures.comparisons->pairs));
  run.tables.send(std::move(figures.comparisons->leaderboard));
}

}  // namespace calsweep::pipeline
