#include "pipeline/run_engine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyses/recalibration/recalibrate.hpp"
#include "input/source/settings.hpp"
#include "pipeline/device_choice.hpp"
#include "pipeline/slice_run.hpp"
#include "plan/meaning.hpp"
#include "runtime/grant.hpp"

namespace calsweep::pipeline {
namespace {

constexpr int kMaxThreads = 1024;

void check_settings(const Plan& plan, const Resources& resources) {
  if (plan.replicates < 0 || plan.replicates > kMaxReplicates) {
    throw InputError(fmt::format("--replicates is {}. Give a number from 0 (none) to {}.",
                                 plan.replicates, kMaxReplicates));
  }
  if (!(plan.confidence >= 0.5 && plan.confidence <= 0.999999)) {
    throw InputError(fmt::format(
        "--confidence is {}. Give a share from 0.5 to 0.999999, such as 0.95.", plan.confidence));
  }
  if (plan.min_support < 0) {
    throw InputError(fmt::format("--min-support is {}. Give 0 or more.", plan.min_support));
  }
  if (resources.threads < 0 || resources.threads > kMaxThreads) {
    throw InputError(fmt::format("--threads is {}. Give a number from 1 to {}, or leave it out.",
                                 resources.threads, kMaxThreads));
  }
}

/// Ranks on one node divide what it grants. All take the least, so that they batch alike.
runtime::Grant agreed_grant(const Resources& resources, runtime::Team& team) {
  const runtime::Grant node = runtime::granted();
  runtime::Grant grant = {resources.threads, resources.memory};
  if (grant.cpus == 0) grant.cpus = std::max(1, node.cpus / team.ranks_on_these_cpus());
  if (grant.memory == 0) grant.memory = node.memory / 4 * 3 / team.local_size();
  for (const runtime::Grant other : team.gather_values(grant)) {
    grant = {std::min(grant.cpus, other.cpus), std::min(grant.memory, other.memory)};
  }
  return grant;
}

/// Each thread has a sorter, and there is one resampler. All ranks set aside the most that any
/// needs.
void make_room_for(const kernels::Backend& backend, runtime::Budget& budget, runtime::Team& team) {
  budget.piece_keys = std::min(budget.piece_keys, backend.most_sort_keys());
  const std::uint64_t copies =
      budget.threads * backend.copy_bytes(budget.piece_keys) + backend.copy_bytes(0);
  budget.set_aside(std::ranges::max(team.gather_values(copies)));
}

std::string resampling_in_words(const Plan& plan, bool clustered) {
  if (plan.replicates == 0) return "none";
  return clustered ? "Poisson(1) weights on whole clusters, the same in every slice"
                   : "Poisson(1) weights on rows, drawn apart for each slice";
}

/// Rank 0 runs it alone, before the analysis takes the memory.
std::vector<TablePiece> recalibration_tables(const ArchiveSource& source, const Plan& plan,
                                             engine::Workspace& work) {
  if (!plan.recalibrate || work.team.rank() != 0) return {};
  work.monitor.phase("recalibrate");
  input::ReadOptions options;
  options.threads = work.budget.threads;
  options.chunk_rows = work.budget.chunk_rows;
  options.progress = [&](double done) { work.monitor.progress(done); };
  const auto test = [&](const auto& input) {
    const auto open = [&](const InputPlan& how, const input::ExtraColumns& extra) {
      return input::open_archive(input, how, extra);
    };
    return analyses::recalibrate(open, input::list_columns(input, plan.input), plan, options,
                                 work.budget.memory - work.budget.fixed);
  };
  analyses::Recalibration result = std::visit(test, source);
  for (const std::string& notice : result.notices) work.monitor.notice(notice);
  return {{std::move(result.scores)}, {std::move(result.maps)}};
}

}  // namespace

void check_plan(const Plan& plan) {
  check_settings(plan, {});
  parse_rules(plan.bins, plan.sweep);
  const input::InputSettings input(slicing::Slicer(plan, 1).input_plan());
}

RunRecord run_engine(const ArchiveSource& source, const Plan& plan, const Resources& resources,
                     const RowSink& sink, runtime::Team& team, const kernels::Backend* backend) {
  RunRecord record;
  runtime::Monitor monitor(resources, record);
  monitor.phase("open");
  check_settings(plan, resources);
  engine::RuleSet rules = {parse_rules(plan.bins, plan.sweep), {}};
  runtime::Grant grant = agreed_grant(resources, team);
  const auto list = [&](const auto& input) { return input::list_columns(input, plan.input); };
  slicing::Slicer slicer(
      plan, grant.cpus,
      plan.population.empty() ? std::vector<input::ListedColumn>() : std::visit(list, source));
  const std::unique_ptr<input::Archive> archive = std::visit(
      [&](const auto& input) {
        return input::open_archive(input, slicer.input_plan(), slicer.extra_columns());
      },
      source);
  record.cluster = slicer.makes_clusters() ? plan.input.cluster : archive->cluster_column();
  const bool clustered = !record.cluster.empty();
  if (!clustered && !plan.compare.empty()) {
    throw InputError("--compare pairs forecasts by cluster. Name the column with --cluster.");
  }
  if (!clustered && plan.input.cluster.empty()) {
    monitor.notice(
        "There is no question or question_id column, so rows are taken to be independent. If "
        "several rows share an outcome, name their column with --cluster.");
  }
  const Workload workload = {archive->expected_rows() / team.size(), clustered,
                             slicer.divides_rows(), plan.replicates, rules.reported};
  if (resources.threads == 0) grant.cpus = useful_threads(workload, grant.cpus);
  input::ReadOptions one_thread;
  one_thread.chunk_rows = runtime::chunk_rows(grant.memory, grant.cpus);
  runtime::Budget budget =
      runtime::make_budget(grant.memory, grant.cpus, archive->read_bytes(one_thread));
  if (budget.threads < grant.cpus) {
    monitor.notice(fmt::format("Using {} of {} threads: the memory would not hold more.",
                               budget.threads, grant.cpus));
  }

  std::unique_ptr<kernels::Backend> chosen;
  if (backend == nullptr) {
    chosen = choose_backend(resources.device, workload, budget.threads, team, monitor);
    backend = chosen.get();
  }
  record.device = devices_in_use(*backend, team, monitor);
  make_room_for(*backend, budget, team);
  engine::Workspace work = {*backend, team, monitor, budget, resources.spill_folder, {}};
  if (work.spill_folder.empty()) work.spill_folder = std::filesystem::temp_directory_path();
  while (std::ssize(work.sorters) < budget.threads) work.sorters.push_back(backend->sorter());
  runtime::Checkpoint checkpoint(resources, plan::plan_sha256(plan), team, monitor);
  const std::vector<TablePiece> recalibration = recalibration_tables(source, plan, work);

  monitor.phase("read");
  const engine::StoredRows rows = engine::read_rows(*archive, slicer, work);
  checkpoint.match_inputs(rows.report.inputs);
  for (const std::string& warning : rows.report.warnings) monitor.notice(warning);
  for (const std::string& notice : rows.catalog.notices) monitor.notice(notice);

  record.pooled_strata = run_slices(rows, rules, plan, sink, checkpoint, work);
  for (const TablePiece& table : recalibration) sink(table);
  monitor.finish();

  record.inputs = rows.report.inputs;
  record.rounded_values = rows.report.rounded_values;
  if (!clustered) record.cluster = "none";
  record.resampling = resampling_in_words(plan, clustered);
  record.threads = budget.threads;
  record.memory = budget.memory;
  record.ranks = team.size();
  std::uint64_t bytes[] = {work.spilled_bytes, team.bytes_sent()};
  team.sum(bytes);
  record.spilled_bytes = bytes[0];
  record.exchanged_bytes = bytes[1];
  return record;
}

}  // namespace calsweep::pipeline
