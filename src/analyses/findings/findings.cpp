#include "analyses/findings/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analyses/findings/gap_scan.hpp"
#include "analyses/findings/support_findings.hpp"
#include "analyses/findings/unpaired_finding.hpp"
#include "analyses/multiplicity.hpp"
#include "analyses/slice_name.hpp"
#include "analyses/verdict/open_rows.hpp"

namespace calsweep::analyses {
namespace {

/// For the replicates that are kept until a slice's periods have come.
constexpr std::size_t kKeptBytes = std::size_t{32} << 20;

/// About the clusters of the rarer outcome. With fewer, good forecasts separate them by chance.
constexpr double kLeastSeparated = 10;

/// The score nearer to zero, or zero if their signs differ.
double weaker(double first, double second) {
  return first * second <= 0 ? 0 : std::abs(first) < std::abs(second) ? first : second;
}

bool any_passes(std::span<const double> scores, double critical) {
  return std::ranges::any_of(scores, [&](double score) { return std::abs(score) > critical; });
}

/// Sets to zero the scores that `other` does not bear out.
void keep_confirmed(std::vector<double>& scores, std::span<const double> other, double critical) {
  for (std::size_t range = 0; range < scores.size(); ++range) {
    if (std::abs(weaker(scores[range], other[range])) <= critical) scores[range] = 0;
  }
}

/// The gap in that range, were every open row to have this outcome.
double completed_gap(const ZoneSums& rows, ZoneRange range, double outcome) {
  const engine::BinSums resolved = sum_over(rows.zones, range);
  const engine::BinSums open = sum_over(rows.open, range);
  return gap_of({resolved.weight + open.weight, resolved.events + outcome * open.weight,
                 resolved.probability + open.probability});
}

/// What a score must pass.
struct Hurdle {
  double level = 1, critical = 0;

  [[nodiscard]] double under(const Shock& shock) const {
    return critical * shock.widening(Level(level));
  }
};

/// Groups that lean opposite ways make a slope when they are pooled, although none of them has one.
void drop_pooled_slope(std::map<std::size_t, std::vector<Finding>>& found,
                       const slicing::SliceCatalog& catalog) {
  using enum Miscalibration::Shape;
  std::set<Miscalibration::Shape> of_groups;
  for (const auto& [slice, findings] : found) {
    const SliceName name = name_of(catalog.slices[slice]);
    if (name.depth() != 1 || name.group == "all") continue;
    for (const Finding& finding : findings) {
      if (const auto* gap = std::get_if<Miscalibration>(&finding)) of_groups.insert(gap->shape);
    }
  }
  if (!of_groups.contains(leans_yes) || !of_groups.contains(leans_no) || !found.contains(0)) return;
  std::erase_if(found[0], [&](const Finding& finding) {
    const auto* gap = std::get_if<Miscalibration>(&finding);
    return gap != nullptr && !of_groups.contains(gap->shape);
  });
}

/// A gap that began or ended at some date does not repeat, whatever the slice shows as a whole.
bool has_passing_gap(std::span<const Finding> findings) {
  return std::ranges::any_of(findings, [](const Finding& finding) {
    const auto* change = std::get_if<Changed>(&finding);
    return change != nullptr && !change->is_on_both_sides;
  });
}

/// A slice over all periods, while its periods come.
struct Whole {
  ZoneSums sums;
  std::vector<double> scores;  ///< Zero where leaving out a period has removed the gap.
  std::size_t periods = 0;     ///< Those with resolved rows.
};

FindingRow row_of(const Finding& finding) {
  const auto in_words = [&]<class Kind>(const Kind& own) {
    FindingRow row = {
        {}, finding.index(), own.range.from(), own.range.to(), own.evidence(), own.next_step()};
    if constexpr (requires { own.kind(); }) {
      row.kind = own.kind();
    } else {
      row.kind = Kind::kKind;
    }
    if constexpr (std::is_base_of_v<RangeGap, Kind>) row.gap = own.gap;
    if constexpr (requires { own.phrase(); }) row.phrase = own.phrase();
    return row;
  };
  return std::visit(in_words, finding);
}

}  // namespace

struct Findings::State {
  State(Plan given, const slicing::SliceCatalog& slices)
      : plan(std::move(given)), catalog(slices) {}

