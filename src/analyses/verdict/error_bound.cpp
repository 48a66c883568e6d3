#include "analyses/verdict/error_bound.hpp"

#include <algorithm>
#include <cmath>

namespace calsweep::analyses {
namespace {

/// A place between half zones: in this zone, after that share of it.
struct Cut {
  std::uint32_t zone;
  double into;
  double residual_before;
};

std::vector<Cut> cuts_of(const Residuals& residuals) {
  std::vector<Cut> cuts;
  double before = 0;
  for (std::uint32_t at = 0; at < kZones; ++at) {
    const Zone& zone = residuals.zones[at];
    cuts.push_back({at, 0, before});
    cuts.push_back(
        {at, zone.share > 0 ? zone.lower_share / zone.share : 1, before + zone.lower_residual});
    before += zone.residual();
  }
  cuts.push_back({kZones - 1, 1, before});
  return cuts;
}

}  // namespace

ErrorSize error_size(const Variances& variances, double confidence) {
  const Level one_sided(2 * (1 - confidence));
  const Estimate shift = variances.of_shift();
  const double for_seen = one_sided.t(shift.freedom);
  const double for_shocks = shift.shock.is_found() ? one_sided.t(shift.shock.freedom) : 0;
  // The squared reach of each run of whole zones, with a minus sign if the run goes backwards.
  double squares[kZones + 1][kZones + 1] = {};
  for (std::uint32_t first = 0; first < kZones; ++first) {
    for (std::uint32_t end = first + 1; end <= kZones; ++end) {
      const double error = variances.of(run_of_zones(first, end)).error();
      squares[first][end] = kernels::square(std::max(for_seen, for_shocks) * error);
      squares[end][first] = -squares[first][end];
    }
  }

  ErrorSize size;
  const std::vector<Cut> cuts = cuts_of(variances.residuals);
  for (auto from = cuts.begin(); from != cuts.end(); ++from) {
    for (auto to = from + 1; to != cuts.end(); ++to) {
      const auto from_edge = [&](std::uint32_t edge) {
        return std::lerp(squares[edge][to->zone], squares[edge][to->zone + 1], to->into);
      };
      const double reach = std::sqrt(
          std::max(0.0, std::lerp(from_edge(from->zone), from_edge(from->zone + 1), from->into)));
      const double sum = std::abs(to->residual_before - from->residual_before);
      size = {std::max(size.seen, sum), std::max(size.least, sum - reach),
              std::max(size.most, sum + reach)};
    }
  }
  return size;
}

}  // namespace calsweep::analyses
