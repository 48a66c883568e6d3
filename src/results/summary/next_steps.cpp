#include <fmt/format.h>

#include <algorithm>

#include "analyses/findings/findings.hpp"
#include "core/words.hpp"
#include "results/summary/answers.hpp"

namespace calsweep::results {
namespace {

/// As in " (model=a, 0.60 to 0.90, and 2 more)". Empty for all forecasts.
std::string place_of(const FindingsOfAKind& alike) {
  const NamedRow<FindingRow>& first = alike.rows[0];
  std::vector<std::string> place;
  if (first.slice.depth() > 0) place.push_back(shortened(first.slice.text(", ")));
  if (first.upper - first.lower < 1)
    place.push_back(
        fmt::format("{} to {}", figure_text(first.lower, 2), figure_text(first.upper, 2)));
  if (place.empty()) return "";
  if (alike.total > 1) place.push_back(fmt::format("and {} more", count_text(alike.total - 1)));
  return fmt::format(" ({})", fmt::join(place, ", "));
}

Answer step_for(const FindingsOfAKind& alike) {
  const std::string& step = alike.rows[0].next_step;
  return {.label = "Next",
          .text = fmt::format("{}{}. {}", alike.kind.title, place_of(alike), step),
          .briefly = fmt::format("{}. {}", alike.kind.title, step)};
}

/// Why no range of the primary rule was searched for a gap that repeats, if none was.
std::string untested_text(const Plan& plan, const RunRecord& record) {
  if (folded_name(plan.bins).starts_with("isotonic"))
    return "Ranges of bins were not tested, since the primary rule's edges follow the outcomes.";
  if (record.cluster == "none" || plan.replicates >= std::int64_t{analyses::kFindingReplicates})
    return "";
  return fmt::format("Ranges of bins were not tested: with clusters that takes {} replicates.",
                     analyses::kFindingReplicates);
}

/// The gap that repeats, or else the verdict's, unless that is of one period.
const FindingsOfAKind* lasting_gap(const Summary& summary) {
  if (const FindingsOfAKind* repeated = summary.findings_of("repeated_gap")) return repeated;
  for (const auto& [place, alike] : summary.findings) {
    if (alike.kind.role == FindingKind::Role::verdict && alike.kind.name != "confident_errors" &&
        alike.rows[0].slice.period == "all" &&
        alike.rows[0].next_step != analyses::Changed::next_step())
      return &alike;
  }
  return nullptr;
}

std::optional<Answer> step_for_more_data(const Summary& summary, const Plan& plan,
                                         const RunRecord& record) {
  const SliceRow& whole = summary.whole.slice;
  if (whole.verdict == verdicts::kNoGapShown && whole.within_tolerance == 0 &&
      whole.clusters_needed > static_cast<double>(whole.clusters)) {
    return Answer{
        "Next",
        fmt::format("Too little data. Seeing a mean gap of {} takes about {} resolved {}.",
                    plan.detect, count_text(static_cast<std::uint64_t>(whole.clusters_needed)),
                    record.cluster == "none" ? "forecasts" : "clusters")};
  }
  const FindingsOfAKind* sparse = summary.findings_of("sparse");
  if (sparse == nullptr || sparse->rows[0].slice.depth() > 0) return std::nullopt;
  FindingsOfAKind of_whole = *sparse;
  of_whole.total = std::ranges::count(sparse->rows, SliceName(), &NamedRow<FindingRow>::slice);
  return step_for(of_whole);
}

}  // namespace

std::vector<Answer> next_steps(const Summary& summary, const Plan& plan, const RunRecord& record) {
  constexpr std::size_t kMostOthers = 2;
  std::vector<Answer> steps;
  // Two kinds would only repeat what has been said.
  const auto is_told = [&](std::string_view kind) {
    return (kind == "certain_and_wrong" && summary.findings_of("confident_errors") != nullptr) ||
           (kind == "open_questions" && summary.whole.slice.verdict == verdicts::kUnfinished);
  };
  for (const char* kind : {"no_skill", "confident_errors", "open_questions", "selection_gap",
                           "unpaired", "certain_and_wrong", "uneven_coverage"}) {
    const FindingsOfAKind* alike = summary.findings_of(kind);
    if (alike == nullptr || is_told(kind) || steps.size() == kMostOthers) continue;
    const NamedRow<FindingRow>& first = alike->rows[0];
    if (first.slice.depth() == 0 || alike->kind.is_gap())
      steps.push_back({"Also", fmt::format("{}{}.", alike->kind.title, place_of(*alike)),
                       first.evidence + " " + first.next_step});
  }
  if (const std::string untested = untested_text(plan, record); !untested.empty())
    steps.push_back({"Also", untested});

  if (summary.has_winner()) {
    steps.push_back({"Next", fmt::format("Confirm the edge of {} on later questions.",
                                         shortened(summary.with_edge.rows[0].slice.text(", ")))});
  } else if (summary.finding_of_whole("behind_baseline") != nullptr &&
             summary.finding_of_whole("adds_to_baseline") == nullptr) {
    steps.push_back(
        {"Next", fmt::format("Prefer {} to these forecasts.", shortened(plan.baseline))});
  }
  if (const FindingsOfAKind* gap = lasting_gap(summary)) steps.push_back(step_for(*gap));
  if (const FindingsOfAKind* gap = summary.findings_of("period_gap")) {
    steps.push_back(step_for(*gap));
  } else if (summary.findings_of("changed") != nullptr) {
    steps.push_back({"Next", "A gap in one period. " + analyses::Changed::next_step()});
  }
  if (const std::optional<Answer> more = step_for_more_data(summary, plan, record))
    steps.push_back(*more);
  return steps;
}

}  // namespace calsweep::results
