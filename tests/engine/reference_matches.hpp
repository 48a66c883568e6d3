// Which forecasts of two sides are matched, from the definition.
#pragma once

#include <array>

#include "reference.hpp"

namespace calsweep::test::reference {

struct Match {
  std::array<std::vector<Row>, 2> sides;
  bool apart = false;

  [[nodiscard]] double pairs() const {
    return static_cast<double>(std::min(sides[0].size(), sides[1].size()));
  }
};

/// The matches in each cluster that has any. Clusters are the events, if the samples have them.
std::vector<std::vector<Match>> matches_of(const Sample& first, const Sample& second);

}  // namespace calsweep::test::reference
