#include "pipeline/run_engine.hpp"

#include "analyses/compare/compare.hpp"
#include "analyses/recalibration/recalibrate.hpp"
#include "analyses/skill/skill.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/job.hpp"
#include "pipeline/slice_tables.hpp"
#include "plan/meaning.hpp"

namespace calsweep::pipeline {
namespace {

void add_analyses(const engine::StoredRows& rows, std::span<const engine::ResampledSlice> slices,
                  const Plan& plan, runtime::Checkpoint& checkpoint, engine::Workspace& work,
                  SliceTables& tables) {
  const std::size_t first = slices[0].index;
  tables.add(slices, plan.monitor ? analyses::e_values(rows, slices, work) : std::vector<double>());
  if (!plan.baseline.empty())
    tables.add(first, analyses::skill_against_baseline(rows, slices, plan, work));
  if (!plan.search.empty() && first == 0)
    tables.add(analyses::search_subgroups(rows, slices[0], plan, work));
  if (plan.compare.empty()) return;
  analyses::Comparisons comparisons = analyses::compare_sides(rows, slices, plan, checkpoint, work);
  tables.add(first, std::move(comparisons.pairs));
  tables.send(std::move(comparisons.leaderboard));
}

}  // namespace

RunRecord run_engine(const input::Origins& source, const Plan& plan, const Resources& resources,
                     const RowSink& sink, runtime::Team& team, const kernels::Backend* backend) {
  RunRecord record;
  runtime::Monitor monitor(resources, record);
  monitor.phase("open");
  input::Origins origins = source;
  origins.question = plan.question;
  Job job(origins, plan, resources, team, monitor);
  DeviceChoice device(backend, resources.device, job.workload, job.host, plan);
  runtime::Checkpoint checkpoint(resources, plan::plan_sha256(plan), team, monitor);

  monitor.phase("read");
  const engine::StoredRows rows =
      engine::read_rows(job.archive, job.slicer, job.host, [&] { device.poll(); });
  checkpoint.match_inputs(rows.report.inputs);
  for (const std::string& warning : rows.report.warnings) monitor.notice(warning);
  for (const std::string& notice : rows.catalog.notices) monitor.notice(notice);

  const kernels::Backend& chosen = device.backend(rows);
  job.host.budget.foresee(demands_of(rows, job.rules, plan, team));
  job.host.budget.require_catalog();
  engine::Workspace work(job.host, chosen, plan.seed);
  record.device = devices_in_use(work.backend, team, monitor);
  SliceTables tables(rows, job, plan, sink, work);
  std::optional<analyses::Recalibration> recalibration;
  if (plan.recalibrate) recalibration.emplace(rows, plan, checkpoint, work);
  for_each_batch(rows, job.rules, plan, work,
                 [&](std::size_t first, std::span<const engine::Profile> profiles) {
                   const engine::ResampledBatch batch(rows, first, profiles, job.rules, plan,
                                                      checkpoint, work);
                   add_analyses(rows, batch.slices(), plan, checkpoint, work, tables);
                   if (recalibration) recalibration->add(first, profiles);
                   record.pooled_strata |= batch.pools_strata();
                 });
  tables.send_findings();
  if (recalibration) {
    recalibration->withhold([&](std::size_t slice) { return tables.awaits_open_rows(slice); });
    tables.send_whole(std::move(recalibration->scores));
    tables.send_whole(std::move(recalibration->maps));
    tables.send_whole(std::move(recalibration->final_maps));
  }
  monitor.finish();
  job.describe(rows, work, record);
  return record;
}

}  // namespace calsweep::pipeline
