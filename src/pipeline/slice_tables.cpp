#include "pipeline/slice_tables.hpp"

#include <algorithm>

#include "analyses/findings/slice_evidence.hpp"
#include "analyses/slice_name.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::pipeline {
namespace {

constexpr std::size_t kSpansOfLargeSweep = 2000;
constexpr std::size_t kRowsInPiece = 1 << 15;

TextWidths widths_of(const slicing::SliceCatalog& catalog, std::span<const Rule> rules) {
  TextWidths widths;
  for (const slicing::Slice& slice : catalog.slices) {
    widths.population = std::max(widths.population, slice.population.size());
    widths.group = std::max(widths.group, slice.group.size());
    widths.period = std::max(widths.period, slice.period.size());
  }
  for (const Rule& rule : rules) widths.rule = std::max(widths.rule, rule.name.size());
  for (const std::string& side : catalog.sides) widths.side = std::max(widths.side, side.size());
  return widths;
}

}  // namespace

SliceTables::SliceTables(const engine::StoredRows& rows, Job& job, const Plan& plan,
                         const RowSink& sink, engine::Workspace& work)
    : catalog_(rows.catalog),
      job_(job),
      plan_(plan),
      sink_(sink),
      work_(work),
      widths_(widths_of(catalog_, job.rules.reported)),
      findings_(plan, catalog_) {}

void SliceTables::add(std::span<const engine::ResampledSlice> slices,
                      std::span<SliceOverClusters> found) {
  if (work_.team.rank() != 0) return;
  work_.reporter.phase("statistics");
  std::vector<analyses::SliceFigures> figures(slices.size());
  // Few slices share out their rules. Many are shared out themselves, as two tasks each.
  const int threads = work_.budget.threads;
  const bool are_few = 2 * slices.size() <= static_cast<std::size_t>(threads) &&
                       slices[0].bins.spans.size() > kSpansOfLargeSweep;
  for (std::size_t at = 0; at < slices.size() && are_few; ++at)
    analyses::describe_rules(slices[at], found[at].variances, plan_, threads, figures[at]);
  runtime::parallel_for(2 * slices.size(), threads, [&](std::size_t task, int) {
    const engine::ResampledSlice& slice = slices[task / 2];
    if (task % 2 == 0) {
      if (!are_few)
        analyses::describe_rules(slice, found[task / 2].variances, plan_, 1, figures[task / 2]);
      return;
    }
    const engine::Profile& profile = *slice.bins.profile;
    analyses::SliceFigures& own = figures[task / 2];
    own.slice = found[task / 2].row;
    analyses::describe_slice(slice, found[task / 2].variances, plan_, own.slice);
    own.verdict =
        analyses::judge(slice, found[task / 2].variances, plan_, catalog_.slices.size(), own.slice);
    own.histogram =
        analyses::describe_histogram(engine::apply_rule(job_.rules.histogram, profile), profile);
  });
  if (slices[0].index == 0) {
    job_.note_surprises(slices[0]);
    if (job_.shared_outcomes) findings_.add(0, *job_.shared_outcomes);
    common_weight_ = analyses::given_weight_of_one(*slices[0].bins.profile);
    whole_verdict_ = figures[0].verdict;
  }
  for (std::size_t at = 0; at < slices.size(); ++at) {
    const std::size_t index = slices[at].index;
    const analyses::SliceFigures& own = figures[at];
    if (own.verdict.awaits_open_rows) awaiting_open_rows_.insert(index);
    findings_.add(index, own.verdict, own.slice);
    findings_.add(index, own, analyses::evidence_of(slices[at], common_weight_),
                  found[at].variances.times.worst);
    if (const auto& changed = found[at].timeline.changed) findings_.add(index, *changed);
    job_.fail_condition.add(analyses::name_of(catalog_.slices[index]), own.slice, own.rules[0]);
  }

  work_.reporter.phase("write");
  const auto send_each = [&](const auto& take_rows) {
    Rows<typename decltype(take_rows(0))::value_type> piece;
    for (std::size_t at = 0; at < slices.size(); ++at) {
      if (auto rows = take_rows(at); !rows.empty())
        piece.push_back({analyses::name_of(catalog_.slices[slices[at].index]), std::move(rows)});
    }
    if (!piece.empty()) sink_({std::move(piece), widths_});
  };
  send_each([&](std::size_t at) { return std::vector{figures[at].slice}; });
  send_each([&](std::size_t at) { return std::move(figures[at].rules); });
  send_each([&](std::size_t at) { return std::move(figures[at].bins); });
  send_each([&](std::size_t at) { return std::move(figures[at].histogram); });
  send_each([&](std::size_t at) { return std::move(found[at].edges); });
  send_each([&](std::size_t at) { return std::move(found[at].timeline.rows); });
  for (std::size_t at = 0; at < slices.size() && plan_.keep_replicates; ++at) {
    send_replicates(slices[at], figures[at].slice);
    send_rule_replicates(slices[at]);
  }
}