  void lay_out_zones(const engine::SliceEvidence& evidence);
  [[nodiscard]] std::size_t zones() const { return starts.size() - 1; }
  [[nodiscard]] RangeGap gap_in(const ZoneSums& sums, ZoneRange range) const;

  /// Adds the finding, or OpenQuestions if they could bring its `score` down to noise.
  void add_gap(std::size_t slice, Finding finding, const ZoneSums& sums, ZoneRange range,
               double score);
  void test_period(std::size_t slice, const ZoneSums& sums, Whole& whole);
  void test_selection(std::size_t slice, const ZoneSums& selected, const ZoneSums& rest);
  void add_repeated(std::size_t slice, const Whole& whole);

  Plan plan;
  const slicing::SliceCatalog& catalog;
  std::vector<std::size_t> periods_of_slice;

  std::vector<std::size_t> starts;
  std::vector<Tick> zone_edges;
  std::vector<ZoneRange> ranges;
  std::size_t replicates = 0;
  Hurdle for_repeated, for_period, for_selection;

  std::map<std::size_t, Whole> wholes;
  std::set<std::size_t> unfinished;  ///< The slices whose verdict has told of open questions.
  std::set<std::size_t> separated;
  std::optional<std::pair<std::size_t, ZoneSums>> awaiting_complement;
  std::map<std::size_t, std::vector<Finding>> found;  ///< By slice.
};

/// Bonferroni: the two kinds of gap get half of the error each, shared by all slices and ranges.
void Findings::State::lay_out_zones(const engine::SliceEvidence& evidence) {
  starts = zone_starts(evidence.bins);
  zone_edges = {0};
  for (std::size_t zone = 1; zone < starts.size(); ++zone) {
    zone_edges.push_back(evidence.bins[starts[zone] - 1].upper);
  }
  ranges = zone_ranges(zones());

  const auto kept = std::ranges::count_if(periods_of_slice, [](auto count) { return count > 1; });
  const std::size_t affordable = kKeptBytes / sizeof(ZoneSums::Deviation) / zones() / (kept + 1);
  replicates = std::min(evidence.replicates.size() / evidence.bins.size(),
                        std::max<std::size_t>(affordable, kFindingReplicates));
  const auto hurdle = [&](double share, auto is_tested) {
    const auto slices = std::max<long>(1, std::ranges::count_if(catalog.slices, is_tested));
    const double level =
        (1 - plan.confidence) * share / static_cast<double>(slices * ranges.size());
    return Hurdle{level, critical_score(level, evidence.clustered ? replicates : 0)};
  };
  for_repeated = hurdle(0.5, [](const slicing::Slice& slice) { return !slice.all_periods; });
  for_period =
      hurdle(0.5, [](const slicing::Slice& slice) { return slice.all_periods.has_value(); });
  for_selection =
      hurdle(1, [](const slicing::Slice& slice) { return slice.complement.has_value(); });
}

RangeGap Findings::State::gap_in(const ZoneSums& sums, ZoneRange range) const {
  const engine::BinSums total = sum_over(sums.zones, range);
  return {{zone_edges[range.first], zone_edges[range.end]},
          sum_over(sums.sizes, range).rows,
          total.probability / total.weight,
          total.events / total.weight,
          gap_of(total)};
}

void Findings::State::add_gap(std::size_t slice, Finding finding, const ZoneSums& sums,
                              ZoneRange range, double score) {
  const RangeGap gap = gap_in(sums, range);
  const engine::BinSums unresolved = sum_over(sums.open, range);
  OpenRows open;
  if (plan.deadline.empty() && unresolved.weight > 0) {
    open.add(unresolved.weight, unresolved.probability / unresolved.weight);
  }
  const double sum = gap.gap * sum_over(sums.zones, range).weight;
  if (!open.could_undo(sum, Level(1 - plan.confidence).z() * std::sqrt(sums.shock.ratio) *
                                std::abs(sum / score))) {
    found[slice].push_back(std::move(finding));
  } else if (!unfinished.contains(slice)) {
    found[slice].emplace_back(OpenQuestions{gap, sum_over(sums.sizes, range).open_rows});
  }
}

void Findings::State::add_repeated(std::size_t slice, const Whole& whole) {
  const std::vector<double> scores = whole.periods > 1 ? whole.scores : gap_scores(whole.sums);
  using enum RepeatedGap::Across;
  const auto across = whole.periods > 1 ? periods : whole.sums.replicates > 0 ? clusters : rows;
  for (const std::size_t range :
       strongest_ranges(scores, zones(), for_repeated.under(whole.sums.shock))) {
    add_gap(slice, RepeatedGap{gap_in(whole.sums, ranges[range]), across, plan.recalibrate},
            whole.sums, ranges[range], scores[range]);
  }
}

void Findings::State::test_period(std::size_t slice, const ZoneSums& sums, Whole& whole) {
  ++whole.periods;
  const double repeated_critical = for_repeated.under(whole.sums.shock);
  const double period_critical = for_period.under(sums.shock);
  if (any_passes(whole.scores, repeated_critical)) {
    keep_confirmed(whole.scores, gap_scores(whole.sums.without(sums)), repeated_critical);
  }

  std::vector<double> scores = gap_scores(sums);
  if (!any_passes(scores, period_critical)) return;
  const ZoneSums others = whole.sums.without(sums);
  keep_confirmed(scores, contrast_scores(sums, others), period_critical);
  for (const std::size_t range : strongest_ranges(scores, zones(), period_critical)) {
    add_gap(slice,
            PeriodGap{gap_in(sums, ranges[range]), gap_of(sum_over(others.zones, ranges[range]))},
            sums, ranges[range], scores[range]);
  }
}

void Findings::State::test_selection(std::size_t slice, const ZoneSums& selected,
                                     const ZoneSums& rest) {
  const std::vector<double> scores = contrast_scores(selected, rest);
  const double critical = for_selection.under(worse(selected.shock, rest.shock));
  for (const std::size_t range : strongest_ranges(scores, zones(), critical)) {
    const SelectionGap gap = {gap_in(selected, ranges[range]),
                              gap_of(sum_over(rest.zones, ranges[range]))};
    const double difference = gap.gap - gap.gap_outside;
    const auto change_if = [&](double outcome) {
      return completed_gap(selected, ranges[range], outcome) -
             completed_gap(rest, ranges[range], outcome) - difference;
    };
    const OpenRows open = {sum_over(selected.sizes, ranges[range]).open_rows +
                               sum_over(rest.sizes, ranges[range]).open_rows,
                           change_if(0), change_if(1)};
    const double noise = Level(1 - plan.confidence).z() * std::abs(difference / scores[range]);
    if (plan.deadline.empty() && open.could_undo(difference, noise)) {
      if (!unfinished.contains(slice)) found[slice].emplace_back(OpenQuestions{gap, open.weight});
    } else {
      found[slice].emplace_back(gap);
    }
  }
}

Findings::Findings(const Plan& plan, const slicing::SliceCatalog& catalog)
    : state_(std::make_unique<State>(plan, catalog)) {
  state_->periods_of_slice.resize(catalog.slices.size());
  for (const slicing::Slice& slice : catalog.slices) {
    if (slice.all_periods) ++state_->periods_of_slice[*slice.all_periods];
  }
}

Findings::~Findings() = default;

void Findings::add(std::size_t slice, const SliceFigures& figures,
                   const engine::SliceEvidence& evidence, Shock shock) {
  State& state = *state_;
  for (Finding& finding : support_findings(state.plan, figures, evidence)) {
    state.found[slice].push_back(std::move(finding));
  }
  const bool has_variances = !evidence.clustered || evidence.replicates.size() >=
                                                        kFindingReplicates * evidence.bins.size();
  if (evidence.bins.empty() || !evidence.fixed_edges || !has_variances) return;
  if (state.starts.empty()) state.lay_out_zones(evidence);

  const slicing::Slice& named = state.catalog.slices[slice];
  ZoneSums sums(evidence, state.starts, state.replicates);
  sums.shock = shock;
  if (sum_over(sums.zones, {0, state.zones()}).weight == 0) return;
  if (named.all_periods) {
    const auto whole = state.wholes.find(*named.all_periods);
    if (whole != state.wholes.end()) state.test_period(slice, sums, whole->second);
  } else {
    Whole whole{sums, gap_scores(sums)};
    if (state.periods_of_slice[slice] > 1) {
      state.wholes.emplace(slice, std::move(whole));
    } else {
      state.add_repeated(slice, whole);
    }
  }

  auto& selected = state.awaiting_complement;
  if (selected && state.catalog.slices[selected->first].complement == slice) {
    state.test_selection(selected->first, selected->second, sums);
  }
  if (named.complement) selected.emplace(slice, std::move(sums));
}

void Findings::add(std::size_t slice, const Verdict& verdict, const SliceRow& row) {
  if (verdict.has_no_skill) add(slice, NoSkill{{}, row.brier, row.uncertainty, row.base_rate});
  if (verdict.dependent_clusters && slice == 0) add(slice, *verdict.dependent_clusters);
  const double alarm =
      alarm_threshold(slice, state_->catalog.slices.size(), state_->plan.confidence);
  if (row.e_value >= alarm) add(slice, Alarm{{}, row.e_value, alarm});
  if (verdict.inverted) add(slice, *verdict.inverted);
  if (verdict.confident_errors) add(slice, *verdict.confident_errors);
  if (verdict.certain_and_wrong) add(slice, *verdict.certain_and_wrong);
  if (!verdict.gap) return;
  if (row.auc == 1 &&
      static_cast<double>(row.clusters) * row.base_rate * (1 - row.base_rate) >= kLeastSeparated) {
    state_->separated.insert(slice);
    if (!state_->separated.contains(0) || slice == 0) add(slice, Separated{});
  }
  if (!verdict.open_rows_explain) return add(slice, *verdict.gap);
  state_->unfinished.insert(slice);
  const RangeGap all = {
      {}, static_cast<double>(row.resolved), row.mean_probability, row.base_rate, row.mean_gap};
  add(slice, OpenQuestions{all, static_cast<double>(row.unresolved)});
}

void Findings::add(std::size_t slice, Finding finding) {
  state_->found[slice].push_back(std::move(finding));
}

void Findings::add(std::size_t slice, std::span<const ComparisonRow> comparisons) {
  if (auto finding = unpaired_finding(comparisons)) state_->found[slice].emplace_back(*finding);
  std::vector<const ComparisonRow*> adjusted;
  for (const ComparisonRow& row : comparisons) {
    if (row.measure == "brier" && !std::isnan(row.with_head_start)) adjusted.push_back(&row);
  }
  if (adjusted.empty()) return;
  const auto size = [](const ComparisonRow* row) { return std::abs(row->head_start); };
  add(slice, HeadStartAllowed{{},
                              adjusted.size(),
                              *std::ranges::max(adjusted, {}, size),
                              !state_->plan.deadline.empty()});
}

void Findings::add(std::size_t slice, std::span<const SkillRow> skill) {
  const double alpha =
      (1 - state_->plan.confidence) / multiplicity(slice, state_->catalog.slices.size());
  const SkillRow& brier = skill.front();
  if (brier.p_value <= alpha) add(slice, AgainstBaseline{{}, brier});
  if (brier.adds_p <= alpha && brier.blend_low > 0) add(slice, AddsToBaseline{{}, brier});
}

Rows<FindingRow> Findings::finish() {
  State& state = *state_;
  for (const auto& [slice, whole] : std::exchange(state.wholes, {})) {
    state.add_repeated(slice, whole);
  }
  drop_pooled_slope(state.found, state.catalog);
  Rows<FindingRow> table;
  for (auto& [slice, findings] : std::exchange(state.found, {})) {
    const bool is_passing = has_passing_gap(findings);
    std::erase_if(findings, [&](const Finding& finding) {
      return is_passing && std::holds_alternative<RepeatedGap>(finding);
    });
    std::vector<FindingRow> rows(findings.size());
    std::ranges::transform(findings, rows.begin(), row_of);
    for (FindingRow& row : rows) {
      if (row.next_step != recalibration_step(state.plan.recalibrate)) continue;
      if (is_passing) row.next_step = Changed::next_step();
      if (state.separated.contains(slice)) row.next_step = Separated::next_step();
    }
    std::ranges::stable_sort(rows, {}, &FindingRow::precedence);
    table.push_back({name_of(state.catalog.slices[slice]), std::move(rows)});
  }
  return table;
}

}  // namespace calsweep::analyses
