// Measures the error rates and the power of the findings and of the recalibration test.
// Usage: study_simulations [ARCHIVES_OF_EACH_KIND]
#include <fmt/format.h>

#include <cstdlib>

#include "tests/analyses/simulated_studies.hpp"

namespace calsweep {
namespace {

using namespace apps;

template <class Value, class Change>
Value with(Value value, const Change& change) {
  change(value);
  return value;
}

void measure(int archives) {
  const auto row = [&](const char* what, const Simulation& simulation, const Plan& plan,
                       const auto& passes) {
    fmt::print("| {} | {:.1f}% |\n", what, 100 * share_of(archives, simulation, plan, passes));
    std::fflush(stdout);
  };
  const Simulation study = questions(12'000);
  const Plan monthly = quick_plan("month");
  const Plan by_model = with(monthly, [](Plan& plan) { plan.by = {"model"}; });
  const Plan quantiles = with(by_model, [](Plan& plan) { plan.bins = "quantile:10"; });
  const Simulation awkward = with(questions(1000), [](Simulation& simulation) {
    simulation.rows = 30'000;
    simulation.uneven = true;
    simulation.base_rate = 0.05;
  });
  const auto sloped = [](const Simulation& base, double slope) {
    return with(base, [&](Simulation& simulation) { simulation.slope = {slope}; });
  };
  const Simulation shifted = with(study, [](Simulation& simulation) {
    simulation.regime_shift = 0.7;
    simulation.regime_month = 4;
  });
  const Simulation independent = with(study, [](Simulation& rows) { rows.questions = 0; });

  fmt::print("| synthetic archives: what is counted | share of {} |\n|---|---|\n", archives);
  row("calibrated, by month: any gap", study, monthly, has_any_gap);
  row("calibrated, no periods: any gap", study, quick_plan(), has_any_gap);
  row("calibrated, by model and month: any gap", study, by_model, has_any_gap);
  row("calibrated, independent rows, by month: any gap", independent, monthly, has_any_gap);
  row("calibrated, 1,000 uneven questions, rare events: any gap", awkward, quantiles, has_any_gap);
  row("slope 0.6: `repeated_gap` alone", sloped(study, 0.6), monthly,
      has_only("repeated_gap in all"));
  row("shift 0.7 in April: April's `period_gap` alone", shifted, monthly,
      has_only("period_gap in 2025-04"));

  const Plan held_out = with(quick_plan(), [](Plan& plan) {
    plan.replicates = 0;
    plan.recalibrate = true;
  });
  const Simulation overconfident = sloped(questions(8000), 0.5);
  row("slope 0.5: logistic map `better` in Brier score", overconfident, held_out, gains_in_row(0));
  row("slope 0.5: isotonic map `better` in Brier score", overconfident, held_out, gains_in_row(3));
  row("calibrated: any of the nine rows `better`", questions(8000), held_out, claims_any_gain);
  row("calibrated, 1,000 uneven questions, rare events: the same", awkward, held_out,
      claims_any_gain);
}

}  // namespace
}  // namespace calsweep

int main(int argc, char** argv) {
  calsweep::measure(argc > 1 ? std::max(1, std::atoi(argv[1])) : 500);
}