void SliceTables::add(std::vector<SubgroupRow> subgroups) {
  if (!whole_verdict_.open_rows_explain) {
    for (const auto& finding :
         analyses::subgroup_findings(subgroups, plan_, whole_verdict_.awaits_open_rows))
      findings_.add(0, finding);
  }
  send_whole(Rows<SubgroupRow>{{{}, std::move(subgroups)}});
}

template <class Row, class AddRows>
void SliceTables::send_by_replicate(const engine::ResampledSlice& slice,
                                    const AddRows& add_rows) const {
  TablePiece piece = {Rows<Row>{{analyses::name_of(catalog_.slices[slice.index]), {}}}, widths_};
  std::vector<Row>& rows = std::get<Rows<Row>>(piece.slices)[0].rows;
  for (std::int64_t at = 0; at < plan_.replicates; ++at) {
    add_rows(at, rows);
    if (rows.size() < kRowsInPiece && at + 1 < plan_.replicates) continue;
    sink_(piece);
    rows.clear();
  }
}

void SliceTables::send_replicates(const engine::ResampledSlice& slice,
                                  const SliceRow& scores) const {
  const std::vector<engine::Bin>& bins = slice.bins.binnings[0].bins;
  const engine::Replicates& kept = slice.replicates;
  const double unit =
      analyses::given_weight_of_one(*slice.bins.profile) * slice.bins.profile->weight_of_coarse();
  send_by_replicate<ReplicateRow>(slice, [&](std::int64_t at, std::vector<ReplicateRow>& rows) {
    const double brier = scores.brier + kept.score(kernels::kBrierSeries).kept()[at];
    const double log_score = scores.log_score + kept.score(kernels::kLogLossSeries).kept()[at];
    std::int64_t number = 0;
    for (const engine::Bin& bin : bins) {
      rows.push_back({at + 1, ++number, kNoValue, brier, log_score});
      if (bin.empty()) continue;
      ReplicateRow& row = rows.back();
      row.event_rate = kept.primary_span(bin.span, kernels::kRateSeries).kept()[at];
      row.count = kept.count(bin.span, at) * unit;
      // A stratum may reach a little beyond the bin.
      row.mean_probability =
          std::clamp(kept.mean_probability(bin.span, at), bin.lower / 1e9, bin.upper / 1e9);
    }
  });
}

void SliceTables::send_rule_replicates(const engine::ResampledSlice& slice) const {
  const std::vector<Rule>& rules = job_.rules.reported;
  std::vector<std::span<const double>> errors(rules.size());
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    if (rules[rule].has_intervals())
      errors[rule] = slice.replicates.rule(rule, kernels::kErrorSeries).kept();
  }
  send_by_replicate<RuleReplicateRow>(
      slice, [&](std::int64_t at, std::vector<RuleReplicateRow>& rows) {
        for (std::size_t rule = 0; rule < rules.size(); ++rule)
          rows.push_back(
              {at + 1, rules[rule].name, errors[rule].empty() ? kNoValue : errors[rule][at]});
      });
}

void SliceTables::send(const TablePiece& piece) const {
  if (work_.team.rank() != 0) return;
  work_.reporter.phase("write");
  sink_(piece);
}

}  // namespace calsweep::pipeline
