#include "analyses/verdict/tail_test.hpp"

#include <algorithm>

namespace calsweep::analyses {
namespace {

/// The tails have a fourteenth of the test's error, and six limits share that.
constexpr double kMultiplicity = 14 * (Tails::kLimits + 1);
/// A forecast may have been rounded down to half of its true chance of being wrong.
constexpr double kRoundingAllowance = 2;
/// 0 and 1 may be wrong as often as half the step of rounding, held between these.
constexpr double kLeastSureRate = 0.005, kMostSureRate = 0.025;

}  // namespace

TailTest test_tails(const Variances& variances, const engine::Profile& profile,
                    bool counts_open_rows) {
  const Residuals& residuals = variances.residuals;
  std::array<double, Tails::kLimits> expected = residuals.expected_errors;
  double sure = residuals.clusters_with(Tails::kSure);
  if (counts_open_rows) {
    const double rows_in_mass = ratio(profile.rows().all(), profile.whole().mass());
    profile.for_each_unresolved([&](Tick tick, std::uint64_t mass) {
      const double rows = static_cast<double>(mass) * rows_in_mass;
      Tails::expect_errors(mean_of_ticks(tick, 1), rows, expected);
      if (tick == 0 || tick == kTicksInOne) sure += rows;
    });
  }

  TailTest worst;
  // Under shocks errors come in bunches, and each bunch counts once.
  const double bunch = variances.times.worst.ratio;
  const auto test = [&](double doubt, double wrong, double own_expected, double allowance) {
    const double p_value =
        kMultiplicity * poisson_p_value(wrong / bunch, allowance * own_expected / bunch);
    // Far out every P-value is 0, and then the narrowest limit says most.
    if (p_value <= worst.p_value) worst = {p_value, doubt, wrong, own_expected};
  };
  for (std::uint32_t limit = 0; limit < Tails::kLimits; ++limit)
    test(Tails::kDoubts[limit], residuals.clusters_with(limit), expected[limit],
         kRoundingAllowance);
  const double step = residuals.least_doubt < 1 ? residuals.least_doubt : 0;
  test(0, residuals.clusters_with(Tails::kSureAndWrong),
       sure * std::clamp(step / 2, kLeastSureRate, kMostSureRate), 1);
  return worst;
}

}  // namespace calsweep::analyses
