// The rows of the result tables. Each lists its columns once; docs/results.md explains them.
// Rows may outlive their run, so a string_view holds only the program's own words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ratios.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALSWEEP_COLUMN(member) visit(#member, member)

namespace calsweep::inline core {

/// The columns with which every table opens.
struct SliceName {
  std::string population = "all", group = "all", period = "all";

  /// How many of its parts narrow it. 0 is the whole archive.
  [[nodiscard]] std::size_t depth() const {
    return (population == "all" ? 0 : 1) + (group == "all" ? 0 : 1) + (period == "all" ? 0 : 1);
  }
  /// Those parts, or "all forecasts".
  [[nodiscard]] std::string text(std::string_view separator) const;
  bool operator==(const SliceName&) const = default;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(population), CALSWEEP_COLUMN(group), CALSWEEP_COLUMN(period);
  }
};

struct BinRow {
  static constexpr const char* kTable = "bins";
  std::string rule;
  std::int64_t primary = 0, bin = 0;
  double lower = 0, upper = 0;
  std::string interval;
  std::int64_t count = 0, events = 0, unresolved = 0, clusters = 0;
  double effective_count = 0;
  std::int64_t on_edge = 0;
  double mean_probability = kNoValue, event_rate = kNoValue, gap = kNoValue, flip = kNoValue;
  double rate_low = kNoValue, rate_high = kNoValue, band_low = kNoValue, band_high = kNoValue;
  double rate_se = kNoValue, percentile_low = kNoValue, percentile_high = kNoValue;
  std::string_view support = "empty";
  double weight = kNoValue;

  /// False if it is empty, or if all of its rows have the weight 0.
  [[nodiscard]] bool has_point() const { return count > 0 && weight != 0; }

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(rule), CALSWEEP_COLUMN(primary), CALSWEEP_COLUMN(bin);
    CALSWEEP_COLUMN(lower), CALSWEEP_COLUMN(upper), CALSWEEP_COLUMN(interval);
    CALSWEEP_COLUMN(count), CALSWEEP_COLUMN(events), CALSWEEP_COLUMN(unresolved);
    CALSWEEP_COLUMN(clusters), CALSWEEP_COLUMN(effective_count), CALSWEEP_COLUMN(on_edge);
    CALSWEEP_COLUMN(mean_probability), CALSWEEP_COLUMN(event_rate), CALSWEEP_COLUMN(gap);
    CALSWEEP_COLUMN(flip), CALSWEEP_COLUMN(rate_low), CALSWEEP_COLUMN(rate_high);
    CALSWEEP_COLUMN(band_low), CALSWEEP_COLUMN(band_high), CALSWEEP_COLUMN(rate_se);
    CALSWEEP_COLUMN(percentile_low), CALSWEEP_COLUMN(percentile_high), CALSWEEP_COLUMN(support);
    CALSWEEP_COLUMN(weight);
  }
};

struct RuleRow {
  static constexpr const char* kTable = "rules";
  std::string rule;
  std::int64_t primary = 0, bins_requested = 0, bins = 0, empty_bins = 0, sparse_bins = 0;
  std::int64_t smallest_count = 0, largest_count = 0;
  double ece = kNoValue, ece_low = kNoValue, ece_high = kNoValue, ece_noise = kNoValue;
  double p_value = kNoValue, rmsce = kNoValue, max_gap = kNoValue;
  double reliability = kNoValue, resolution = kNoValue;
  double within_variance = kNoValue, within_covariance = kNoValue, debiased_rmsce = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(rule), CALSWEEP_COLUMN(primary), CALSWEEP_COLUMN(bins_requested);
    CALSWEEP_COLUMN(bins), CALSWEEP_COLUMN(empty_bins), CALSWEEP_COLUMN(sparse_bins);
    CALSWEEP_COLUMN(smallest_count), CALSWEEP_COLUMN(largest_count);
    CALSWEEP_COLUMN(ece), CALSWEEP_COLUMN(ece_low), CALSWEEP_COLUMN(ece_high);
    CALSWEEP_COLUMN(ece_noise), CALSWEEP_COLUMN(p_value), CALSWEEP_COLUMN(rmsce);
    CALSWEEP_COLUMN(max_gap), CALSWEEP_COLUMN(reliability), CALSWEEP_COLUMN(resolution);
    CALSWEEP_COLUMN(within_variance), CALSWEEP_COLUMN(within_covariance);
    CALSWEEP_COLUMN(debiased_rmsce);
  }
};

