#include "apps/apply/new_forecasts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/figure_text.hpp"
#include "input/reshape/forecaster_columns.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kRowsInCachedBatch = 8192;
constexpr auto kOutcomesOptional = input::Reshaper::Outcomes::optional;

std::vector<std::string> columns_in_use(const StoredMaps& stored) {
  std::vector<std::string> columns = stored.by;
  if (stored.input.classes.empty() || !stored.input.forecasters.empty())
    columns.push_back(stored.input.probability);
  if (stored.blends()) columns.push_back(stored.baseline);
  return columns;
}

InputPlan with_needed_formulas(InputPlan plan, const StoredMaps& stored, bool joins) {
  std::vector<std::string> needed = columns_in_use(stored);
  for (std::string& name : input::stacked_names(input::InputSettings(plan)))
    needed.push_back(std::move(name));
  if (joins)
    needed.insert(needed.end(), {stored.question, "question", "question_id", plan.cluster});
  const input::Derivations derivations(plan.derive);
  std::set<const input::Derivation*> kept;
  for (const std::string& column : needed) {
    for (const std::string& name : derivations.lineage(column)) kept.insert(derivations.find(name));
  }
  plan.derive.clear();
  for (const input::Derivation& derived : derivations.all()) {
    if (kept.contains(&derived)) plan.derive.push_back(derived.name + ": " + derived.formula);
  }
  return plan;
}

bool lacks_columns(const StoredMaps& stored, const input::Origins& origins) {
  input::Reshaper alone(origins, with_needed_formulas(stored.input, stored, false));
  const std::vector<std::string> wanted = columns_in_use(stored);
  const input::SourcePointer source = alone.open_whole(0, kOutcomesOptional, wanted);
  return !std::ranges::all_of(
      wanted, [&](const std::string& name) { return input::has_column(source->columns, name); });
}

input::Reshaper reshaper_for(const StoredMaps& stored, input::Origins origins) {
  origins.question = stored.question;
  InputPlan plan = stored.input;
  const auto joins = [&] { return !plan.questions.empty() || !origins.questions.empty(); };
  if (!joins() && !stored.question_files.empty() && lacks_columns(stored, origins))
    plan.questions = stored.question_files;
  return {origins, with_needed_formulas(plan, stored, joins())};
}

}  // namespace

NewForecasts::NewForecasts(const StoredMaps& stored, input::Origins origins)
    : stored_(stored), reshaper_(reshaper_for(stored, std::move(origins))) {}

input::SourcePointer NewForecasts::open(std::size_t table) {
  const std::vector<std::string> wanted = columns_in_use(stored_);
  input::SourcePointer source = reshaper_.open_whole(table, kOutcomesOptional, wanted);
  const input::Derivations derivations(stored_.input.derive);
  for (const std::string& column : wanted) {
    if (input::has_column(source->columns, column)) continue;
    // The refusal names the ingredient that is missing, not the column made of it.
    for (const std::string& root : derivations.roots(column))
      input::find_column(*source, root,
                         root == stored_.input.probability ? "probability"
                         : root == stored_.baseline        ? "baseline"
                                                           : "");
  }
  opened_.push_back({source->name, source->is_text});
  return source;
}

void NewForecasts::read(input::Source& source, int threads, const input::BatchConsumer& consume) {
  input::ReadOptions options;
  options.threads = threads;
  options.chunk_rows = kRowsInCachedBatch;
  options.in_order = true;
  source.read(options, [&](const input::ColumnBatch& batch, int worker) {
    consume(batch, worker);
    if (batch.skipped_lines.empty() || !batch.await_turn()) return;
    if (ragged_rows_ == 0)
      first_ragged_ = fmt::format("line {} of {}", batch.skipped_lines[0], source.name);
    ragged_rows_ += batch.skipped_lines.size();
  });
  for (const std::string& warning : source.warnings) {
    const bool is_of_clusters = warning.starts_with("There is no question");
    if (!is_of_clusters && std::ranges::count(warnings_, warning) == 0)
      warnings_.push_back(warning);
  }
}

std::vector<std::string> NewForecasts::warnings() {
  std::vector<std::string> all = reshaper_.judge(reshaper_.take_doubts(), opened_);
  all.insert(all.begin(), warnings_.begin(), warnings_.end());
  if (ragged_rows_ > 0) {
    all.push_back(fmt::format("Ragged rows that are left out: {}. The first is {}.",
                              count_text(ragged_rows_), first_ragged_));
  }
  return all;
}

}  // namespace calsweep::apps
