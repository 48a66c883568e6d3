#include "analyses/verdict/batch_residuals.hpp"

#include "runtime/parallel.hpp"

namespace calsweep::analyses {

BatchResiduals::BatchResiduals(std::span<const engine::ResampledSlice> slices,
                               engine::ClusterSupport* support, engine::Round& round, int threads)
    : slices_(slices), round_(round), threads_(threads), terms_(slices.size()) {
  runtime::parallel_for(slices.size(), threads, [&](std::size_t at, int) {
    terms_[at] = ResidualTerms(slices[at].bins, support != nullptr);
  });
  if (support == nullptr) return;
  std::vector<ResidualSlice> constants;
  std::vector<CellPlace> places;
  std::vector<RowTerms> terms;
  std::vector<std::vector<std::uint32_t>> zones(slices.size());
  for (std::size_t at = 0; at < slices.size(); ++at) {
    constants.push_back(terms_[at].constants());
    for (const CellPlace place :
         places_.emplace_back(terms_[at].places(support->slices()[at].ends))) {
      places.push_back({place.terms + static_cast<std::uint32_t>(terms.size()), place.zone});
      zones[at].push_back(place.zone);
    }
    terms.insert(terms.end(), terms_[at].terms().begin(), terms_[at].terms().end());
  }
  products_ = round.totals<ResidualProducts<kernels::Exact<kernels::Quad>>>(slices.size());
  support->entries().add(SumResiduals{{static_cast<std::uint32_t>(slices.size())},
                                      round.input(std::move(constants)),
                                      round.input(std::move(places)),
                                      round.input(std::move(terms)),
                                      products_});
  correlations_ = support->add_correlation(zones);
}

std::vector<Residuals> BatchResiduals::residuals() const {
  std::vector<Residuals> all(slices_.size());
  runtime::parallel_for(all.size(), threads_, [&](std::size_t at, int) {
    const engine::Support& support = slices_[at].support;
    if (!support.clustered) {
      all[at] = terms_[at].of_rows();
      return;
    }
    std::vector<std::uint64_t> lone_rows(terms_[at].terms().size());
    for (std::size_t total = 0; total < support.lone_rows.size(); ++total)
      lone_rows[places_[at][total / 2].terms + total % 2] += support.lone_rows[total];
    all[at] = terms_[at].of_clusters(round_[products_][at], lone_rows);
    all[at].zone_correlation = engine::RowResiduals::correlation(round_[correlations_][at]);
  });
  return all;
}

}  // namespace calsweep::analyses
