#include "pipeline/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "input/reshape/reshaper.hpp"
#include "pipeline/early_reads.hpp"
#include "pipeline/question_search.hpp"
#include "runtime/grant.hpp"
#include "slicing/deadlines.hpp"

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
  if (!(plan.detect >= 1e-9 && plan.detect < 1)) {
    throw InputError(
        fmt::format("--detect is {}. Give a gap between 0 and 1, such as 0.05.", plan.detect));
  }
  if (!(plan.tolerance > 0 && plan.tolerance < 1)) {
    throw InputError(fmt::format("--tolerance is {}. Give an error between 0 and 1, such as 0.025.",
                                 plan.tolerance));
  }
  if (plan.shocks != "auto" && plan.shocks != "none") {
    throw InputError(
        fmt::format("--shocks is {}. Give auto or none.", input::in_quotes(plan.shocks)));
  }
  if (plan.late != "drop" && plan.late != "keep") {
    throw InputError(fmt::format("--late is {}. Give drop or keep.", input::in_quotes(plan.late)));
  }
  if (plan.diagrams != "primary" && plan.diagrams != "all") {
    throw InputError(
        fmt::format("--diagrams is {}. Give primary or all.", input::in_quotes(plan.diagrams)));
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
  const runtime::Grant own = runtime::own_grant(node.cpus);
  runtime::Grant grant = {resources.threads, resources.memory};
  if (grant.cpus == 0) grant.cpus = std::clamp(node.cpus / team.ranks_on_these_cpus(), 1, own.cpus);
  if (grant.memory == 0)
    grant.memory = std::min(node.memory / team.local_size(), own.memory) / 4 * 3;
  for (const runtime::Grant other : team.gather_values(grant)) {
    grant = {std::min(grant.cpus, other.cpus), std::min(grant.memory, other.memory)};
  }
  return grant;
}

std::vector<Rule> checked_rules(const Plan& plan, const Resources& resources) {
  check_settings(plan, resources);
  return parse_rules(plan.bins, plan.sweep);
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
    host.reporter.notice(fmt::format("Using {} of {} threads: the memory would not hold more.",
                                     budget.threads, grant.cpus));
  }
  return budget;
}

/// An early read holds them a second time, while nothing else is held.
void hold_questions(input::Archive& archive, runtime::Budget& budget) {
  const std::uint64_t bytes = archive.hold_questions(budget.early_room() / 2);
  budget.require_early(2 * bytes, "--questions with so many rows");
  budget.set_aside(bytes);
}

input::Origins for_this_run(input::Origins origins, const Plan& plan, const Resources& resources) {
  origins.memory = resources.memory;
  origins.question = plan.question;
  return origins;
}

std::string resampling_in_words(const Plan& plan, bool clustered) {
  if (plan.replicates == 0) return "none";
  return clustered ? "Weights of mean 1 and variance 1 on whole clusters, the same in every slice"
                   : "Poisson(1) weights on rows, drawn apart for each slice";
}

}  // namespace

void check_plan(const Plan& given) {
  checked_rules(given, {});
  const FailCondition condition(given.fail_if);
  const std::array<input::ListedColumn, 1> deadline = {
      {{.name = "deadline"}}};  // The archive may have one.
  const Plan plan = slicing::with_settled_deadline(given, deadline);
  const input::Reshaper reshaper({}, slicing::Slicer(plan).input_plan());
}

Job::Job(input::Origins source, const Plan& given, const Resources& resources, runtime::Team& team,
         runtime::Reporter& reporter)
    : rules{checked_rules(given, resources), {}},
      fail_condition(given.fail_if),
      origins(for_this_run(std::move(source), given, resources)),
      columns(input::list_columns(origins, given.input)),
      plan(slicing::with_settled_deadline(given, columns)),
      slicer(plan, columns),
      archive(origins, slicer.input_plan(), slicer.extra_columns()),
      workload{archive.expected_rows() / team.size(),
               slicer.makes_clusters() || !archive.cluster_column().empty(), slicer.divides_rows(),
               plan.replicates, rules.reported},
      host{team, reporter, {}, resources.spill_folder},
      as_of_(slicing::given_as_of(plan)) {
  if (plan.monitor && plan.deadline.empty()) {
    throw InputError(
        "--monitor needs --deadline, the column of each question's scheduled end. Questions that "
        "resolve early would otherwise raise false alarms.");
  }
  host.budget = budget_for(archive, workload, resources, host);
  hold_questions(archive, host.budget);
  if (host.spill_folder.empty()) host.spill_folder = std::filesystem::temp_directory_path();
}

std::optional<analyses::SharedOutcomes> Job::question_search() const {
  // The copies of a counted row share its labels, and would look like one question.
  if (workload.clustered || !plan.input.cluster.empty() || !plan.input.count.empty())
    return std::nullopt;
  return find_shared_outcomes(origins, plan, columns, host);
}

