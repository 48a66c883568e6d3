#include "engine/bootstrap/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/ratios.hpp"

namespace calsweep::engine {
namespace {

template <class List>
std::uint32_t size_of(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(const SliceBins& bins) : bins_(bins), profile_(*bins.profile) {
    layout_.swept_rule.assign(bins.binnings.size(), kNone);
    // As many binary places as leave room for a replicate 128 times as heavy as the sample.
    const kernels::Segment& whole = profile_.whole();
    const auto loss = static_cast<std::uint64_t>((whole.no.log_loss + whole.yes.log_loss) >> 58);
    layout_.loss_scale = std::ldexp(1, 56 - static_cast<int>(std::bit_width(loss + 1)));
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
    const kernels::IndexRange spans = {0, size_of(bins_.spans)};
    layout_.cell_ends = cell_ends(spans);
    // A part counts at its whole stratum's means, so that the sweep's cuts cannot move them.
    for_each_part(
        layout_.cell_ends, kClusterStrataBits, [&](SegmentRange part, SegmentRange stratum) {
          const Sums own = profile_.sums(part.from, part.to);
          const Sums means = profile_.discrete() ? own : profile_.sums(stratum.from, stratum.to);
          layout_.part_ends.push_back(part.to);
          layout_.parts.push_back({own.no.count > 0 ? add_source(means.no, false) : kNone,
                                   own.yes.count > 0 ? add_source(means.yes, true) : kNone});
        });
    close_panel(0, spans, layout_.cell_ends);
    return std::move(layout_);
  }

 private:
  /// A discrete slice's cells are its ticks, which no rule can change.
  [[nodiscard]] std::vector<std::uint32_t> cell_ends(kernels::IndexRange spans) const {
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

  /// Forecasts with one outcome count at their mean probability and mean losses.
  std::uint32_t add_source(const kernels::OutcomeSums& sums, bool happened) {
    const double brier = mean_of_squared_ticks(squared_error(sums, happened), sums.count);
    const double log_loss = mean_of_fixed_point(sums.log_loss, sums.count);
    layout_.plan.sources.push_back(
        {.total = layout_.plan.totals,
         .millionths = static_cast<std::int32_t>((sums.ticks / sums.count + 500) / 1000),
         .events = static_cast<std::uint8_t>(happened),
         .brier = std::llrint(brier * layout_.loss_scale),
         .log_loss = std::llrint(log_loss * layout_.loss_scale)});
    return layout_.plan.totals++;
  }

  /// Calls `add_sources(part, stratum)` in order, and marks the sources that end cells.
  template <class AddSources>
  void for_each_part(const std::vector<std::uint32_t>& cell_ends, int strata_bits,
                     const AddSources& add_sources) {
    const auto start_of = [&](std::uint32_t segment) {
      return stratum_start(profile_.segments()[segment].first, strata_bits);
    };
    SegmentRange stratum;
    std::uint32_t from = 0;
    for (const std::uint32_t cell_end : cell_ends) {
      for (; from < cell_end; from = std::min(cell_end, stratum.to)) {
        if (from == stratum.to) stratum = {from, from + 1};
        while (stratum.to < profile_.size() && start_of(stratum.to) == start_of(from)) ++stratum.to;
        add_sources(SegmentRange{from, std::min(cell_end, stratum.to)}, stratum);
      }
      layout_.plan.sources.back().ends_cell = true;
    }
  }

  void add_row_panel(kernels::IndexRange spans, int strata_bits, std::uint64_t identity) {
    const std::uint32_t first_source = size_of(layout_.plan.sources);
    const std::vector<std::uint32_t> ends = cell_ends(spans);
    for_each_part(ends, strata_bits, [&](SegmentRange part, SegmentRange) {
      const Sums sums = profile_.sums(part.from, part.to);
      const Tick first = profile_.segments()[part.from].first;
      add_stratum(sums.no, identity, forecast_key(first, Outcome::no));
      add_stratum(sums.yes, identity, forecast_key(first, Outcome::yes));
    });
    close_panel(first_source, spans, ends);
  }

  void add_stratum(const kernels::OutcomeSums& sums, std::uint64_t identity, ForecastKey key) {
    if (sums.count == 0) return;
    add_source(sums, outcome_of(key) == Outcome::yes);
    layout_.strata.push_back({identity ^ key, static_cast<double>(sums.count)});
    layout_.sample_totals.push_back(static_cast<std::int64_t>(sums.count));
  }

  void close_panel(std::uint32_t first_source, kernels::IndexRange spans,
                   const std::vector<std::uint32_t>& ends) {
    kernels::SweepPlan& plan = layout_.plan;
    const std::uint32_t index = size_of(plan.panels);
    kernels::Panel panel = {
        .sources = {first_source, size_of(plan.sources) - first_source},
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
                            span < bins_.reported_spans, ratio(sums.yes.count, sums.count()),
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
    kernels::SweepPlan& plan = layout_.plan;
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
  kernels::SweepPlan& plan = layout.plan;
  SampleScores scores;
  // Backwards, so that the scores are left as the first panel has them.
  for (auto panel = plan.panels.rbegin(); panel != plan.panels.rend(); ++panel) {
    std::int64_t count = 0;
    std::int64_t events = 0;
    std::int64_t probability = 0;
    std::int64_t brier = 0;
    std::int64_t log_loss = 0;
    const auto cuts = std::span(plan.cut_residuals).subspan(panel->cuts.first, panel->cuts.size);
    std::size_t cut = 0;
    for (const kernels::Source& source :
         std::span(plan.sources).subspan(panel->sources.first, panel->sources.size)) {
      const std::int64_t total = layout.sample_totals[source.total];
      count += total;
      events += total * source.events;
      probability += total * source.millionths;
      brier += total * source.brier;
      log_loss += total * source.log_loss;
      if (!source.ends_cell) continue;
      cuts[++cut] =
          static_cast<double>(events) - static_cast<double>(probability) * kernels::kMillionth;
    }
    const double inverse = count > 0 ? 1 / static_cast<double>(count) : 0;
    for (double& residual : cuts) residual *= inverse;
    scores = {static_cast<double>(brier) * inverse, static_cast<double>(log_loss) * inverse};
  }
  return scores;
}

void append_plan(kernels::SweepPlan& batch, const kernels::SweepPlan& slice) {
  const std::uint32_t panels = size_of(batch.panels);
  const std::uint32_t spans = size_of(batch.spans);
  const std::uint32_t bins = size_of(batch.bin_spans);
  const auto append = [](auto& to, const auto& from, const auto& renumber) {
    const auto added = to.insert(to.end(), from.begin(), from.end());
    std::for_each(added, to.end(), renumber);
  };
  for (kernels::Panel panel : slice.panels) {
    panel.sources.first += size_of(batch.sources);
    panel.cuts.first += size_of(batch.cut_residuals);
    panel.spans.first += spans;
    panel.rules.first += size_of(batch.rules);
    panel.probes.first += size_of(batch.probe_spans);
    batch.panels.push_back(panel);
  }
  append(batch.sources, slice.sources,
         [&](kernels::Source& source) { source.total += batch.totals; });
  append(batch.cut_residuals, slice.cut_residuals, [](double) {});
  append(batch.spans, slice.spans, [&](kernels::Span& span) { span.panel += panels; });
  append(batch.rules, slice.rules, [&](kernels::SweptRule& rule) {
    rule.panel += panels;
    rule.bins.first += bins;
  });
  append(batch.bin_spans, slice.bin_spans, [&](std::uint32_t& span) { span += spans; });
  append(batch.probe_spans, slice.probe_spans, [&](std::uint32_t& span) { span += spans; });
  batch.totals += slice.totals;
  batch.most_bins = std::max(batch.most_bins, slice.most_bins);
}

}  // namespace calsweep::engine
