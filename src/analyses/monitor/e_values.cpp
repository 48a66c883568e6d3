#include "analyses/monitor/e_values.hpp"

#include <algorithm>

namespace calsweep::analyses {

Bets::Bets(std::span<const engine::ResampledSlice> slices, engine::Round& round)
    : round_(round), wealth_(round.totals<Wealth>(slices.size())) {
  std::vector<double> per_mass;
  for (const engine::ResampledSlice& slice : slices)
    per_mass.push_back(
        kernels::unit_below_one(static_cast<double>(slice.bins.profile->whole().mass())));
  round.steps.add(SumBets{{static_cast<std::uint32_t>(slices.size())},
                          {round.inputs()(ForecastTable::list())},
                          round.input(std::move(per_mass)),
                          wealth_});
}

std::vector<double> Bets::e_values() const {
  constexpr double kGreatestLog = 600;
  std::vector<double> values;
  for (const Wealth& wealth : round_[wealth_]) {
    double sum = 0;
    for (std::uint32_t stake = 0; stake < Wealth::kStakes; ++stake) {
      kernels::Quad logs = wealth.logs[stake].values() / Wealth::kUnit;
      for (std::uint32_t place = 0; place < ForecastTable::kSize; ++place) {
        if (wealth.on_round_forecast[place] == 0) continue;
        logs += Wealth::log_gains(Wealth::payoffs_of(ForecastTable::list()[place]), stake) *
                static_cast<double>(wealth.on_round_forecast[place]);
      }
      for (std::size_t bettor = 0; bettor < 4; ++bettor)
        sum += portable_exp(std::clamp(logs[bettor], -kGreatestLog, kGreatestLog));
    }
    values.push_back(sum / Wealth::kBettors);
  }
  return values;
}

}  // namespace calsweep::analyses