namespace verdicts {
inline constexpr std::string_view kMiscalibrated = "miscalibrated", kUnfinished = "unfinished",
                                  kNoGapShown = "no gap shown",
                                  kTooFewClusters = "too few clusters";
}  // namespace verdicts

struct SliceRow {
  static constexpr const char* kTable = "slices";
  std::int64_t rows = 0, resolved = 0, unresolved = 0, missing = 0, invalid = 0;
  double coverage = kNoValue;
  std::int64_t clusters = 0, events = 0;
  double base_rate = kNoValue, mean_probability = kNoValue;
  std::int64_t distinct_probabilities = 0;
  double brier = kNoValue, brier_low = kNoValue, brier_high = kNoValue;
  double log_score = kNoValue, log_score_low = kNoValue, log_score_high = kNoValue;
  std::int64_t certain_and_wrong = 0;
  double uncertainty = kNoValue;
  std::int64_t replicates_used = 0;
  double mcb = kNoValue, dsc = kNoValue, smooth_ece = kNoValue;
  double ks = kNoValue, ks_p = kNoValue, kuiper = kNoValue, kuiper_p = kNoValue;
  double spiegelhalter_z = kNoValue, auc = kNoValue;
  std::int64_t not_due = 0;
  double calibration_p = kNoValue, calibration_p_adjusted = kNoValue;
  std::string_view verdict = verdicts::kTooFewClusters;
  double mean_gap = kNoValue, mean_gap_low = kNoValue, mean_gap_high = kNoValue;
  double slope = kNoValue, slope_low = kNoValue, slope_high = kNoValue;
  double intercept = kNoValue, intercept_low = kNoValue, intercept_high = kNoValue;
  double detectable_gap = kNoValue, brier_skill = kNoValue, clusters_needed = kNoValue,
         e_value = kNoValue;
  std::int64_t shared_shocks = 0;
  double error_bound = kNoValue;
  std::int64_t within_tolerance = 0, late = 0, overdue = 0;
  double claimed_edge = kNoValue, observed_edge = kNoValue;
  double observed_edge_low = kNoValue, observed_edge_high = kNoValue, edge_p_adjusted = kNoValue;
  double class_brier = kNoValue, class_log_score = kNoValue;
  /// No column: what the verdict found, as in "leans YES, and is too often wrong when sure".
  std::string faults = {};
  /// No columns: the error that `error_bound` bounds, its lower bound, and what --tolerance allows.
  double error = kNoValue, least_error = kNoValue, tolerated_error = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(rows), CALSWEEP_COLUMN(resolved), CALSWEEP_COLUMN(unresolved);
    CALSWEEP_COLUMN(missing), CALSWEEP_COLUMN(invalid), CALSWEEP_COLUMN(coverage);
    CALSWEEP_COLUMN(clusters), CALSWEEP_COLUMN(events), CALSWEEP_COLUMN(base_rate);
    CALSWEEP_COLUMN(mean_probability), CALSWEEP_COLUMN(distinct_probabilities);
    CALSWEEP_COLUMN(brier), CALSWEEP_COLUMN(brier_low), CALSWEEP_COLUMN(brier_high);
    CALSWEEP_COLUMN(log_score), CALSWEEP_COLUMN(log_score_low), CALSWEEP_COLUMN(log_score_high);
    CALSWEEP_COLUMN(certain_and_wrong), CALSWEEP_COLUMN(uncertainty);
    CALSWEEP_COLUMN(replicates_used), CALSWEEP_COLUMN(mcb), CALSWEEP_COLUMN(dsc);
    CALSWEEP_COLUMN(smooth_ece), CALSWEEP_COLUMN(ks), CALSWEEP_COLUMN(ks_p);
    CALSWEEP_COLUMN(kuiper), CALSWEEP_COLUMN(kuiper_p), CALSWEEP_COLUMN(spiegelhalter_z);
    CALSWEEP_COLUMN(auc), CALSWEEP_COLUMN(not_due), CALSWEEP_COLUMN(calibration_p);
    CALSWEEP_COLUMN(calibration_p_adjusted), CALSWEEP_COLUMN(verdict);
    CALSWEEP_COLUMN(mean_gap), CALSWEEP_COLUMN(mean_gap_low), CALSWEEP_COLUMN(mean_gap_high);
    CALSWEEP_COLUMN(slope), CALSWEEP_COLUMN(slope_low), CALSWEEP_COLUMN(slope_high);
    CALSWEEP_COLUMN(intercept), CALSWEEP_COLUMN(intercept_low), CALSWEEP_COLUMN(intercept_high);
    CALSWEEP_COLUMN(detectable_gap), CALSWEEP_COLUMN(brier_skill);
    CALSWEEP_COLUMN(clusters_needed), CALSWEEP_COLUMN(e_value), CALSWEEP_COLUMN(shared_shocks);
    CALSWEEP_COLUMN(error_bound), CALSWEEP_COLUMN(within_tolerance);
    CALSWEEP_COLUMN(late), CALSWEEP_COLUMN(overdue);
    CALSWEEP_COLUMN(claimed_edge), CALSWEEP_COLUMN(observed_edge);
    CALSWEEP_COLUMN(observed_edge_low), CALSWEEP_COLUMN(observed_edge_high);
    CALSWEEP_COLUMN(edge_p_adjusted), CALSWEEP_COLUMN(class_brier);
    CALSWEEP_COLUMN(class_log_score);
  }
};

