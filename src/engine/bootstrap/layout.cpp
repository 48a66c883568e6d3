#include "engine/bootstrap/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/contract.hpp"
#include "core/ratios.hpp"
#include "engine/bootstrap/evidence.hpp"
#include "kernels/shared/sweep_prefixes.hpp"

namespace calsweep::engine {
namespace {

using kernels::IndexRange;
using kernels::OutcomeSums;
using kernels::Panel;
using kernels::SweepPlan;

static_assert(kEvidenceReplicates == kernels::kPilotTiles * kernels::kTile);

template <class List>
std::uint32_t size_of(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

/// How many values a tail needs to give the quantile at either end of an interval.
std::uint32_t tail_size(const Plan& plan) {
  return static_cast<std::uint32_t>((1 - plan.confidence) / 2 *
                                    static_cast<double>(plan.replicates)) +
         2;
}

class LayoutBuilder {
 public:
  LayoutBuilder(const SliceBins& bins, const Plan& plan)
      : bins_(bins),
        profile_(*bins.profile),
        plan_(layout_.plan),
        kept_(plan.keep_replicates ? plan.replicates : 0) {
    layout_.swept_rule.assign(bins.binnings.size(), kNotSwept);
    plan_.replicates = static_cast<std::uint32_t>(plan.replicates);
    plan_.tail_size = tail_size(plan);
    const kernels::Segment& whole = profile_.whole();
    const std::uint64_t count = profile_.coarse(0, profile_.size()).all();
    expect(count < std::uint64_t{1} << 36, "a slice has fewer than 2^36 resolved rows");
    const auto loss =
        static_cast<std::uint64_t>((whole.no.log_loss + whole.yes.log_loss) >>
                                   (58 + (profile_.weighted() ? kernels::kCoarseBits : 0)));
    // A replicate is at most four times as heavy as the sample, so its sums stay below 2^53.
    static_assert(kernels::kMaxWeight <= 4);
    residual_unit_ = std::ldexp(1, static_cast<int>(std::bit_width(count)) - 51);
    loss_unit_ = std::ldexp(1, static_cast<int>(std::bit_width(loss + 1)) - 50);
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
    const std::vector<std::uint32_t> cuts = cuts_of(spans);
    // A cell counts at its whole stratum's means, so that the sweep's cuts cannot move them.
    for_each_cell(cuts, kClusterStrataBits, [&](SegmentRange cell, SegmentRange stratum) {
      const SegmentRange pooled = profile_.discrete() ? cell : stratum;
      const Sums means = profile_.sums(pooled.from, pooled.to);
      layout_.cell_ends.push_back(cell.to);
      for (const bool happened : {false, true}) {
        const OutcomeSums& mean = happened ? means.yes : means.no;
        layout_.mean_ticks.push_back(
            static_cast<Tick>(mean.ticks / std::max<std::uint64_t>(mean.mass, 1)));
        add_total(cell, mean, happened);
      }
    });
    close_panel(0, spans, cuts);
    return std::move(layout_);
  }

 private:
  /// The segment after each cut but the first. A discrete slice is cut at every tick, which no rule
  /// can change.
  [[nodiscard]] std::vector<std::uint32_t> cuts_of(IndexRange spans) const {
    std::vector<bool> is_cut(profile_.size() + 1, profile_.discrete());
    for (std::uint32_t span = spans.first; span < spans.end(); ++span)
      is_cut[bins_.spans[span].to] = true;
    std::vector<std::uint32_t> cuts;
    for (std::uint32_t end = 1; end <= profile_.size(); ++end) {
      if (is_cut[end]) cuts.push_back(end);
    }
    return cuts;
  }

  /// Its rows count at the mean probability and mean losses of `sums`.
  void add_total(SegmentRange cell, const OutcomeSums& sums, bool happened) {
    const std::size_t outcome = happened ? 1 : 0;
    sample_totals_.push_back(static_cast<double>(profile_.coarse(cell.from, cell.to)[outcome]));
    const std::uint32_t total = plan_.totals++ - first_total_;
    if (profile_.rows(cell.from, cell.to)[outcome] == 0) return;
    const double brier = mean_of_squared_ticks(squared_error(sums, happened), sums.mass);
    const double log_loss = mean_of_fixed_point(sums.log_loss, sums.mass);
    plan_.addends.push_back(
        {.total = total,
         .outcome = static_cast<std::uint16_t>(outcome),
         .residual = std::rint((outcome - mean_of_ticks(sums.ticks, sums.mass)) / residual_unit_),
         .scores = {std::rint(brier / loss_unit_), std::rint(log_loss / loss_unit_)}});
  }

  /// A cell lies between two cuts and inside one stratum. Calls `add_totals(cell, stratum)` in
  /// order.
  template <class AddTotals>
  void for_each_cell(const std::vector<std::uint32_t>& cuts, int strata_bits,
                     const AddTotals& add_totals) {
    const auto start_of = [&](std::uint32_t segment) {
      return stratum_start(profile_.segments()[segment].first, strata_bits);
    };
    SegmentRange stratum;
    std::uint32_t from = 0;
    for (const std::uint32_t cut : cuts) {
      for (; from < cut; from = std::min(cut, stratum.to)) {
        if (from == stratum.to) stratum = {from, from + 1};
        while (stratum.to < profile_.size() && start_of(stratum.to) == start_of(from)) ++stratum.to;
        add_totals(SegmentRange{from, std::min(cut, stratum.to)}, stratum);
      }
      plan_.addends.back().ends_at_cut = 1;
    }
  }

  void add_row_panel(IndexRange spans, int strata_bits, std::uint64_t identity) {
    const std::uint32_t first_addend = size_of(plan_.addends);
    const std::vector<std::uint32_t> cuts = cuts_of(spans);
    for_each_cell(cuts, strata_bits, [&](SegmentRange cell, SegmentRange) {
      const Sums sums = profile_.sums(cell.from, cell.to);
      for (const Outcome outcome : {Outcome::no, Outcome::yes}) {
        const OutcomeSums& own = outcome == Outcome::yes ? sums.yes : sums.no;
        if (own.mass == 0) continue;
        add_total(cell, own, outcome == Outcome::yes);
        const double weight = profile_.weight(own.mass);
        const double worth =
            weight * (weight / profile_.weight_squares(cell.from,
                                                       cell.to)[static_cast<std::size_t>(outcome)]);
        plan_.strata.emplace_back(
            identity ^ forecast_key(profile_.segments()[cell.from].first, outcome),
            sample_totals_.back(), worth);
      }
    });
    close_panel(first_addend, spans, cuts);
  }

  void close_panel(std::uint32_t first_addend, IndexRange spans,
                   const std::vector<std::uint32_t>& cuts) {
    const std::uint32_t index = size_of(plan_.panels);
    Panel panel = {.totals = {first_total_, plan_.totals - first_total_},
                   .addends = {first_addend, size_of(plan_.addends) - first_addend},
                   .cuts = {size_of(plan_.cuts), size_of(cuts) + 1},
                   .primary_cuts = {plan_.primary_cuts, 0},
                   .spans = spans,
                   .rules = {size_of(plan_.rules), 0},
                   .primary_spans = index == 0 ? bins_.primary_spans : 0,
                   .first_series = size_of(plan_.folds),
                   .residual_unit = residual_unit_,
                   .loss_unit = loss_unit_};
    centre_on_sample(panel);
    std::vector<std::uint32_t> cut_at(profile_.size() + 1);
    for (std::uint32_t cut = 0; cut < cuts.size(); ++cut) cut_at[cuts[cut]] = cut + 1;
    for (std::uint32_t span = spans.first; span < spans.end(); ++span)
      add_span(panel, span, cut_at[bins_.spans[span].from], cut_at[bins_.spans[span].to]);
    plan_.primary_cuts += panel.primary_cuts.size;
    for (std::uint32_t score = 0; score < kernels::kScoreSeries; ++score) {
      keep(index == 0 ? kernels::SeriesFold{.tails = 2, .kept = kept_}
                      : kernels::SeriesFold{.summed = 0});
    }
    for (std::size_t rule = 0; rule < bins_.binnings.size(); ++rule) {
      const bool in_panel = !bins_.sweep_apart || (rule == 0) == (index == 0);
      if (in_panel && rule != bins_.reported) add_rule(rule);
    }
    panel.rules.size = size_of(plan_.rules) - panel.rules.first;
    for (std::uint32_t span = 0; span < panel.primary_spans; ++span) {
      keep({.tails = 2, .kept = kept_});
      const std::uint32_t evidence = std::min<std::uint32_t>(plan_.replicates, kEvidenceReplicates);
      for (std::uint32_t sum = kernels::kCountSeries; sum < kernels::kSpanSeries; ++sum)
        keep({.summed = 0, .kept = std::max(evidence, sum == kernels::kEventSeries ? 0 : kept_)});
    }
    plan_.panels.push_back(panel);
    first_total_ = plan_.totals;
  }

  /// The sample as replicates see it, with its probabilities and losses rounded.
  void centre_on_sample(Panel& panel) {
    kernels::AddendSums<double, 1> sums = {};
    plan_.cuts.emplace_back();
    for (const kernels::Addend& addend : std::span(plan_.addends).subspan(panel.addends.first)) {
      sums.add<true>(addend, &sample_totals_[first_total_ + addend.total]);
      if (addend.ends_at_cut != 0) plan_.cuts.push_back({sums.residual[0]});
    }
    panel.sample_count = sums.rows.of[0][0] + sums.rows.of[1][0];
    const double inverse = panel.sample_count > 0 ? 1 / panel.sample_count : 0;
    for (std::uint32_t score = 0; score < kernels::kScoreSeries; ++score)
      panel.sample_scores[score] = sums.scores[score][0] * inverse;
  }

  /// `from` and `to` are cuts of the open panel.
  void add_span(Panel& panel, std::uint32_t span, std::uint32_t from, std::uint32_t to) {
    const std::span cuts = std::span(plan_.cuts).subspan(panel.cuts.first);
    const ByOutcome<std::uint64_t> rows =
        profile_.coarse(bins_.spans[span].from, bins_.spans[span].to);
    const std::uint16_t rarer = rows.yes < rows.no ? 1 : 0;
    const double residual = (cuts[to].residual - cuts[from].residual) * residual_unit_;
    const Sums sums = bins_.sums(span);
    plan_.spans.push_back(
        {.panel = size_of(plan_.panels),
         .from = from,
         .to = to,
         .reported = span < bins_.reported_spans,
         .rarer = rarer,
         .rarer_rate =
             static_cast<float>(rows[rarer]) / std::max(static_cast<float>(rows.all()), 1.0F),
         .residual = static_cast<float>(mean_of_ticks(sums.residual(), profile_.whole().mass())),
         .rounded_residual = static_cast<float>(residual / std::max(panel.sample_count, 1.0))});
    if (span >= panel.primary_spans) return;
    for (const std::uint32_t end : {from, to}) {
      if (cuts[end].primary == kernels::Cut::kNotPrimary)
        cuts[end].primary = panel.primary_cuts.size++;
    }
    layout_.forecast_shifts.push_back(rows.all() == 0
                                          ? 0
                                          : mean_of_ticks(sums.ticks(), sums.mass()) -
                                                (static_cast<double>(rows.yes) - residual) /
                                                    static_cast<double>(rows.all()));
  }

  void add_rule(std::size_t rule) {
    const Binning& binning = bins_.binnings[rule];
    if (!binning.rule->has_intervals()) return;
    const std::uint32_t first = size_of(plan_.bin_spans);
    double error = 0, level = 0, lowest = 0, highest = 0;
    for (const Bin& bin : binning.bins) {
      if (bin.empty()) continue;
      plan_.bin_spans.push_back(bin.span);
      const double residual = plan_.spans[bin.span].residual;
      error += std::fabs(residual);
      level += residual;
      lowest = std::min(lowest, level);
      highest = std::max(highest, level);
    }
    const bool cumulative = rule > bins_.reported;
    layout_.swept_rule[rule] = size_of(plan_.rules);
    plan_.rules.push_back(
        {size_of(plan_.panels), {first, size_of(plan_.bin_spans) - first}, cumulative ? 1U : 0U});
    plan_.most_bins = std::max(plan_.most_bins, plan_.rules.back().bins.size);
    // Each series is centred on the sample's own figure.
    keep(
        {.tails = cumulative ? 0U : 1U, .centre = cumulative ? std::max(-lowest, highest) : error});
    keep({.kept = cumulative ? 0 : kept_, .centre = cumulative ? highest - lowest : error});
  }

  /// Adds the open panel's next series.
  void keep(kernels::SeriesFold fold) {
    fold.panel = size_of(plan_.panels);
    fold.first_value = plan_.values;
    plan_.values += fold.kept + fold.tails * kernels::Tail::room(plan_.tail_size);
    plan_.folds.push_back(fold);
  }

  const SliceBins& bins_;
  const Profile& profile_;
  SliceLayout layout_;
  SweepPlan& plan_;
  std::uint32_t kept_;
  double residual_unit_, loss_unit_;
  std::vector<double> sample_totals_;  ///< With every weight 1.
  std::uint32_t first_total_ = 0;      ///< Of the open panel.
};

}  // namespace

SliceLayout lay_out_rows(const SliceBins& bins, const Plan& plan, std::uint64_t slice_hash) {
  return LayoutBuilder(bins, plan).by_row(slice_hash);
}

SliceLayout lay_out_clusters(const SliceBins& bins, const Plan& plan) {
  return LayoutBuilder(bins, plan).by_cluster();
}

std::uint64_t replicate_bytes(const Plan& plan, std::size_t rules, std::size_t primary_bins) {
  const auto replicates = static_cast<std::uint64_t>(plan.replicates);
  // The common rule may have as many spans of its own as the primary.
  const std::uint64_t spans = 2 * primary_bins;
  const std::uint64_t evidence = std::min<std::uint64_t>(replicates, kEvidenceReplicates);
  return sizeof(double) * ((rules + 4 + 2 * spans) * kernels::Tail::room(tail_size(plan)) +
                           (3 * spans + 3 * primary_bins) * evidence +
                           (plan.keep_replicates ? replicates * (3 * spans + 2 + rules) : 0));
}

void append_plan(SweepPlan& batch, const SweepPlan& slice) {
  const std::uint32_t panels = size_of(batch.panels);
  const std::uint32_t spans = size_of(batch.spans);
  const std::uint32_t bins = size_of(batch.bin_spans);
  const auto append = [](auto& to, const auto& from, const auto& renumber) {
    const auto added = to.insert(to.end(), from.begin(), from.end());
    std::for_each(added, to.end(), renumber);
  };
  append(batch.panels, slice.panels, [&](Panel& panel) {
    panel.totals.first += batch.totals;
    panel.addends.first += size_of(batch.addends);
    panel.cuts.first += size_of(batch.cuts);
    panel.primary_cuts.first += batch.primary_cuts;
    panel.spans.first += spans;
    panel.rules.first += size_of(batch.rules);
    panel.first_series += size_of(batch.folds);
  });
  append(batch.strata, slice.strata, [](kernels::Stratum) {});
  append(batch.addends, slice.addends, [](const kernels::Addend&) {});
  append(batch.cuts, slice.cuts, [](kernels::Cut) {});
  append(batch.spans, slice.spans, [&](kernels::Span& span) { span.panel += panels; });
  append(batch.rules, slice.rules, [&](kernels::SweptRule& rule) {
    rule.panel += panels;
    rule.bins.first += bins;
  });
  append(batch.bin_spans, slice.bin_spans, [&](std::uint32_t& span) { span += spans; });
  append(batch.folds, slice.folds, [&](kernels::SeriesFold& fold) {
    fold.panel += panels;
    fold.first_value += batch.values;
  });
  batch.replicates = slice.replicates;
  batch.tail_size = slice.tail_size;
  batch.totals += slice.totals;
  batch.primary_cuts += slice.primary_cuts;
  batch.values += slice.values;
  batch.most_bins = std::max(batch.most_bins, slice.most_bins);
}

}  // namespace calsweep::engine
