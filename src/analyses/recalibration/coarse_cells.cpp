#include "analyses/recalibration/coarse_cells.hpp"

#include <algorithm>

namespace calsweep::analyses {

Tick coarse_tick(Tick tick) {
  const Tick distance = std::min(tick, kTicksInOne - tick);
  Tick step = 1;
  while (distance >= 10'000 * step) step *= 10;
  const Tick rounded = (distance + step / 2) / step * step;
  return tick == distance ? rounded : kTicksInOne - rounded;
}

std::vector<Tick> coarse_cells(const engine::Profile& profile) {
  constexpr Tick kWidestCell = 100'000;
  std::vector<Tick> last_ticks;
  for (const kernels::Segment& segment : profile.segments()) {
    for (Tick tick = std::max(segment.first, last_ticks.empty() ? 0 : last_ticks.back() + 1);
         tick <= segment.last;) {
      const Tick coarse = coarse_tick(tick);
      tick = kernels::first_not({tick, std::min(kWidestCell, kTicksInOne + 1 - tick)},
                                [&](Tick later) { return coarse_tick(later) == coarse; });
      last_ticks.push_back(tick - 1);
    }
  }
  return last_ticks;
}

}  // namespace calsweep::analyses
