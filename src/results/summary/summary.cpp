#include "results/summary/summary.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace calsweep::results {
namespace {

constexpr std::size_t kRowsKept = 30;
constexpr std::size_t kBrierPairs = 5000;

template <class Row>
void keep_first(Excerpt<Row>& excerpt, const SliceName& name, const Row& row, std::size_t limit) {
  if (excerpt.rows.size() < limit) excerpt.rows.push_back({row, name});
  ++excerpt.total;
}

/// Keeps the rows of least `rank(name, row)`, in that order.
template <class Row>
void keep_ranked(Excerpt<Row>& excerpt, const SliceName& name, const Row& row, const auto& rank) {
  ++excerpt.total;
  const auto later =
      std::ranges::upper_bound(excerpt.rows, rank(name, row), {},
                               [&](const NamedRow<Row>& kept) { return rank(kept.slice, kept); });
  if (later == excerpt.rows.end() && excerpt.rows.size() == kRowsKept) return;
  excerpt.rows.insert(later, {row, name});
  if (excerpt.rows.size() > kRowsKept) excerpt.rows.pop_back();
}

void summarize(Summary& summary, const SliceName& name, const SliceRow& row) {
  ++summary.slices;
  if (name.depth() == 0) return;
  ++summary.narrower_verdicts[row.verdict];
  if (name.depth() == 1 && name.population != "all") summary.populations.push_back({row, name});
  // A slice of several names would repeat the wider ones.
  const auto keep = [&](Excerpt<SliceRow>& excerpt, const auto& figure) {
    keep_ranked(excerpt, name, row, [&](const SliceName& slice, const SliceRow& own) {
      return std::pair(slice.depth(), figure(own));
    });
  };
  if (name.depth() == 1 && name.group != "all" && row.resolved > 0)
    keep(summary.best_scored_groups, [](const SliceRow& own) { return own.brier; });
  if (summary.has_real_edge(row) && name.period == "all")
    keep(summary.with_edge, [](const SliceRow& own) { return -own.observed_edge_low; });
  if (row.verdict == verdicts::kMiscalibrated) {
    keep(summary.miscalibrated,
         [](const SliceRow& own) { return std::pair(-own.least_error, -own.error); });
  } else if (row.within_tolerance != 0) {
    keep(summary.within_tolerance, [](const SliceRow& own) { return own.error_bound; });
  } else if (name.depth() == 1) {
    keep(summary.undecided, [](const SliceRow& own) {
      return std::pair(std::isnan(own.calibration_p) ? 2 : own.calibration_p, -own.resolved);
    });
  }
}

void summarize(Summary& summary, const SliceName& name, const EdgeRow& row) {
  if (name.depth() == 0) summary.edges.push_back(row);
}

void summarize(Summary& summary, const SliceName& name, const TimelineRow& row) {
  if (name.depth() == 0) summary.timeline.push_back(row);
}

void summarize(Summary& summary, const SliceName& name, const ComparisonRow& row) {
  if (name.depth() > 0) return;
  keep_first(summary.comparisons, name, row, kRowsKept);
  if (row.measure == "brier" && summary.brier_pairs.size() < kBrierPairs)
    summary.brier_pairs.push_back(row);
}

void summarize(Summary& summary, const SliceName& name, const LeaderboardRow& row) {
  if (name.depth() > 0) return;
  keep_first(summary.leaderboard, name, row, kRowsKept);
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
  keep_first(summary.recalibration, name, row, is_shown ? kRowsKept : 0);
  if (!is_shown || name.group == "all") return;
  const bool passes = row.verdict == "better";
  summary.groups_tried += row.method == "spline" ? 1 : 0;
  summary.groups_with_spline += row.method == "spline" && passes ? 1 : 0;
  summary.groups_with_blend += row.method == "blend" && passes ? 1 : 0;
}

void summarize(Summary& summary, const SliceName& name, const FindingRow& row) {
  FindingsOfAKind& alike = summary.findings[{row.precedence, row.kind.name}];
  alike.kind = row.kind;
  keep_ranked<FindingRow>(alike, name, row, [](const SliceName& slice, const FindingRow& own) {
    return std::tuple(slice.depth(), slice.population != "all",
                      std::isnan(own.gap) ? 0 : -std::abs(own.gap));
  });
}

void summarize(Summary&, const SliceName&, const auto& /*row of another table*/) {}

}  // namespace

const FindingsOfAKind* Summary::findings_of(std::string_view kind) const {
  for (const auto& [place, alike] : findings) {
    if (alike.kind.name == kind) return &alike;
  }
  return nullptr;
}

const FindingRow* Summary::finding_of_whole(std::string_view kind) const {
  const FindingsOfAKind* alike = findings_of(kind);
  return alike != nullptr && alike->rows[0].slice.depth() == 0 ? alike->rows.data() : nullptr;
}

void Summary::add(const TablePiece& piece) {
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    if (name.depth() == 0) whole.add(rows);
    for (const auto& row : rows) summarize(*this, name, row);
  });
}

}  // namespace calsweep::results
