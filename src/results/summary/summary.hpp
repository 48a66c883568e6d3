// The few rows of the result tables from which the terminal and the page give their answers.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/table_piece.hpp"
#include "results/whole_archive.hpp"

namespace calsweep::results {

template <class Row>
struct NamedRow : Row {
  SliceName slice;
};

/// The first rows of some kind, and how many there were.
template <class Row>
struct Excerpt {
  std::vector<NamedRow<Row>> rows;
  std::size_t total = 0;
};

/// Those of the widest slices come first, and among them the largest gaps.
struct FindingsOfAKind : Excerpt<FindingRow> {
  FindingKind kind;
};

/// Its size does not grow with the number of slices.
struct Summary {
  explicit Summary(double confidence) : alpha(1 - confidence) {}

  void add(const TablePiece& piece);
  /// Null if there are none.
  [[nodiscard]] const FindingsOfAKind* findings_of(std::string_view kind) const;
  /// The first of that kind for all/all/all, or null.
  [[nodiscard]] const FindingRow* finding_of_whole(std::string_view kind) const;
  [[nodiscard]] bool has_real_edge(const SliceRow& row) const {
    return row.observed_edge > 0 && row.edge_p_adjusted <= alpha;
  }
  /// Whether a slice's edge tells more than the whole archive's does.
  [[nodiscard]] bool has_winner() const {
    return with_edge.total > 0 &&
           (!has_real_edge(whole.slice) || (with_edge.total == 1 && best_scored_groups.total > 1));
  }

  double alpha;
  WholeArchive whole;
  std::size_t slices = 0;
  /// These are of the slices but all/all/all. Each excerpt has first those that matter most.
  Excerpt<SliceRow> with_edge, miscalibrated, within_tolerance;
  Excerpt<SliceRow> undecided;                  ///< The other groups and periods.
  std::vector<NamedRow<SliceRow>> populations;  ///< Each comes before its complement.
  Excerpt<SliceRow> best_scored_groups;
  std::map<std::string_view, std::size_t> narrower_verdicts;

  /// These are of all/all/all.
  Excerpt<ComparisonRow> comparisons;
  std::vector<ComparisonRow> brier_pairs;  ///< As far as a few dozen sides have them.
  Excerpt<LeaderboardRow> leaderboard;
  std::size_t may_be_best = 0;
  Excerpt<SubgroupRow> subgroups;  ///< The worst of those that were tested.
  std::optional<SkillRow> skill;   ///< In Brier score.
  std::vector<EdgeRow> edges;
  std::vector<TimelineRow> timeline;

  Excerpt<RecalibrationRow> recalibration;  ///< Of the other slices, only Brier scores.
  std::size_t groups_tried = 0, groups_with_spline = 0, groups_with_blend = 0;
  /// By precedence and kind.
  std::map<std::pair<std::size_t, std::string_view>, FindingsOfAKind> findings;
};

}  // namespace calsweep::results
