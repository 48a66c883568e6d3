// A rule applied to a profile: its edges, and the segments in each bin.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rule.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::engine {

struct Bin {
  Tick lower = 0;
  Tick upper = 0;
  std::uint32_t from = 0;  ///< Its segments.
  std::uint32_t to = 0;
  OpenCount unresolved;
  std::uint64_t on_edge = 0;
  std::uint32_t span = 0;  ///< If it is not empty: its number among the slice's distinct bins.

  [[nodiscard]] bool empty() const { return from == to; }
};

struct Binning {
  const Rule* rule = nullptr;
  std::vector<Bin> bins;
};

/// Throws InputError if `distinct` gives too many bins.
Binning apply_rule(const Rule& rule, const Profile& profile);

}  // namespace calsweep::engine
