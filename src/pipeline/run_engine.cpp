#include "pipeline/run_engine.hpp"

#include "pipeline/batch_run.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/job.hpp"
#include "pipeline/question_search.hpp"
#include "pipeline/slice_tables.hpp"
#include "plan/meaning.hpp"

namespace calsweep::pipeline {

namespace {

/// A job is opened again if the data show which column is the question.
std::unique_ptr<Job> settled_job(const input::Origins& source, Plan plan,
                                 const Resources& resources, runtime::Team& team,
                                 runtime::Reporter& reporter) {
  auto job = std::make_unique<Job>(source, plan, resources, team, reporter);
  const std::optional<analyses::SharedOutcomes> searched = job->question_search();
  if (searched && is_to_be_question(*searched, plan)) {
    plan.question = searched->column;
    job.reset();
    job = std::make_unique<Job>(source, plan, resources, team, reporter);
  }
  job->settle(searched);
  return job;
}

}  // namespace

RunRecord run_engine(const input::Origins& source, const Plan& given, const Resources& resources,
                     const RowSink& sink, runtime::Team& team, const kernels::Backend* backend) {
  RunRecord record;
  runtime::Reporter reporter(resources, record);
  reporter.phase("open");
  const std::unique_ptr<Job> settled = settled_job(source, given, resources, team, reporter);
  Job& job = *settled;
  const Plan& plan = job.plan;
  DeviceChoice device(backend, resources.device, job.workload, job.host, plan);
  runtime::Checkpoint checkpoint(resources, plan::plan_sha256(given), team, reporter);

  reporter.phase("read");
  const engine::StoredRows rows =
      engine::read_rows(job.archive, job.slicer, job.host, [&] { device.poll(); });
  Job::require_timely(rows);
  checkpoint.match_inputs(job.archive.identities(rows.report.inputs));
  for (const std::string& warning : rows.report.warnings) reporter.notice(warning);
  for (const std::string& notice : rows.catalog.notices) reporter.notice(notice);

  const kernels::Backend& chosen = device.backend(rows);
  job.host.budget.foresee(demands_of(rows, job.rules, plan, team));
  job.host.budget.require_catalog();
  engine::Workspace work(job.host, chosen, plan.seed);
  record.device = devices_in_use(work.backend, team, reporter);
  SliceTables tables(rows, job, plan, sink, work);
  std::optional<analyses::Recalibration> recalibration;
  if (plan.recalibrate) recalibration.emplace(rows, plan, checkpoint, work);
  analyses::RunShocks shocks(rows, plan);
  const RunParts run = {rows,   job.rules,     plan,   checkpoint, work,
                        shocks, recalibration, tables, record};
  for_each_batch(rows, job.rules, plan, work,
                 [&](std::size_t first, std::span<const engine::Profile> profiles) {
                   run_batch(run, first, profiles);
                 });
  tables.send_findings();
  if (recalibration) {
    recalibration->withhold([&](std::size_t slice) { return tables.awaits_open_rows(slice); });
    tables.send_whole(std::move(recalibration->scores));
    tables.send_whole(std::move(recalibration->maps));
    tables.send_whole(std::move(recalibration->final_maps));
  }
  reporter.finish();
  job.describe(rows, work, record);
  return record;
}

}  // namespace calsweep::pipeline