void Job::settle(std::optional<analyses::SharedOutcomes> searched) {
  found_question_ = searched && workload.clustered;
  if (!found_question_) shared_outcomes = std::move(searched);
  if (!workload.clustered && !plan.compare.empty()) {
    throw InputError("--compare pairs forecasts by cluster. Name the column with --cluster.");
  }
  if (!workload.clustered && plan.input.cluster.empty()) {
    host.reporter.notice(
        "There is no question or question_id column, so rows are taken to be independent. If "
        "several rows share an outcome, name their column with --question.");
  }
  if (slicing::FirstRows* first = slicer.first_rows()) {
    if (!first->question && archive.cluster_column().empty()) {
      throw InputError(
          "--first takes each question's earliest rows. Name the column of questions with "
          "--question.");
    }
    input::Archive again(origins, slicer.input_plan(), slicer.extra_columns());
    find_earliest_times(again, *first, host);
  }
  if (plan.monitor && workload.clustered && !input::kind_of(columns, plan.input.time)) {
    host.reporter.notice(
        "With no column of times, --monitor takes all rows of a question as made at once. If later "
        "ones were made only while it stayed open, name their times with --time.");
  }
  if (plan.deadline.empty()) return;
  if (!as_of_) {
    // Blocks of time are too few to show the date, so questions do.
    InputPlan by_question = slicer.input_plan();
    if (slicer.makes_clusters()) by_question.cluster = plan.question;
    by_question.invalid = "skip";
    input::ExtraColumns times;
    times.times = {plan.deadline};
    times.deadline = 0;
    if (slicing::has_plain_times(plan.input, columns)) {
      times.times.push_back(plan.input.time);
      times.last_time = input::TimeNeed::unstated;
    }
    input::Archive again(origins, by_question, times);
    as_of_ = find_as_of(again, host);
  }
  slicer.set_as_of(*as_of_);
}

void Job::require_timely(const engine::StoredRows& rows) {
  const engine::Ledger whole = rows.ledger_of(rows.catalog.slices[0]);
  if (2 * whole.late <= whole.forecasts) return;
  throw InputError(fmt::format(
      "{} of {} forecasts were made after their deadline. If the times are those of an export, "
      "name the right column with --time. If this is a backtest whose forecaster could not know "
      "the outcomes, pass --late keep.",
      count_text(whole.late), count_text(whole.forecasts)));
}

void Job::note_surprises(const engine::ResampledSlice& whole) const {
  const std::string cluster = archive.cluster_column();
  const bool clusters_are_questions =
      plan.question.empty()
          ? input::alike_names(cluster, "question") || input::alike_names(cluster, "question_id")
          : input::alike_names(cluster, plan.question);
  if (const std::uint64_t mixed = whole.support.with_both_outcomes;
      clusters_are_questions && mixed > 0 && plan.input.classes.empty()) {
    host.reporter.notice(fmt::format(
        "{} of {} questions {} both outcomes in their rows. That is right for several horizons or "
        "contracts under one label; otherwise check how the outcomes were joined.",
        count_text(mixed), count_text(whole.support.clusters), mixed == 1 ? "has" : "have"));
  }
  if (const std::uint64_t tied = whole.bins.profile->ledger().rounded_to_certain; tied > 0) {
    host.reporter.notice(fmt::format(
        "{} resolved {} tied at 0 or 1 by rounding to {} places. That moves auc, log_score, slope, "
        "intercept, certain_and_wrong and distinct_probabilities.",
        count_text(tied), tied == 1 ? "forecast is" : "forecasts are", plan.input.decimals));
  }
}

void Job::describe(const engine::StoredRows& rows, const engine::Workspace& work,
                   RunRecord& record) const {
  record.inputs = rows.report.inputs;
  record.rounded_values = rows.report.rounded_values;
  record.cluster = !rows.clustered           ? "none"
                   : slicer.makes_clusters() ? plan.input.cluster
                                             : archive.cluster_column();
  record.resampling = resampling_in_words(plan, rows.clustered);
  record.threads = work.budget.threads;
  record.memory = work.budget.memory;
  record.ranks = work.team.size();
  if (as_of_.value_or(kNoTime) != kNoTime) record.as_of = input::time_label(*as_of_);
  record.found_question = found_question_;
  record.failed_slices = fail_condition.failed();
  for (const std::string& notice : fail_condition.notices()) host.reporter.notice(notice);
  std::uint64_t bytes[] = {rows.by_page.spilled_bytes() + rows.by_cluster.spilled_bytes() +
                               work.resampler->spilled_bytes(),
                           work.team.bytes_sent()};
  work.team.sum(bytes);
  record.spilled_bytes = bytes[0];
  record.exchanged_bytes = bytes[1];
}

}  // namespace calsweep::pipeline
