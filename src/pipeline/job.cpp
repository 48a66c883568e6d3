#include "pipeline/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "input/source/settings.hpp"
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

std::vector<Rule> checked_rules(const Plan& plan, const Resources& resources) {
  check_settings(plan, resources);
  return parse_rules(plan.bins, plan.sweep);
}

std::vector<input::ListedColumn> columns_for(const Plan& plan, const ArchiveSource& source) {
  if (!slicing::Slicer::needs_columns(plan)) return {};
  return std::visit([&](const auto& input) { return input::list_columns(input, plan.input); },
                    source);
}

runtime::Budget budget_for(const input::Archive& archive, const Workload& workload,
                           const Resources& resources, const engine::Host& host) {
  runtime::Grant grant = agreed_grant(resources, host.team);
  if (resources.threads == 0) grant.cpus = useful_threads(workload, grant.cpus);
  input::ReadOptions one_thread;
  one_thread.chunk_rows = runtime::chunk_rows(grant.memory, grant.cpus);
  const runtime::Budget budget =
      runtime::make_budget(grant.memory, grant.cpus, archive.read_bytes(one_thread));
  if (budget.threads < grant.cpus) {
    host.monitor.notice(fmt::format("Using {} of {} threads: the memory would not hold more.",
                                    budget.threads, grant.cpus));
  }
  return budget;
}

std::string resampling_in_words(const Plan& plan, bool clustered) {
  if (plan.replicates == 0) return "none";
  return clustered ? "Weights of mean 1 and variance 1 on whole clusters, the same in every slice"
                   : "Poisson(1) weights on rows, drawn apart for each slice";
}

}  // namespace

void check_plan(const Plan& plan) {
  checked_rules(plan, {});
  const input::InputSettings input(slicing::Slicer(plan).input_plan());
}

Job::Job(const ArchiveSource& source, const Plan& plan, const Resources& resources,
         runtime::Team& team, runtime::Monitor& monitor)
    : rules{checked_rules(plan, resources), {}},
      slicer(plan, columns_for(plan, source)),
      archive(std::visit(
          [&](const auto& input) {
            return input::open_archive(input, slicer.input_plan(), slicer.extra_columns());
          },
          source)),
      workload{archive->expected_rows() / team.size(),
               slicer.makes_clusters() || !archive->cluster_column().empty(), slicer.divides_rows(),
               plan.replicates, rules.reported},
      host{team, monitor, {}, resources.spill_folder},
      plan_(plan) {
  if (!workload.clustered && !plan.compare.empty()) {
    throw InputError("--compare pairs forecasts by cluster. Name the column with --cluster.");
  }
  if (!workload.clustered && plan.input.cluster.empty()) {
    monitor.notice(
        "There is no question or question_id column, so rows are taken to be independent. If "
        "several rows share an outcome, name their column with --cluster.");
  }
  host.budget = budget_for(*archive, workload, resources, host);
  if (host.spill_folder.empty()) host.spill_folder = std::filesystem::temp_directory_path();
}

void Job::describe(const engine::StoredRows& rows, const engine::Workspace& work,
                   RunRecord& record) const {
  record.inputs = rows.report.inputs;
  record.rounded_values = rows.report.rounded_values;
  record.cluster = !rows.clustered           ? "none"
                   : slicer.makes_clusters() ? plan_.input.cluster
                                             : archive->cluster_column();
  record.resampling = resampling_in_words(plan_, rows.clustered);
  record.threads = work.budget.threads;
  record.memory = work.budget.memory;
  record.ranks = work.team.size();
  std::uint64_t bytes[] = {rows.by_page.spilled_bytes() + rows.by_cluster.spilled_bytes() +
                               work.resampler->spilled_bytes(),
                           work.team.bytes_sent()};
  work.team.sum(bytes);
  record.spilled_bytes = bytes[0];
  record.exchanged_bytes = bytes[1];
}

}  // namespace calsweep::pipeline
