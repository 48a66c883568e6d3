#include "results/summary/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace calsweep::results {
namespace {

constexpr std::size_t kEveryRow = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kOverviewRows = 24;
constexpr std::size_t kTestRows = 30;
constexpr std::size_t kBrierPairs = 5000;
constexpr std::size_t kFindingsOfAKind = 3;

template <class Row>
void keep_first(Excerpt<Row>& excerpt, const SliceName& name, const Row& row, std::size_t limit) {
  if (excerpt.rows.size() < limit) excerpt.rows.push_back({row, name});
  ++excerpt.total;
}

/// Keeps the rows of least `rank(name, row)`, in that order.
template <class Row>
void keep_ranked(Excerpt<Row>& excerpt, const SliceName& name, const Row& row, std::size_t limit,
                 const auto& rank) {
  const auto later = std::ranges::find_if(excerpt.rows, [&](const NamedRow<Row>& kept) {
    return rank(kept.slice, kept) > rank(name, row);
  });
  excerpt.rows.insert(later, {row, name});
  if (excerpt.rows.size() > limit) excerpt.rows.pop_back();
}

template <class Row>
void keep_in_overview(Summary& summary, Excerpt<Row> Overview::*table, const SliceName& name,
                      const Row& row) {
  if (name.depth() != 1) return;
  if (name.population != "all") return keep_first(summary.populations.*table, name, row, kEveryRow);
  Overview& overview = name.group != "all" ? summary.groups : summary.periods;
  keep_first(overview.*table, name, row, kOverviewRows);
}

void summarize(Summary& summary, const SliceName& name, const SliceRow& row) {
  ++summary.slices;
  keep_in_overview(summary, &Overview::slices, name, row);
  if (name.depth() == 0) return;
  ++summary.narrower_verdicts[row.verdict];
  summary.narrower_with_shocks += row.shared_shocks;
  if (row.verdict != verdicts::kMiscalibrated) return;
  // The slices of one period, or of a population within a group, would repeat their groups.
  const auto rank = [](const SliceName& slice, const SliceRow& own) {
    return std::tuple(slice.period != "all", slice.depth(), -own.least_error, -own.error);
  };
  ++summary.worst.total;
  keep_ranked(summary.worst, name, row, kEveryWorst, rank);
}

void summarize(Summary& summary, const SliceName& name, const RuleRow& row) {
  if (row.primary != 0) keep_in_overview(summary, &Overview::rules, name, row);
}

void summarize(Summary& summary, const SliceName& name, const ComparisonRow& row) {
  if (name.depth() > 0) return;
  keep_first(summary.comparisons, name, row, kTestRows);
  if (row.measure == "brier" && summary.brier_pairs.size() < kBrierPairs)
    summary.brier_pairs.push_back(row);
}

void summarize(Summary& summary, const SliceName& name, const LeaderboardRow& row) {
  if (name.depth() > 0) return;
  keep_first(summary.leaderboard, name, row, kTestRows);
  summary.may_be_best += row.may_be_best;
}

void summarize(Summary& summary, const SliceName& name, const SubgroupRow& row) {
  if (!std::isnan(row.p_adjusted)) keep_first(summary.subgroups, name, row, 1);
}

void summarize(Summary& summary, const SliceName& name, const SkillRow& row) {
  if (name.depth() == 0 && row.measure == "brier") summary.skill = row;
}

void summarize(Summary& summary, const SliceName& name, const RecalibrationRow& row) {
  const bool is_shown = name.depth() == 0 || (name.depth() == 1 && row.measure == "brier");
  keep_first(summary.recalibration, name, row, is_shown ? kTestRows : 0);
}

/// Findings about all forecasts come first, then those of groups, then those of populations.
void summarize(Summary& summary, const SliceName& name, const FindingRow& row) {
  FindingsOfAKind& alike = summary.findings[{row.precedence, row.kind.name}];
  alike.kind = row.kind;
  ++alike.total;
  if (name.depth() > 0 && !row.kind.is_gap()) return;
  // The verdict has named the slices, so one of them is enough to give the next step.
  const std::size_t limit = row.kind.role == FindingKind::Role::verdict ? 1 : kFindingsOfAKind;
  keep_ranked<FindingRow>(alike, name, row, limit, [](const SliceName& slice, const FindingRow&) {
    return std::pair(slice.population != "all", slice.group != "all");
  });
}

void summarize(Summary&, const SliceName&, const auto& /*row of another table*/) {}

}  // namespace

const FindingRow* Summary::finding_of_whole(std::string_view kind) const {
  for (const auto& [place, alike] : findings) {
    if (alike.kind.name == kind && !alike.rows.empty() && alike.rows[0].slice.depth() == 0)
      return alike.rows.data();
  }
  return nullptr;
}

void Summary::add(const TablePiece& piece) {
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    if (name.depth() == 0) whole.add(rows);
    for (const auto& row : rows) summarize(*this, name, row);
  });
}

}  // namespace calsweep::results