struct HistogramRow {
  static constexpr const char* kTable = "histogram";
  double lower = 0, upper = 0;
  std::int64_t count = 0, events = 0, unresolved = 0;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(lower), CALSWEEP_COLUMN(upper), CALSWEEP_COLUMN(count);
    CALSWEEP_COLUMN(events), CALSWEEP_COLUMN(unresolved);
  }
};

struct ReplicateRow {
  static constexpr const char* kTable = "replicates";
  std::int64_t replicate = 0, bin = 0;
  double event_rate = kNoValue, brier = kNoValue, log_score = kNoValue;
  double count = 0, mean_probability = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(replicate), CALSWEEP_COLUMN(bin), CALSWEEP_COLUMN(event_rate);
    CALSWEEP_COLUMN(brier), CALSWEEP_COLUMN(log_score), CALSWEEP_COLUMN(count);
    CALSWEEP_COLUMN(mean_probability);
  }
};

struct RuleReplicateRow {
  static constexpr const char* kTable = "rule_replicates";
  std::int64_t replicate = 0;
  std::string rule;
  double ece = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(replicate), CALSWEEP_COLUMN(rule), CALSWEEP_COLUMN(ece);
  }
};

struct ComparisonRow {
  static constexpr const char* kTable = "comparisons";
  std::string first, second;
  std::int64_t shared_clusters = 0;
  std::string_view measure;
  double difference = kNoValue, low = kNoValue, high = kNoValue;
  double p_value = kNoValue, p_adjusted = kNoValue;
  double rules_agreeing = kNoValue, rules = kNoValue;
  std::int64_t pairs = 0, pairs_apart = 0;
  double first_matched = kNoValue, second_matched = kNoValue;
  double clusters_needed = kNoValue, head_start = kNoValue;
  /// No column: the difference as it was seen, if a head start was taken out of it.
  double with_head_start = kNoValue;
  double widening = 1;  ///< No column: that of its interval, by shared shocks.

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(first), CALSWEEP_COLUMN(second), CALSWEEP_COLUMN(shared_clusters);
    CALSWEEP_COLUMN(measure), CALSWEEP_COLUMN(difference), CALSWEEP_COLUMN(low);
    CALSWEEP_COLUMN(high), CALSWEEP_COLUMN(p_value), CALSWEEP_COLUMN(p_adjusted);
    CALSWEEP_COLUMN(rules_agreeing), CALSWEEP_COLUMN(rules), CALSWEEP_COLUMN(pairs);
    CALSWEEP_COLUMN(pairs_apart), CALSWEEP_COLUMN(first_matched), CALSWEEP_COLUMN(second_matched);
    CALSWEEP_COLUMN(clusters_needed), CALSWEEP_COLUMN(head_start);
  }
};

