// How often synthetic archives give each finding and each verdict of recalibration. The tests run a
// few archives of each kind, and bench/study_simulations.cpp runs many.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "apps/simulate/simulate.hpp"
#include "calsweep/analyze.hpp"
#include "runtime/parallel.hpp"

namespace calsweep {

/// Three rows for each question, over six months.
inline apps::Simulation questions(std::int64_t count) {
  apps::Simulation simulation;
  simulation.rows = 3 * count;
  simulation.questions = count;
  return simulation;
}

inline Plan quick_plan(const std::string& period = "") {
  Plan plan;
  plan.sweep = "none";
  plan.replicates = 512;
  plan.period = period;
  return plan;
}

inline Results analyzed(const apps::SimulatedRows& rows, const Plan& plan,
                        std::uint64_t memory = 0) {
  Resources resources;
  resources.device = "cpu";
  resources.threads = 1;
  resources.memory = memory;
  return analyze(rows.forecasts(), plan, resources);
}

/// The share of the archives, each with a seed of its own, whose results pass.
template <class Passes>
double share_of(int archives, const apps::Simulation& simulation, const Plan& plan,
                const Passes& passes) {
  std::vector<char> passed(static_cast<std::size_t>(archives));
  runtime::parallel_for(passed.size(), omp_get_max_threads(), [&](std::size_t archive, int) {
    apps::Simulation own_simulation = simulation;
    Plan own_plan = plan;
    own_simulation.seed = own_plan.seed = archive + 1;
    passed[archive] = passes(analyzed(apps::simulate(own_simulation), own_plan));
  });
  return static_cast<double>(std::ranges::count(passed, 1)) / archives;
}

/// Each repeated_gap and period_gap as "KIND in PERIOD", once.
inline std::vector<std::string> gaps_in(const Results& results) {
  const Table& findings = results.tables.at("findings");
  std::vector<std::string> gaps;
  for (std::size_t row = 0; row < findings.rows(); ++row) {
    const std::string& kind = findings.texts("kind")[row];
    const std::string gap = kind + " in " + findings.texts("period")[row];
    if (kind != "repeated_gap" && kind != "period_gap") continue;
    if (std::ranges::count(gaps, gap) == 0) gaps.push_back(gap);
  }
  return gaps;
}

inline bool has_any_gap(const Results& results) { return !gaps_in(results).empty(); }

inline auto has_only(const std::string& gap) {
  return [gap](const Results& results) { return gaps_in(results) == std::vector{gap}; };
}

/// Whether any method and measure of the slice all/all/all claims a gain.
inline bool claims_any_gain(const Results& results) {
  const Column::Texts& verdicts = results.tables.at("recalibration").texts("verdict");
  return std::count(verdicts.begin(), verdicts.begin() + 9, "better") > 0;
}

/// Rows 0 to 2 are the logistic map's Brier score, log score and ECE; 3 to 5 the isotonic map's,
/// and 6 to 8 the spline's.
inline auto gains_in_row(std::size_t row) {
  return [row](const Results& results) {
    return results.tables.at("recalibration").texts("verdict").at(row) == "better";
  };
}

}  // namespace calsweep
