#include "analyses/verdict/batch_residuals.hpp"

#include "runtime/parallel.hpp"

namespace calsweep::analyses {

BatchResiduals::BatchResiduals(std::span<const engine::ResampledSlice> slices,
                               engine::ClusterSupport* support, RunShocks& shocks,
                               engine::Round& round, int threads)
    : slices_(slices), shocks_(shocks), round_(round), threads_(threads), terms_(slices.size()) {
  runtime::parallel_for(slices.size(), threads, [&](std::size_t at, int) {
    terms_[at] = ResidualTerms(slices[at].bins, support != nullptr);
  });
  if (support != nullptr) add_products(*support, round);
  if (!shocks.cells.empty()) add_sums_over_time(round);
}

void BatchResiduals::add_products(engine::ClusterSupport& support, engine::Round& round) {
  std::vector<ResidualSlice> constants;
  std::vector<CellPlace> places;
  std::vector<RowTerms> terms;
  std::vector<std::vector<std::uint32_t>> zones(slices_.size());
  for (std::size_t at = 0; at < slices_.size(); ++at) {
    constants.push_back(terms_[at].constants());
    for (CellPlace place : places_.emplace_back(terms_[at].places(support.slices()[at].ends))) {
      place.terms += static_cast<std::uint32_t>(terms.size());
      places.push_back(place);
      zones[at].push_back(place.zone);
    }
    terms.insert(terms.end(), terms_[at].terms().begin(), terms_[at].terms().end());
  }
  products_ = round.totals<ResidualProducts<kernels::Exact<kernels::Quad>>>(slices_.size());
  support.entries().add(SumResiduals{{static_cast<std::uint32_t>(slices_.size())},
                                     round.input(std::move(constants)),
                                     round.input(std::move(places)),
                                     round.input(std::move(terms)),
                                     products_});
  correlations_ = support.add_correlation(zones);
}

/// Periods borrow their shocks, and come after all other slices.
void BatchResiduals::add_sums_over_time(engine::Round& round) {
  std::vector<TimedTerms> terms;
  for (std::size_t at = 0; at < slices_.size() && !round.batch[at].all_periods; ++at) {
    const TimedPoints timed = terms_[at].timed_points();
    points_.add_slice(timed.last_ticks);
    terms.insert(terms.end(), timed.terms.begin(), timed.terms.end());
    timed_scales_.push_back(timed.scales);
  }
  if (timed_scales_.empty()) return;
  over_time_ = shocks_.cells.add_to<ResidualsInCell>(round, timed_scales_.size());
  const SumRowsOverTime by_row = {{static_cast<std::uint32_t>(timed_scales_.size())},
                                  points_.on(round.inputs()),
                                  round.input(std::move(terms)),
                                  shocks_.cells.longest_wait(),
                                  over_time_};
  if (round.batch.rows.clustered) {
    round.steps.add(SumClustersOverTime{by_row});
  } else {
    round.steps.add(by_row);
  }
}

Residuals BatchResiduals::residuals_of(std::size_t at) const {
  const engine::Support& support = slices_[at].support;
  if (!support.clustered) return terms_[at].of_rows();
  std::vector<std::uint64_t> lone_rows(terms_[at].terms().size());
  for (std::size_t total = 0; total < support.lone_rows.size(); ++total)
    lone_rows[places_[at][total / 2].terms + total % 2] += support.lone_rows[total];
  Residuals residuals = terms_[at].of_clusters(round_[products_][at], lone_rows);
  residuals.zone_correlation = engine::RowResiduals::correlation(round_[correlations_][at]);
  return residuals;
}

FeatureCells BatchResiduals::cells_of(std::size_t at) const {
  FeatureCells cells;
  for (std::uint32_t cell = 0; cell <= kTimeCells; ++cell) {
    const ResidualsInCell& own = round_[over_time_.list][cell * over_time_.parts + at];
    for (std::uint32_t feature = 0; feature < kFeatures; ++feature) {
      cells.sums[feature][cell] =
          own.feature(feature) /
          timed_scales_[at][feature < kZones ? TimedTerms::kResidual : TimedTerms::kSlope];
    }
    cells.shares[cell] = own.share.value();
    cells.wait_squares[cell] =
        own.wait_squares.value() * kernels::square(shocks_.cells.longest_wait());
  }
  return cells;
}

std::vector<Variances> BatchResiduals::variances() const {
  std::vector<Variances> all(slices_.size());
  runtime::parallel_for(all.size(), threads_, [&](std::size_t at, int) {
    all[at] = Variances(residuals_of(at), slices_[at].support.clusters);
  });
  const auto find_shocks = [&](std::size_t at) {
    if (slices_[at].support.clusters < kLeastClusters) return;
    if (at < timed_scales_.size()) return shocks_.find(slices_[at], cells_of(at), all[at]);
    shocks_.lend(slices_[at].index, all[at]);
  };
  if (shocks_.cells.empty()) return all;
  // A slice can borrow from the whole archive, and a period from its slice of all periods.
  find_shocks(0);
  runtime::parallel_for(std::max<std::size_t>(timed_scales_.size(), 1) - 1, threads_,
                        [&](std::size_t at, int) { find_shocks(at + 1); });
  for (std::size_t at = timed_scales_.size(); at < all.size(); ++at) find_shocks(at);
  return all;
}

}  // namespace calsweep::analyses