struct LeaderboardRow {
  static constexpr const char* kTable = "leaderboard";
  std::string side;
  std::int64_t rank = 0, rows = 0;
  double behind_best = kNoValue, low = kNoValue, high = kNoValue;
  std::int64_t may_be_best = 1;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(side), CALSWEEP_COLUMN(rank), CALSWEEP_COLUMN(rows);
    CALSWEEP_COLUMN(behind_best), CALSWEEP_COLUMN(low), CALSWEEP_COLUMN(high);
    CALSWEEP_COLUMN(may_be_best);
  }
};

struct SkillRow {
  static constexpr const char* kTable = "skill";
  std::string_view measure;
  std::int64_t rows = 0;
  double score = kNoValue, baseline_score = kNoValue, difference = kNoValue;
  double low = kNoValue, high = kNoValue, p_value = kNoValue, skill = kNoValue;
  double blend = kNoValue, blend_low = kNoValue, blend_high = kNoValue;
  std::int64_t clusters = 0;
  double adds_p = kNoValue;
  double widening = 1;  ///< No column: that of the difference's interval, by shared shocks.

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(measure), CALSWEEP_COLUMN(rows), CALSWEEP_COLUMN(score);
    CALSWEEP_COLUMN(baseline_score), CALSWEEP_COLUMN(difference), CALSWEEP_COLUMN(low);
    CALSWEEP_COLUMN(high), CALSWEEP_COLUMN(p_value), CALSWEEP_COLUMN(skill);
    CALSWEEP_COLUMN(blend), CALSWEEP_COLUMN(blend_low), CALSWEEP_COLUMN(blend_high);
    CALSWEEP_COLUMN(clusters), CALSWEEP_COLUMN(adds_p);
  }
};

struct EdgeRow {
  static constexpr const char* kTable = "edge";
  double lower = 0, upper = 0;
  std::int64_t count = 0, clusters = 0;
  double claimed = kNoValue, observed = kNoValue, low = kNoValue, high = kNoValue;
  std::string_view support;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(lower), CALSWEEP_COLUMN(upper), CALSWEEP_COLUMN(count);
    CALSWEEP_COLUMN(clusters), CALSWEEP_COLUMN(claimed), CALSWEEP_COLUMN(observed);
    CALSWEEP_COLUMN(low), CALSWEEP_COLUMN(high), CALSWEEP_COLUMN(support);
  }
};

struct TimelineRow {
  static constexpr const char* kTable = "timeline";
  std::string from, to;
  std::int64_t count = 0, clusters = 0;
  double mean_gap = kNoValue, mean_gap_low = kNoValue, mean_gap_high = kNoValue;
  double overconfidence = kNoValue, overconfidence_low = kNoValue, overconfidence_high = kNoValue;
  std::int64_t after_change = 0;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(from), CALSWEEP_COLUMN(to), CALSWEEP_COLUMN(count), CALSWEEP_COLUMN(clusters);
    CALSWEEP_COLUMN(mean_gap), CALSWEEP_COLUMN(mean_gap_low), CALSWEEP_COLUMN(mean_gap_high);
    CALSWEEP_COLUMN(overconfidence), CALSWEEP_COLUMN(overconfidence_low);
    CALSWEEP_COLUMN(overconfidence_high), CALSWEEP_COLUMN(after_change);
  }
};

struct SubgroupRow {
  static constexpr const char* kTable = "subgroups";
  std::string subgroup;
  std::int64_t count = 0, clusters = 0;
  double mean_probability = kNoValue, event_rate = kNoValue, gap = kNoValue;
  double low = kNoValue, high = kNoValue, p_adjusted = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(subgroup), CALSWEEP_COLUMN(count), CALSWEEP_COLUMN(clusters);
    CALSWEEP_COLUMN(mean_probability), CALSWEEP_COLUMN(event_rate), CALSWEEP_COLUMN(gap);
    CALSWEEP_COLUMN(low), CALSWEEP_COLUMN(high), CALSWEEP_COLUMN(p_adjusted);
  }
};

