#include "engine/support/support.hpp"

#include <algorithm>

namespace calsweep::engine {

Support row_support(const SliceBins& bins) {
  Support support;
  const Profile& profile = *bins.profile;
  support.clusters = profile.rows().all();
  support.size_squares = profile.weight();
  for (const auto [from, to] : bins.spans) {
    const double weight = profile.weight(profile.sums(from, to).mass());
    support.spans.push_back(
        {profile.rows(from, to).all(),
         std::max(1.0, weight * (weight / profile.weight_squares(from, to).all()))});
  }
  return support;
}

}  // namespace calsweep::engine
