#include "engine/binning/profile.hpp"

#include <algorithm>

#include "core/ratios.hpp"

namespace calsweep::engine {
namespace {

kernels::OutcomeSums difference(const kernels::OutcomeSums& more,
                                const kernels::OutcomeSums& less) {
  return {more.ticks - less.ticks, more.squares - less.squares, more.log_loss - less.log_loss,
          more.mass - less.mass};
}

}  // namespace

Profile::Profile(kernels::Segments segments, Ledger ledger, kernels::MassScale scale)
    : ledger_(ledger), scale_(scale) {
  if (!segments.weights.empty()) weights_before_.emplace_back();
  std::vector<kernels::Segment>& masses = segments.masses;
  before_.reserve(masses.size() + 1);
  for (std::size_t at = 0; at < masses.size(); ++at) {
    const kernels::Segment& own = masses[at];
    const kernels::Tally counted = weighted()
                                       ? segments.weights[at].rows
                                       : kernels::Tally{own.no.mass, own.yes.mass, own.unresolved};
    whole_.append(own);
    if (counted.unresolved > 0) {
      unresolved_starts_.push_back(own.start);
      unresolved_before_.push_back({unresolved_rows() + counted.unresolved, whole_.unresolved});
    }
    if (own.distinct == 0) continue;
    firsts_.push_back(own.first);
    before_.push_back({whole_.no, whole_.yes});
    rows_before_.push_back({rows().no + counted.no, rows().yes + counted.yes});
    if (!weighted()) continue;
    segments.weights[at].append(weights_before_.back());
    weights_before_.push_back(segments.weights[at]);
  }
  segments_ = std::move(masses);
  std::erase_if(segments_, [](const kernels::Segment& segment) { return segment.distinct == 0; });
  if (weighted() && size() > 0) weight_of_mass_ = weight() / weight_squares(0, size()).all();
}

kernels::WeightSums Profile::weight_sums(std::uint32_t from, std::uint32_t to) const {
  kernels::WeightSums sums = weights_before_[to];
  sums.append(weights_before_[from], -1);
  return sums;
}

Means Profile::means(std::uint32_t from, std::uint32_t to) const {
  const Sums own = sums(from, to);
  if (!weighted()) {
    return {static_cast<double>(own.mass()), mean_of_ticks(own.ticks(), own.mass()),
            ratio(own.yes.mass, own.mass()), mean_of_ticks(own.residual(), own.mass())};
  }
  const kernels::WeightSums more = weight_sums(from, to);
  const auto exact = [](UInt128 whole, Int128 rest) {
    return static_cast<Int128>(whole << kernels::kCoarseBits) + rest;
  };
  const Int128 events = exact(own.yes.mass, more.rests[1]);
  const auto mass = static_cast<double>(events + exact(own.no.mass, more.rests[0]));
  if (mass <= 0) return {0, kNoValue, kNoValue, kNoValue};
  const Int128 ticks = exact(own.ticks(), more.rest_ticks);
  return {mass / kernels::kMassInCoarse / scale_.factor * scale_.least,
          static_cast<double>(ticks) / (mass * 1e9), static_cast<double>(events) / mass,
          static_cast<double>(events * kTicksInOne - ticks) / (mass * 1e9)};
}

ByOutcome<double> Profile::weight_squares(std::uint32_t from, std::uint32_t to) const {
  if (!weighted())
    return {static_cast<double>(rows(from, to).no), static_cast<double>(rows(from, to).yes)};
  const kernels::WeightSums sums = weight_sums(from, to);
  return {squared_weight(sums.squares[0]), squared_weight(sums.squares[1])};
}

double Profile::variance() const {
  if (weighted()) return squared_weight(weights_before_.back().variance);
  const UInt128 ticks = whole_.no.ticks + whole_.yes.ticks;
  return static_cast<double>(ticks * kTicksInOne - whole_.no.squares - whole_.yes.squares) / 1e18;
}

double Profile::spread() const {
  return weighted() ? squared_weight(weights_before_.back().spread)
                    : static_cast<double>(whole_.spread) / kFixedPointOne;
}

ByOutcome<std::uint64_t> Profile::coarse(std::uint32_t from, std::uint32_t to) const {
  if (!weighted()) return rows(from, to);
  const kernels::WeightSums sums = weight_sums(from, to);
  return {sums.coarse[0], sums.coarse[1]};
}

Sums Profile::sums(std::uint32_t from, std::uint32_t to) const {
  return {difference(before_[to].no, before_[from].no),
          difference(before_[to].yes, before_[from].yes)};
}

std::uint32_t Profile::segments_below(Tick tick) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(firsts_, tick) - firsts_.begin());
}

OpenCount Profile::unresolved_below(Tick tick) const {
  return unresolved_before_[std::ranges::lower_bound(unresolved_starts_, tick) -
                            unresolved_starts_.begin()];
}

Tick Profile::tick_at_rank(std::uint64_t rank) const {
  return firsts_[std::ranges::upper_bound(rows_before_, rank, {}, &ByOutcome<std::uint64_t>::all) -
                 rows_before_.begin() - 1];
}

}  // namespace calsweep::engine
