#include "analyses/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyses/compare/leaderboard.hpp"
#include "analyses/compare/pair_rows.hpp"
#include "analyses/slice_name.hpp"
#include "core/contract.hpp"
#include "runtime/parallel.hpp"
#include "slicing/pairing.hpp"

namespace calsweep::analyses {
namespace {

std::string pairs_name(const ComparedSlice& own) {
  return fmt::format("pairs-{}", own.slice.index);
}

/// A --pair-by that names no block of time asks for forecasts to meet whenever they were made.
bool allows_for_head_starts(const Plan& plan) {
  return plan.pair_by.empty() || std::ranges::any_of(plan.pair_by, [](const std::string& column) {
           return slicing::time_block_unit(column, "--pair-by").has_value();
         });
}

}  // namespace

Comparer::Comparer(std::span<const engine::ResampledSlice> slices, const Plan& plan,
                   const TimeCells& time_cells, runtime::Checkpoint& checkpoint,
                   engine::Workspace& work, engine::Round& first)
    : plan_(plan), time_cells_(time_cells), checkpoint_(checkpoint), work_(work), first_(first) {
  for (std::size_t at = 0; at < slices.size(); ++at) {
    const ComparedSlice& own = slices_.emplace_back(slices[at], first.batch.rows);
    std::vector<PairFigures>& pairs = figures_.emplace_back(own.layout.pairs());
    if (pairs.empty() || !slices[at].bins.profile->has_weight()) continue;
    if (const auto saved = checkpoint.load(pairs_name(own))) {
      pairs = runtime::unpack<std::vector<PairFigures>>(*saved);
      expect(pairs.size() == own.layout.pairs(), "a checkpoint has the pairs of its slices");
    } else {
      counted_.push_back(at);
      counted_slices_.push_back(first.batch[at]);
    }
  }
  if (counted_.empty()) return;
  lay_out(first);
  totals_ = first.totals<PairTotals>(pairs_);
  engine::Steps<SideTable>& steps = add_sides(first);
  steps.add(SumPairs{{pairs_}, totals_}, most_sides_ / 2);
  steps.add(SumMatchedResiduals{{most_sides_}, residuals_}, most_sides_);
  const RowFormat format = first.batch.rows.by_cluster.format();
  if (!format.time) return;
  head_start_means_ = first.totals<HeadStartTotals>(pairs_);
  steps.add(SumHeadStarts{{pairs_}, format.deadline, nullptr, head_start_means_}, most_sides_ / 2);
}

void Comparer::lay_out(engine::Round& first) {
  const slicing::SliceCatalog& catalog = first.batch.rows.catalog;
  std::vector<PairSlice> layouts;
  std::vector<std::uint8_t> numbers_of_sides(counted_.size() * catalog.sides.size());
  std::vector<std::uint32_t> bin_of_cell;
  std::uint64_t residuals = 0;
  for (const std::size_t at : counted_) {
    ComparedSlice& own = slices_[at];
    for (std::size_t side = 0; side < own.sides.size(); ++side)
      numbers_of_sides[layouts.size() * catalog.sides.size() + own.sides[side]] = side;
    PairSlice& layout = own.layout;
    layout.first_cell = cells_.totals() / 2;
    layout.first_pair = std::exchange(pairs_, pairs_ + layout.pairs());
    layout.first_residual = residuals;
    layout.first_bin = bins_;
    expect(bins_ + std::uint64_t{layout.sides} * (layout.sides + 1) * layout.bins < 1U << 31,
           "the bins of a batch's pairs can be numbered in 31 bits");
    residuals = layout.first_residual_of(layout.sides, 0);
    bins_ = layout.first_bin_of(layout.sides, 0);
    most_sides_ = std::max(most_sides_, layout.sides);
    layouts.push_back(layout);
    cells_.add_slice(own.last_ticks);
    for (std::uint32_t bin = 0; bin < layout.bins; ++bin)
      bin_of_cell.resize(layout.first_cell + own.bin_ends[0][bin], bin);
  }
  residuals_ = first.totals<std::uint64_t>(residuals);
  lists_ = {batch_.emplace(first.batch.rows, counted_slices_, work_).slice_map(),
            first.input(std::move(layouts)),
            first.inputs()(catalog.side_of_atom),
            first.input(std::move(numbers_of_sides)),
            static_cast<std::uint32_t>(catalog.sides.size()),
            cells_.on(first.inputs()),
            first.input(std::move(bin_of_cell)),
            {first.inputs()(ForecastTable::list())},
            plan_.pair_by.empty(),
            time_cells_.grid(first)};
}

engine::Steps<SideTable>& Comparer::add_sides(engine::Round& round) const {
  round.needs.whole_questions = true;
  return round.steps.add(MakeSides{lists_});
}

void Comparer::for_each_pair(
    const std::function<void(std::size_t, const PairEstimates&)>& visit) const {
  std::vector<std::pair<std::size_t, std::uint32_t>> firsts;
  for (const std::size_t slice : counted_) {
    for (std::uint32_t side = 0; side + 1 < slices_[slice].layout.sides; ++side)
      firsts.emplace_back(slice, side);
  }
  runtime::parallel_for(firsts.size(), work_.budget.threads, [&](std::size_t at, int) {
    const auto [slice, first] = firsts[at];
    for (std::uint32_t second = first + 1; second < slices_[slice].layout.sides; ++second) {
      visit(slice,
            PairEstimates(slices_[slice], {first, second}, first_[totals_], first_[residuals_]));
    }
  });
}

void Comparer::add_to(engine::Round& second) {
  if (counted_.empty()) return;
  std::vector<PairCentre> centres(pairs_);
  std::vector<std::int8_t> signs(bins_);
  head_starts_.resize(pairs_);
  for_each_pair([&](std::size_t slice, const PairEstimates& own) {
    const std::size_t pair = slices_[slice].layout.first_pair + own.pair;
    centres[pair] = own.centre(signs);
    if (head_start_means_.size > 0)
      head_starts_[pair] = own.head_start(first_[head_start_means_][pair]);
  });
  spreads_ = second.totals<PairedSpread>(pairs_);
  bin_squares_ = second.totals<kernels::Exact<double>>(bins_);
  const std::size_t sides = second.batch.rows.catalog.sides.size();
  over_time_ = time_cells_.add_to<kernels::Exact<kernels::Quad>>(
      second, pairs_, TimeCells::bits_to_join(sides * (sides - 1) / 2));
  engine::Steps<SideTable>& steps = add_sides(second);
  steps.add(SumPairSpread{{pairs_},
                          second.input(std::move(centres)),
                          second.input(std::move(signs)),
                          spreads_,
                          over_time_},
            most_sides_);
  steps.add(SumBinSpread{{bins_}, bin_squares_}, most_sides_);
  if (!allows_for_head_starts(plan_) || std::ranges::none_of(head_starts_, &HeadStart::matters))
    return;
  std::vector<HeadStartLine> lines(pairs_);
  std::ranges::transform(head_starts_, lines.begin(), &HeadStart::line);
  head_start_spreads_ = second.totals<HeadStartTotals>(pairs_);
  steps.add(SumHeadStarts{{pairs_},
                          second.batch.rows.by_cluster.format().deadline,
                          second.input(std::move(lines)),
                          head_start_spreads_},
            most_sides_ / 2);
}

Comparisons Comparer::rows(const engine::Round& second, std::span<const SliceTimes> times) {
  const Level level(1 - plan_.confidence);
  for_each_pair([&](std::size_t slice, const PairEstimates& own) {
    const std::size_t pair = slices_[slice].layout.first_pair + own.pair;
    const bool takes_it_out = head_start_spreads_.size > 0 && head_starts_[pair].matters;
    figures_[slice][own.pair] = own.figures(
        {second[spreads_][pair],
         second[bin_squares_],
         {times[slice], figures_by_cell(second, over_time_, pair), first_[totals_][pair].clusters},
         takes_it_out ? &second[head_start_spreads_][pair] : nullptr},
        head_starts_[pair], level);
  });
  for (const std::size_t at : counted_)
    checkpoint_.save(pairs_name(slices_[at]), runtime::pack(figures_[at]));

  const slicing::SliceCatalog& catalog = second.batch.rows.catalog;
  Comparisons tables;
  for (std::size_t at = 0; at < slices_.size(); ++at) {
    tables.pairs.push_back({name_of(second.batch[at]), {}});
    auto& pairs = tables.pairs.back();
    tables.leaderboard.push_back({pairs.name, {}});
    auto& leaderboard = tables.leaderboard.back();
    if (figures_[at].empty()) continue;
    pairs.rows = comparison_rows(slices_[at], figures_[at], catalog, plan_.confidence);
    leaderboard.rows = leaderboard_rows(slices_[at], figures_[at], catalog, plan_.confidence);
  }
  return tables;
}

}  // namespace calsweep::analyses
