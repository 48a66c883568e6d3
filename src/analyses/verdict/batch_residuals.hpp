// The residuals of a batch's slices.
#pragma once

#include <span>
#include <vector>

#include "analyses/verdict/residual_terms.hpp"
#include "analyses/verdict/run_shocks.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

class BatchResiduals {
 public:
  /// With clusters, it adds its passes to those of their `support`.
  BatchResiduals(std::span<const engine::ResampledSlice> slices, engine::ClusterSupport* support,
                 RunShocks& shocks, engine::Round& round, int threads);

  /// Once the round has run, and the slices have their support.
  [[nodiscard]] std::vector<Variances> variances() const;

 private:
  void add_products(engine::ClusterSupport& support, engine::Round& round);
  void add_sums_over_time(engine::Round& round);
  [[nodiscard]] Residuals residuals_of(std::size_t at) const;
  [[nodiscard]] FeatureCells cells_of(std::size_t at) const;

  std::span<const engine::ResampledSlice> slices_;
  RunShocks& shocks_;
  const engine::Round& round_;
  int threads_;
  std::vector<ResidualTerms> terms_;
  std::vector<std::vector<CellPlace>> places_;
  decltype(SumResiduals::of_slices) products_;
  engine::ClusterSupport::Correlations correlations_;

  /// These are of the slices that are summed over time.
  engine::Cells points_;
  std::vector<kernels::Quad> timed_scales_;
  OverTime<ResidualsInCell> over_time_;
};

}  // namespace calsweep::analyses
