// The few rows of the result tables that the terminal shows.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "calsweep/analyze.hpp"
#include "core/table_piece.hpp"
#include "plan/lock.hpp"
#include "plan/settings.hpp"
#include "results/summary/verdict_text.hpp"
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

/// The slices that differ from all/all/all in one name only, and their primary rules.
struct Overview {
  Excerpt<SliceRow> slices;
  Excerpt<RuleRow> rules;
};

struct FindingsOfAKind : Excerpt<FindingRow> {
  FindingKind kind;
};

/// Its size does not grow with the number of slices.
struct Summary {
  void add(const TablePiece& piece);
  /// The first of that kind for all/all/all, or null.
  [[nodiscard]] const FindingRow* finding_of_whole(std::string_view kind) const;

  WholeArchive whole;
  Excerpt<ComparisonRow> comparisons;      ///< Of the slice all/all/all.
  std::vector<ComparisonRow> brier_pairs;  ///< The same, as far as a few dozen sides have them.
  Excerpt<LeaderboardRow> leaderboard;     ///< Of the slice all/all/all.
  std::size_t may_be_best = 0;
  Excerpt<SubgroupRow> subgroups;           ///< The worst of those that were tested.
  std::optional<SkillRow> skill;            ///< In Brier score, of the slice all/all/all.
  Excerpt<RecalibrationRow> recalibration;  ///< Of the other slices, only Brier scores.
  Overview populations;
  Overview groups;
  Overview periods;
  std::size_t slices = 0;
  /// Of the slices but all/all/all: how many have each verdict, and the worst miscalibrated ones.
  std::map<std::string_view, std::size_t> narrower_verdicts;
  Excerpt<SliceRow> worst;
  std::size_t narrower_with_shocks = 0;
  /// By precedence and kind: gaps in any slice, and the other kinds in all/all/all.
  std::map<std::pair<std::size_t, std::string_view>, FindingsOfAKind> findings;
};

std::string summary_text(const Summary& summary, const plan::Instructions& instructions,
                         const std::optional<plan::Lock>& lock, const RunRecord& record);

/// Skill, the baseline, the worst subgroup, the monitor and the data needed: a line each.
std::string answers_text(const Summary& summary, const Plan& plan, const RunRecord& record);

/// The tables of slices, sides and recalibration.
std::string study_text(const Summary& summary, const plan::Instructions& instructions);

/// All but those that are told beside the verdict.
std::string findings_text(const Summary& summary, const plan::Instructions& instructions,
                          const RunRecord& record);

}  // namespace calsweep::results
