// Analyses the ten-forecast example from arrays, and fails unless the answer is the known one.
#include <calsweep/analyze.hpp>
#include <cmath>
#include <cstdio>
#include <vector>

int main() {
  const std::vector<double> probability = {0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.8, 0.9};
  const std::vector<std::int8_t> outcome = {0, 0, 0, 0, 1, 0, 1, 1, 1, 1};
  const calsweep::Forecasts forecasts = {{"probability", probability}, {"outcome", outcome}};
  calsweep::Plan plan;
  plan.bins = "width:2";

  const calsweep::Results results = calsweep::analyze(forecasts, plan);
  const double ece = results.tables.at("rules").numbers("ece")[0];
  std::printf("ECE %g\n", ece);

  try {
    plan.bins = "width:0";
    calsweep::analyze(forecasts, plan);
  } catch (const calsweep::InputError&) {
    return std::abs(ece - 0.11) < 1e-12 ? 0 : 1;
  }
  return 1;
}
