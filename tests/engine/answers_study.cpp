#include "answers_study.hpp"

namespace calsweep::test {
namespace {

Sample sample_of(const markets::Rows& rows, const ShockWorld& world) {
  Sample sample = markets::archive_of(rows, markets::honest);
  if (!world.has_questions) sample.question.clear();
  return sample;
}

/// With the sums of the true chances less the prices, over rows whose edge is in that range.
Estimate less_truth(Estimate found, const markets::Rows& rows, const Sample& sample, double lower,
                    double upper, bool by_side) {
  double sum = 0, count = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double edge = sample.probability[row] - sample.market[row];
    if (edge <= lower || edge > upper) continue;
    sum += (by_side && edge < 0 ? -1 : 1) * (rows[row].chance - sample.market[row]);
    ++count;
  }
  return {found.value - sum / count, found.low - sum / count, found.high - sum / count};
}

}  // namespace

Measured measure_edges(const ShockWorld& world, int archives) {
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const markets::Rows rows = world.market(dice);
    for (const std::string kind : {"noisy", "bull", "real"}) {
      Sample sample = sample_of(rows, world);
      sample.market = sample.probability;
      for (double& chance : kind == "real" ? sample.market : sample.probability)
        chance = moved(std::clamp(chance, 1e-6, 1 - 1e-6), 1,
                       kind == "bull" ? 0.4 : 0.5 * dice.normal());
      Plan plan = plan_for(world, 0);
      plan.baseline = "market";
      plan.recalibrate = kind == "noisy";
      const Results results = analyze_sample(sample, plan);
      const Estimate edge =
          estimate_in(results.tables.at("slices"), "observed_edge", "observed_edge_");
      card.add_interval(kind, less_truth(edge, rows, sample, -1, 1, true), 0);
      if (plan.recalibrate) card.add("blend ships", true, verdict_of(results, "blend") == "better");
      const Table& bins = results.tables.at("edge");
      for (std::size_t bin = 0; bin < bins.rows() && kind == "real"; ++bin) {
        if (bins.texts("support")[bin] != "ok") continue;
        card.add_interval("bins",
                          less_truth(estimate_in(bins, "observed", "", bin), rows, sample,
                                     bins.numbers("lower")[bin], bins.numbers("upper")[bin], false),
                          0, bin);
      }
    }
  }
  return card.measured();
}

Measured measure_changes(const ShockWorld& world, const Drift& drift, int archives) {
  Scorecard card;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    markets::Rows rows = world.market(dice);
    std::ranges::stable_sort(rows, {}, &markets::MarketRow::day);
    Sample sample = drifting(rows, drift);
    if (!world.has_questions) sample.question.clear();
    const Results results = analyze_sample(sample, plan_for(world, 0));
    card.add("changed", true, has_finding(results, "changed"));
    const Table& spans = results.tables.at("timeline");
    double before = 0, all = 0;
    for (std::size_t span = 0; span < spans.rows(); ++span) {
      const auto count = static_cast<double>(spans.integers("count")[span]);
      all += count;
      before += spans.integers("after_change")[span] == 0 ? count : 0;
      if (drift.change == 1 && drift.before(0.3) == 0.3)
        card.add_interval("mean_gap", estimate_in(spans, "mean_gap", "mean_gap_", span), 0, span);
    }
    card.add("dated", drift.change < 1, std::abs(before / all - drift.change) <= 1.0 / 24);
  }
  return card.measured();
}

}  // namespace calsweep::test
