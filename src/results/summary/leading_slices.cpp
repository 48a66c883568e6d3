#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/words.hpp"
#include "results/summary/answers.hpp"

namespace calsweep::results {
namespace {

using Slice = NamedRow<SliceRow>;

std::string standing_of(const Summary& summary, const SliceRow& row) {
  const std::string edge = summary.has_real_edge(row) ? "real edge; " : "";
  if (row.verdict == verdicts::kMiscalibrated) {
    const std::string fault = row.faults.substr(0, row.faults.find_first_of(",("));
    return edge + (row.within_tolerance != 0 ? "within tolerance, but " : "") +
           std::string(without_outer_spaces(fault.starts_with("is ") ? fault.substr(3) : fault));
  }
  return edge + std::string(row.within_tolerance != 0 ? "within tolerance" : row.verdict);
}

/// Each kind has its share before any has more. They come in the order of the kinds.
std::vector<const Slice*> chosen_slices(const Summary& summary, std::size_t most) {
  const std::array kinds = {&summary.with_edge, &summary.miscalibrated, &summary.within_tolerance,
                            &summary.undecided};
  const std::array<std::size_t, kinds.size()> shares = {(most + 1) / 2, (most + 1) / 2, 1, 0};
  std::vector<std::pair<std::size_t, const Slice*>> chosen;
  for (const bool is_shared_out : {true, false}) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const std::size_t limit = std::min(most, is_shared_out ? chosen.size() + shares[kind] : most);
      for (const Slice& row : kinds[kind]->rows) {
        const auto is_it = [&](const auto& other) { return other.second->slice == row.slice; };
        const bool is_population = row.slice.depth() == 1 && row.slice.population != "all";
        if (chosen.size() < limit && !is_population && std::ranges::none_of(chosen, is_it))
          chosen.emplace_back(kind, &row);
      }
    }
  }
  std::ranges::sort(chosen);
  std::vector<const Slice*> rows;
  rows.reserve(chosen.size());
  for (const auto& [kind, row] : chosen) rows.push_back(row);
  return rows;
}

}  // namespace

Lines leading_slices(const Summary& summary, const Plan& plan, std::size_t most) {
  if (summary.slices < 2) return {};
  const bool has_edges = !plan.baseline.empty();
  Lines lines = {
      {"slice", "resolved", "Brier", has_edges ? "claims" : "slope",
       fmt::format("{}, {}", has_edges ? "shows" : "mean gap", interval_heading(plan.confidence)),
       "verdict"}};
  const auto add = [&](const SliceName& name, const SliceRow& row) {
    const std::string slope = std::isnan(row.slope) ? "-" : fmt::format("{:.2f}", row.slope);
    lines.push_back(
        {name.text(", "), count_text(row.resolved), figure_text(row.brier, 4),
         has_edges ? figure_text(row.claimed_edge) : slope,
         has_edges ? estimate_text(row.observed_edge, row.observed_edge_low, row.observed_edge_high)
                   : estimate_text(row.mean_gap, row.mean_gap_low, row.mean_gap_high),
         standing_of(summary, row)});
  };
  for (const Slice* row : chosen_slices(summary, most)) add(row->slice, *row);
  if (!summary.populations.empty()) add({}, summary.whole.slice);
  const std::size_t first = lines.size();
  for (const Slice& row : summary.populations) {
    if (lines.size() >= first + std::max<std::size_t>(most - 1, 1) &&
        !row.slice.population.starts_with("not "))
      break;
    add(row.slice, row);
  }
  return lines;
}

std::string slice_counts(const Summary& summary) {
  if (summary.slices < 2) return "";
  std::vector<std::string> counts;
  counts.reserve(summary.narrower_verdicts.size());
  for (const auto& [verdict, count] : summary.narrower_verdicts)
    counts.push_back(fmt::format("{} {}", count_text(count), verdict));
  return fmt::format("Of {} narrower {}: {}.", count_text(summary.slices - 1),
                     summary.slices == 2 ? "slice" : "slices", fmt::join(counts, ", "));
}

}  // namespace calsweep::results
