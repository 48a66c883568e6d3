#include "bootstrap/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "stats/ratios.hpp"

namespace calsweep {
namespace {

template <class List>
std::uint32_t size_of(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(const SliceBins& bins) : bins_(bins), profile_(*bins.profile) {
    layout_.swept_rule.assign(bins.binnings.size(), kNone);
  }

  SliceLayout by_row(std::uint64_t slice_hash) {
    const std::uint32_t first_spans =
        bins_.sweep_apart ? bins_.primary_spans : size_of(bins_.spans);
    add_row_panel({0, first_spans}, kFineStrataBits, slice_hash);
    if (first_spans < bins_.spans.size()) {
      add_row_panel({first_spans, size_of(bins_.spans) - first_spans}, kCoarseStrataBits,
                    ~slice_hash);
    }
    return std::move(layout_);
  }

  SliceLayout by_cluster() {
    const IndexRange spans = {0, size_of(bins_.spans)};
    layout_.cell_ends = cell_ends(spans);
    if (!profile_.discrete()) add_score_totals();
    std::uint32_t from = 0;
    for (const std::uint32_t to : layout_.cell_ends) {
      const Sums sums = profile_.sums(std::exchange(from, to), to);
      layout_.cells.push_back(profile_.discrete() ? tick_cell(sums) : wide_cell(sums));
      layout_.plan.sources.back().ends_cell = true;
    }
    close_panel(0, spans, layout_.cell_ends);
    return std::move(layout_);
  }

 private:
  /// A discrete slice's cells are its ticks, which no rule can change.
  [[nodiscard]] std::vector<std::uint32_t> cell_ends(IndexRange spans) const {
    std::vector<bool> ends_cell(profile_.size() + 1, profile_.discrete());
    for (std::uint32_t span = spans.first; span < spans.first + spans.size; ++span) {
      ends_cell[bins_.spans[span].to] = true;
    }
    std::vector<std::uint32_t> ends;
    for (std::uint32_t end = 1; end <= profile_.size(); ++end) {
      if (ends_cell[end]) ends.push_back(end);
    }
    return ends;
  }

  std::uint32_t add_source(Source source) {
    source.total = layout_.plan.totals++;
    layout_.plan.sources.push_back(source);
    return source.total;
  }

  /// Forecasts with one outcome, which count at their mean probability and mean losses.
  std::uint32_t add_forecasts(const OutcomeSums& sums, bool happened) {
    if (sums.count == 0) return kNone;
    return add_source({.millionths = millionths(static_cast<Tick>(sums.ticks / sums.count)),
                       .count = 1,
                       .events = static_cast<std::uint8_t>(happened),
                       .brier = mean_of_squared_ticks(squared_error(sums, happened), sums.count),
                       .log_loss = mean_of_fixed_point(sums.log_loss, sums.count)});
  }

  CellTotals tick_cell(const Sums& sums) {
    return {.no = add_forecasts(sums.no, false), .yes = add_forecasts(sums.yes, true)};
  }

  CellTotals wide_cell(const Sums& sums) {
    const std::int32_t centre = millionths(static_cast<Tick>(sums.ticks() / sums.count()));
    return {.no = add_source({.millionths = centre, .count = 1}),
            .yes = add_source({.millionths = centre, .count = 1, .events = 1}),
            .offset = add_source({.millionths = 1}),
            .centre = centre};
  }

  /// 24 binary places, or fewer if the heaviest replicate could then pass 63 bits.
  void add_score_totals() {
    const Segment& whole = profile_.whole();
    const auto loss = static_cast<std::uint64_t>((whole.no.log_loss + whole.yes.log_loss) >> 58);
    layout_.score_scale = std::ldexp(1, std::min(24, 58 - static_cast<int>(std::bit_width(loss))));
    layout_.score_total = add_source({.brier = 1 / layout_.score_scale});
    add_source({.log_loss = 1 / layout_.score_scale});
  }

  void add_row_panel(IndexRange spans, int strata_bits, std::uint64_t identity) {
    const std::uint32_t first_source = size_of(layout_.plan.sources);
    const std::vector<std::uint32_t> ends = cell_ends(spans);
    const auto segments = profile_.segments();
    std::uint32_t from = 0;
    for (const std::uint32_t end : ends) {
      for (std::uint32_t to = from + 1; from < end; from = to++) {
        const Tick start = stratum_start(segments[from].first, strata_bits);
        while (to < end && stratum_start(segments[to].first, strata_bits) == start) ++to;
        const Sums sums = profile_.sums(from, to);
        add_stratum(sums.no, identity, forecast_key(segments[from].first, Outcome::no));
        add_stratum(sums.yes, identity, forecast_key(segments[from].first, Outcome::yes));
      }
      layout_.plan.sources.back().ends_cell = true;
    }
    close_panel(first_source, spans, ends);
  }

  void add_stratum(const OutcomeSums& sums, std::uint64_t identity, ForecastKey key) {
    if (add_forecasts(sums, outcome_of(key) == Outcome::yes) == kNone) return;
    layout_.strata.push_back({identity ^ key, static_cast<double>(sums.count)});
    layout_.sample_totals.push_back(static_cast<std::int64_t>(sums.count));
  }

  void close_panel(std::uint32_t first_source, IndexRange spans,
                   const std::vector<std::uint32_t>& ends) {
    SweepPlan& plan = layout_.plan;
    const std::uint32_t index = size_of(plan.panels);
    Panel panel = {.sources = {first_source, size_of(plan.sources) - first_source},
                   .cuts = {size_of(plan.cut_residuals), size_of(ends) + 1},
                   .spans = spans,
                   .rules = {size_of(plan.rules), 0},
                   .probes = {size_of(plan.probe_spans), index == 0 ? bins_.primary_spans : 0}};
    plan.cut_residuals.resize(panel.cuts.first + panel.cuts.size);
    const auto cut_at = [&](std::uint32_t segment) {
      return static_cast<std::uint32_t>(std::ranges::upper_bound(ends, segment) - ends.begin());
    };
    for (std::uint32_t span = spans.first; span < spans.first + spans.size; ++span) {
      const Sums sums = bins_.sums(span);
      plan.spans.push_back({index, cut_at(bins_.spans[span].from), cut_at(bins_.spans[span].to),
                            ratio(sums.yes.count, sums.count()),
                            mean_of_ticks(sums.residual(), profile_.whole().count())});
    }
    for (std::uint32_t span = 0; span < panel.probes.size; ++span) plan.probe_spans.push_back(span);
    for (std::size_t rule = 0; rule < bins_.binnings.size(); ++rule) {
      const bool in_panel = !bins_.sweep_apart || (rule == 0) == (index == 0);
      if (in_panel && rule != bins_.reported) add_rule(rule, index);
    }
    panel.rules.size = size_of(plan.rules) - panel.rules.first;
    plan.panels.push_back(panel);
  }

  void add_rule(std::size_t rule, std::uint32_t panel) {
    const Binning& binning = bins_.binnings[rule];
    if (!binning.rule->has_intervals()) return;
    SweepPlan& plan = layout_.plan;
    const std::uint32_t first = size_of(plan.bin_spans);
    for (const Bin& bin : binning.bins) {
      if (!bin.empty()) plan.bin_spans.push_back(bin.span);
    }
    layout_.swept_rule[rule] = size_of(plan.rules);
    plan.rules.push_back({panel, {first, size_of(plan.bin_spans) - first}, rule > bins_.reported});
    plan.most_bins = std::max(plan.most_bins, plan.rules.back().bins.size);
  }

  const SliceBins& bins_;
  const Profile& profile_;
  SliceLayout layout_;
};

}  // namespace

SliceLayout lay_out_rows(const SliceBins& bins, std::uint64_t slice_hash) {
  return LayoutBuilder(bins).by_row(slice_hash);
}

SliceLayout lay_out_clusters(const SliceBins& bins) { return LayoutBuilder(bins).by_cluster(); }

SampleScores centre_on_sample(SliceLayout& layout) {
  SweepPlan& plan = layout.plan;
  SampleScores scores;
  // Backwards, so that the scores are left as the first panel has them.
  for (auto panel = plan.panels.rbegin(); panel != plan.panels.rend(); ++panel) {
    std::int64_t count = 0;
    std::int64_t events = 0;
    std::int64_t probability = 0;
    scores = {};
    const auto cuts = std::span(plan.cut_residuals).subspan(panel->cuts.first, panel->cuts.size);
    std::size_t cut = 0;
    for (const Source& source :
         std::span(plan.sources).subspan(panel->sources.first, panel->sources.size)) {
      const std::int64_t total = layout.sample_totals[source.total];
      count += total * source.count;
      events += total * source.events;
      probability += total * source.millionths;
      scores.brier += static_cast<double>(total) * source.brier;
      scores.log_loss += static_cast<double>(total) * source.log_loss;
      if (!source.ends_cell) continue;
      cuts[++cut] = static_cast<double>(events) - static_cast<double>(probability) * kMillionth;
    }
    const double inverse = count > 0 ? 1 / static_cast<double>(count) : 0;
    for (double& residual : cuts) residual *= inverse;
    scores = {scores.brier * inverse, scores.log_loss * inverse};
  }
  return scores;
}

void append_plan(SweepPlan& batch, const SweepPlan& slice) {
  const std::uint32_t panels = size_of(batch.panels);
  const std::uint32_t spans = size_of(batch.spans);
  const std::uint32_t bins = size_of(batch.bin_spans);
  const auto append = [](auto& to, const auto& from, const auto& renumber) {
    const auto added = to.insert(to.end(), from.begin(), from.end());
    std::for_each(added, to.end(), renumber);
  };
  for (Panel panel : slice.panels) {
    panel.sources.first += size_of(batch.sources);
    panel.cuts.first += size_of(batch.cut_residuals);
    panel.spans.first += spans;
    panel.rules.first += size_of(batch.rules);
    panel.probes.first += size_of(batch.probe_spans);
    batch.panels.push_back(panel);
  }
  append(batch.sources, slice.sources, [&](Source& source) { source.total += batch.totals; });
  append(batch.cut_residuals, slice.cut_residuals, [](double) {});
  append(batch.spans, slice.spans, [&](Span& span) { span.panel += panels; });
  append(batch.rules, slice.rules, [&](SweptRule& rule) {
    rule.panel += panels;
    rule.bins.first += bins;
  });
  append(batch.bin_spans, slice.bin_spans, [&](std::uint32_t& span) { span += spans; });
  append(batch.probe_spans, slice.probe_spans, [&](std::uint32_t& span) { span += spans; });
  batch.totals += slice.totals;
  batch.most_bins = std::max(batch.most_bins, slice.most_bins);
}

}  // namespace calsweep
