// The kinds of finding: what each rests on, and its words in findings.csv, the terminal and the
// page.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "analyses/assumptions/shared_outcomes.hpp"
#include "analyses/monitor/e_values.hpp"
#include "analyses/skill/skill_findings.hpp"
#include "analyses/subgroups/search.hpp"
#include "analyses/timeline/timeline.hpp"
#include "analyses/verdict/verdict_findings.hpp"

namespace calsweep::analyses {

/// A gap that is not claimed, since the unresolved forecasts could explain it.
struct OpenQuestions : RangeGap {
  static constexpr FindingKind kKind = {"open_questions", "Open questions could explain a gap"};
  double open;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "{} But {} more are open, and could undo that: where one outcome ends a question early, "
        "the resolved ones are no fair sample.",
        text(), count_text(static_cast<std::uint64_t>(open)));
  }
  static std::string next_step() {
    return "Name each question's scheduled end with --deadline, or wait for them to resolve.";
  }
};

struct RepeatedGap : RangeGap {
  static constexpr FindingKind kKind = {"repeated_gap", "A gap that repeats",
                                        FindingKind::Role::gap};
  enum class Across : std::uint8_t { periods, clusters, rows } across;
  bool recalibrated;

  [[nodiscard]] std::string evidence() const {
    if (across == Across::periods) return text() + " It stays with any one period left out.";
    return fmt::format("{} That is more than chance, if the {} are independent.", text(),
                       across == Across::clusters ? "clusters" : "rows");
  }
  [[nodiscard]] std::string next_step() const { return recalibration_step(recalibrated); }
};

struct PeriodGap : RangeGap {
  static constexpr FindingKind kKind = {"period_gap", "A gap in one period",
                                        FindingKind::Role::gap};
  double gap_in_others;

  [[nodiscard]] std::string evidence() const {
    return fmt::format("{} In the other periods it is {}.", text(), signed_text(gap_in_others));
  }
  static std::string next_step() { return Changed::next_step(); }
};

struct SelectionGap : RangeGap {
  static constexpr FindingKind kKind = {"selection_gap", "The selection differs from the rest",
                                        FindingKind::Role::gap};
  double gap_outside;

  [[nodiscard]] std::string evidence() const {
    return fmt::format("{} Outside the population it is {}.", text(), signed_text(gap_outside));
  }
  static std::string next_step() { return "Report both the population and its complement."; }
};

struct BinningSensitive {
  static constexpr FindingKind kKind = {"binning_sensitive", "The ECE's test depends on the bins"};
  ForecastRange range;
  bool primary_shows_gap;
  std::size_t other_rules, dissenting;
  std::vector<std::string> first_dissenting;

  [[nodiscard]] std::string evidence() const {
    return fmt::format("The primary rule has {} ECE beyond noise; {} of {} other rules {}: {}{}.",
                       primary_shows_gap ? "an" : "no", dissenting, other_rules,
                       dissenting == 1 ? "disagrees" : "disagree",
                       fmt::join(first_dissenting, ", "),
                       dissenting > first_dissenting.size() ? " and more" : "");
  }
  static std::string next_step() {
    return "Look at those rules in rules.csv. The verdict needs no bins.";
  }
};

struct UnevenCoverage {
  static constexpr FindingKind kKind = {"uneven_coverage", "Unevenly resolved"};
  ForecastRange range, best_range;
  double coverage, best_coverage;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "{:.0f}% of the forecasts from {} are resolved, but {:.0f}% of those from {}.",
        100 * coverage, range.text(), 100 * best_coverage, best_range.text());
  }
  static std::string next_step() {
    return "Wait for more to resolve, or count only the questions that are due: --deadline.";
  }
};

/// Much of a side of a comparison is unmatched, or matched although on different days.
struct Unpaired {
  static constexpr FindingKind kKind = {"unpaired", "The compared forecasts differ"};
  ForecastRange range;
  std::size_t affected, comparisons;
  ComparisonRow worst;

  [[nodiscard]] std::string evidence() const {
    const auto percent = [](double share) { return std::floor(100 * share + 1e-9); };
    std::string text = fmt::format(
        "Comparing {} with {} uses {}% of the first's resolved forecasts and {}% of "
        "the second's.",
        worst.first, worst.second, percent(worst.first_matched), percent(worst.second_matched));
    if (worst.pairs_apart > 0) {
      text += fmt::format(" Of their {} pairs, {} are from different days.", worst.pairs,
                          worst.pairs_apart);
    }
    if (affected == 1) return text;
    return text + fmt::format(" {} of the {} comparisons are partial.", affected, comparisons);
  }
  [[nodiscard]] std::string next_step() const {
    return worst.pairs_apart > 0
               ? "A later forecast knows more: compare again with --pair-by question,time:day."
               : "Judge the sides by the paired difference, not by their own scores, and claim "
                 "nothing about the unmatched forecasts.";
  }
};

/// One side of a comparison was asked later, and what that gained it was taken out.
struct HeadStartAllowed {
  static constexpr FindingKind kKind = {"head_start", "One side was asked later",
                                        FindingKind::Role::allowance};
  ForecastRange range;
  std::size_t affected;
  ComparisonRow worst;  ///< In Brier score.
  bool has_deadlines;

  [[nodiscard]] std::string evidence() const {
    const bool second_is_later = worst.head_start > 0;
    return fmt::format(
        "{} was asked later than {}, by {}% of {}. So they are compared as if asked at once, "
        "which moves their Brier difference from {} to {}.{}",
        second_is_later ? worst.second : worst.first, second_is_later ? worst.first : worst.second,
        figure_text(100 * std::abs(worst.head_start), 0),
        has_deadlines ? "the time that was left" : "a day", figure_text(worst.with_head_start, 4),
        estimate_text(worst.difference, worst.low, worst.high, 4),
        affected > 1 ? fmt::format(" The same is done for {} more.", affected - 1) : "");
  }
  static std::string next_step() { return "Ask all sides at the same time."; }
};

struct SparseBins {
  static constexpr FindingKind kKind = {"sparse", "Too little data"};
  ForecastRange range;
  std::ptrdiff_t sparse, empty;
  double thinnest;  ///< An effective count.
  std::int64_t min_support;
  double clusters_lacking;
  bool clustered;

  [[nodiscard]] std::string evidence() const {
    if (sparse == 0) return fmt::format("No forecast from {} is resolved.", range.text());
    return fmt::format(
        "From {}, {} {} sparse{}. The thinnest is worth {:.1f} independent forecasts, of {} "
        "needed.",
        range.text(), sparse, sparse == 1 ? "bin is" : "bins are",
        empty == 0 ? "" : fmt::format(" and {} empty", empty), thinnest, min_support);
  }
  [[nodiscard]] std::string next_step() const {
    if (sparse == 0) return "Claim nothing there.";
    return fmt::format("To judge those bins, collect about {} more resolved {} like these.",
                       count_text(static_cast<std::uint64_t>(clusters_lacking)),
                       clustered ? "clusters" : "forecasts");
  }
};

/// In the order in which they are told.
using Finding =
    std::variant<SharedOutcomes, DependentClusters, HeadStartAllowed, Inverted, Separated, Alarm,
                 NoSkill, Changed, Miscalibration, ConfidentErrors, CertainAndWrong, OpenQuestions,
                 AgainstBaseline, AddsToBaseline, SubgroupGap, RepeatedGap, PeriodGap, SelectionGap,
                 BinningSensitive, UnevenCoverage, Unpaired, SparseBins>;

}  // namespace calsweep::analyses
