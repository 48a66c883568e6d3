#include "pipeline/question_search.hpp"

#include <algorithm>

#include "core/printable.hpp"
#include "input/expressions/expression.hpp"
#include "input/reshape/stages.hpp"

namespace calsweep::pipeline {
namespace {

constexpr std::size_t kMostCandidates = 24;

std::vector<std::string> candidates(const Plan& plan,
                                    std::span<const input::ListedColumn> columns) {
  std::vector<std::string> taken = {plan.input.probability, plan.baseline, plan.weight,
                                    plan.compare};
  // Rows that share a time are allowed for as shocks.
  if (plan.shocks != "none") taken.insert(taken.end(), {plan.input.time, plan.deadline});
  if (!plan.input.classes.empty())
    taken.insert(taken.end(), {input::kClassColumn, input::kRenamedClassColumn});
  std::vector<std::string> names;
  for (const input::ListedColumn& column : columns) {
    if (names.size() == kMostCandidates) break;
    const auto is_it = [&](const std::string& name) {
      return input::same_column(name, column.name, columns);
    };
    if (column.readable && !column.name.empty() && std::ranges::none_of(taken, is_it) &&
        !input::tells_outcome(column.name, plan.input, columns)) {
      names.push_back(column.name);
    }
  }
  return names;
}

}  // namespace

std::optional<analyses::SharedOutcomes> find_shared_outcomes(
    const input::Origins& origins, const Plan& plan, std::span<const input::ListedColumn> columns,
    const engine::Host& host) {
  std::vector<std::string> names = candidates(plan, columns);
  if (origins.forecasts.size() == 1) {
    std::erase_if(names, [](const std::string& name) {
      return name == input::kFileColumn || name == input::kFolderColumn;
    });
  }
  if (names.empty()) return std::nullopt;
  const input::LabelSample first = input::sample_first_labels(origins, plan.input, names);
  if (first.is_whole) return analyses::shared_outcomes(first.columns);

  names.clear();
  for (const input::SampledColumn& column : first.columns) {
    if (analyses::may_share_outcomes(column)) names.push_back(column.name);
  }
  if (names.empty()) return std::nullopt;
  host.reporter.phase("find the question");
  input::ReadOptions options = host.read_options();
  options.threads = static_cast<int>(std::clamp<std::uint64_t>(
      host.budget.early_room() / input::kSamplingBytes, 1, options.threads));
  std::vector<input::SampledColumn> whole;
  for (const auto& of_rank :
       host.team.gather_values(input::sample_labels(origins, plan.input, names, options).columns)) {
    for (std::size_t at = 0; at < of_rank.size(); ++at) {
      if (at == whole.size()) whole.push_back({of_rank[at].name});
      whole[at] += of_rank[at];
    }
  }
  return analyses::shared_outcomes(whole);
}

bool is_to_be_question(const analyses::SharedOutcomes& found, const Plan& plan) {
  using Kind = analyses::SharedOutcomes::Kind;
  if (found.is == Kind::question && found.has_gaps) {
    throw InputError(fmt::format(
        "Rows with the same {} share an outcome, but some rows have no label there. To take it for "
        "the question and leave those rows out, pass --question {} --invalid skip. If rows are "
        "independent all the same, pass --cluster none.",
        input::in_quotes(found.column), shell_word(found.column)));
  }
  // Pairs and first rows need the question itself, and --shocks none asks for no wider unit.
  const bool may_be_looser =
      plan.compare.empty() && !plan.first && plan.shocks != "none" && !found.has_gaps;
  return found.is == Kind::question || (found.is == Kind::group && may_be_looser);
}

}  // namespace calsweep::pipeline
