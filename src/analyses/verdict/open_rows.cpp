#include "analyses/verdict/open_rows.hpp"

#include "core/ratios.hpp"

namespace calsweep::analyses {
namespace {

/// The zone of the nearest resolved forecast that is no lower, or else the last.
std::uint32_t zone_of(const Residuals& residuals, Tick tick) {
  std::uint32_t found = 0;
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    if (residuals.zones[zone].rows == 0) continue;
    found = zone;
    if (residuals.zones[zone].last >= tick) break;
  }
  return found;
}

}  // namespace

bool open_rows_matter(const CalibrationTest& test, const engine::Profile& profile,
                      const Level& level) {
  OpenRows all;
  profile.for_each_unresolved([&](Tick tick, std::uint64_t mass) {
    all.add(profile.weight(mass), mean_of_ticks(tick, 1));
  });
  return std::max(all.if_all_happen, -all.if_none_happen) > level.z() * test.shift.error();
}

bool open_rows_could_explain(const CalibrationTest& test, const Residuals& residuals,
                             const engine::Profile& profile, const Level& level) {
  const Contrast& strongest = test.strongest;
  OpenRows all, own, at_worst;
  profile.for_each_unresolved([&](Tick tick, std::uint64_t mass) {
    const auto rows = profile.weight(mass);
    const double probability = mean_of_ticks(tick, 1);
    all.add(rows, probability);
    if (strongest.is_slope()) {
      const double x = residuals.feature(probability);
      own.add(rows, probability, x);
      at_worst.add(rows, x > 0 ? probability : 1 - probability, std::abs(x));
    } else if (const auto zone = zone_of(residuals, tick);
               zone >= strongest.first && zone < strongest.end) {
      own.add(rows, probability);
    }
  });
  const auto undoes = [&](const OpenRows& open, const Contrast& contrast) {
    return open.could_undo(contrast.value, level.z() * contrast.error());
  };
  // Open rows that lean one way tilt the slope too, but then they leave a mean gap beside it.
  const bool leans = std::abs(test.shift.value) > level.z() * test.shift.error();
  return undoes(own, strongest) ||
         (leans && undoes(all, test.shift) && undoes(at_worst, strongest));
}

}  // namespace calsweep::analyses
