// The residuals of a batch's slices.
#pragma once

#include <span>
#include <vector>

#include "analyses/verdict/residual_terms.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

class BatchResiduals {
 public:
  /// With clusters, it adds its passes to those of their `support`.
  BatchResiduals(std::span<const engine::ResampledSlice> slices, engine::ClusterSupport* support,
                 engine::Round& round, int threads);

  /// Once the round has run, and the slices have their support.
  [[nodiscard]] std::vector<Residuals> residuals() const;

 private:
  std::span<const engine::ResampledSlice> slices_;
  const engine::Round& round_;
  int threads_;
  std::vector<ResidualTerms> terms_;
  std::vector<std::vector<CellPlace>> places_;
  decltype(SumResiduals::of_slices) products_;
  engine::ClusterSupport::Correlations correlations_;
};

}  // namespace calsweep::analyses
