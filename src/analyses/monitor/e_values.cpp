#include "analyses/monitor/e_values.hpp"

#include <algorithm>

#include "engine/entries/row_passes.hpp"

namespace calsweep::analyses {

std::vector<double> e_values(const engine::StoredRows& rows,
                             std::span<const engine::ResampledSlice> slices,
                             engine::Workspace& work) {
  using kernels::Wealth;
  constexpr double kGreatestLog = 600;
  work.monitor.phase("monitor");
  const engine::Batch batch(
      rows, std::span(rows.catalog.slices).subspan(slices[0].index, slices.size()), work);
  const std::vector<std::uint64_t> logs = engine::count_rows(
      batch, kernels::MonitorPass(), kernels::counters_in<Wealth>(slices.size()), work);
  std::vector<double> values(slices.size());
  for (std::size_t at = 0; at < logs.size(); ++at) {
    const double log_wealth =
        static_cast<double>(static_cast<std::int64_t>(logs[at])) / Wealth::kOne;
    values[at / Wealth::kBettors] +=
        portable_exp(std::clamp(log_wealth, -kGreatestLog, kGreatestLog));
  }
  for (double& value : values) value /= Wealth::kBettors;
  return values;
}

}  // namespace calsweep::analyses