struct FindingKind {
  std::string_view name;
  std::string_view title;
  enum class Role : std::uint8_t {
    caution,  ///< About the data.
    gap,
    answer,     ///< To a question of skill.
    verdict,    ///< What made the slice's verdict.
    doubt,      ///< It puts the verdict in doubt, and is told beside it.
    allowance,  ///< Something that the figures allow for. It is told there too.
  } role = Role::caution;

  [[nodiscard]] constexpr bool is_beside_verdict() const {
    return role == Role::doubt || role == Role::allowance;
  }
  [[nodiscard]] constexpr bool is_gap() const {
    return role != Role::caution && !is_beside_verdict();
  }
  bool operator==(const FindingKind&) const = default;
};

/// A finding of analyses/findings/finding.hpp, in words.
struct FindingRow {
  static constexpr const char* kTable = "findings";
  FindingKind kind;
  std::size_t precedence = 0;  ///< Kinds with a lower one are told first.
  double lower = 0, upper = 1;
  std::string evidence, next_step;
  double gap = kNoValue;
  std::string phrase = {};  ///< No column: a verdict's words, which follow "the forecaster".

  void columns(auto& visit) const {
    visit("kind", kind.name), CALSWEEP_COLUMN(lower), CALSWEEP_COLUMN(upper);
    CALSWEEP_COLUMN(evidence), CALSWEEP_COLUMN(next_step), CALSWEEP_COLUMN(gap);
  }
};

struct RecalibrationRow {
  static constexpr const char* kTable = "recalibration";
  std::string_view method, split;
  std::int64_t train_clusters = 0, test_clusters = 0;
  std::string_view measure;
  double before = kNoValue, after = kNoValue, difference = kNoValue;
  double low = kNoValue, high = kNoValue;
  std::string_view verdict;
  std::string held_out_from, rule;
  double baseline = kNoValue;
  double temperature = kNoValue;  ///< No column: that of the final map.

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(method), CALSWEEP_COLUMN(split), CALSWEEP_COLUMN(train_clusters);
    CALSWEEP_COLUMN(test_clusters), CALSWEEP_COLUMN(measure), CALSWEEP_COLUMN(before);
    CALSWEEP_COLUMN(after), CALSWEEP_COLUMN(difference), CALSWEEP_COLUMN(low);
    CALSWEEP_COLUMN(high), CALSWEEP_COLUMN(verdict), CALSWEEP_COLUMN(held_out_from);
    CALSWEEP_COLUMN(rule), CALSWEEP_COLUMN(baseline);
  }
};

struct RecalibrationMapRow {
  static constexpr const char* kTable = "recalibration_maps";
  std::string_view method;
  double lower = 0, upper = 0, slope = kNoValue, intercept = kNoValue, recalibrated = kNoValue;
  double temperature = kNoValue;

  void columns(auto& visit) const {
    CALSWEEP_COLUMN(method), CALSWEEP_COLUMN(lower), CALSWEEP_COLUMN(upper);
    CALSWEEP_COLUMN(slope), CALSWEEP_COLUMN(intercept), CALSWEEP_COLUMN(recalibrated);
    CALSWEEP_COLUMN(temperature);
  }
};

/// The same map, fitted on all of the slice's resolved rows.
struct FinalMapRow : RecalibrationMapRow {
  static constexpr const char* kTable = "recalibration_final";
};

template <class Row>
struct SliceRows {
  SliceName name;
  std::vector<Row> rows;
};

/// Consecutive slices of one table.
template <class Row>
using Rows = std::vector<SliceRows<Row>>;

/// A row type that is listed here reaches the files and the public API.
using AnyRows =
    std::variant<Rows<SliceRow>, Rows<RuleRow>, Rows<BinRow>, Rows<HistogramRow>,
                 Rows<ReplicateRow>, Rows<ComparisonRow>, Rows<FindingRow>, Rows<RecalibrationRow>,
                 Rows<RecalibrationMapRow>, Rows<FinalMapRow>, Rows<LeaderboardRow>, Rows<SkillRow>,
                 Rows<SubgroupRow>, Rows<RuleReplicateRow>, Rows<EdgeRow>, Rows<TimelineRow>>;

}  // namespace calsweep::inline core

#undef CALSWEEP_COLUMN
