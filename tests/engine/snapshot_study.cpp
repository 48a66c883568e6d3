#include "tests/engine/snapshot_study.hpp"

#include "tests/engine/dice.hpp"
#include "tests/engine/sample.hpp"

namespace calsweep::test {
namespace {

Sample snapshot_of(const Snapshot& world, Dice& dice) {
  const auto seconds = [](double day) { return 86'400 * (20'000 + day); };
  Sample sample;
  for (int question = 0; question < world.questions; ++question) {
    const double chance = 0.05 + 0.75 * dice.uniform();
    const double day = any_day(dice), horizon = 30 + any_day(dice, 150);
    const bool happens = dice.uniform() < chance;
    const bool is_early = happens || dice.uniform() < world.early_no;
    const double known_on = day + horizon * (is_early ? dice.uniform() : 1);
    const bool is_known = known_on <= world.collected && dice.uniform() >= world.voided;
    if (!is_known && !world.lists_open_questions) continue;
    sample.probability.push_back(chance);
    sample.outcome.push_back(static_cast<std::int8_t>(!is_known ? -1 : happens ? 1 : 0));
    sample.question.push_back(question);
    sample.time.push_back(seconds(day));
    sample.deadline.push_back(seconds(day + horizon));
  }
  if (world.has_mistyped_year) sample.time[0] += 730 * 86'400;
  return sample;
}

}  // namespace

Measured measure_snapshots(const Snapshot& world, int archives) {
  Plan plan = only_rule("width:2");
  plan.replicates = 0;
  Scorecard card;
  double scored = 0;
  for (int archive = 1; archive <= archives; ++archive) {
    Dice dice(archive);
    const Sample sample = snapshot_of(world, dice);
    const Table slices = analyze_sample(sample, plan).tables.at("slices");
    card.add("miscalibrated", true, slices.texts("verdict")[0] == "miscalibrated");
    const auto known = std::ranges::count_if(sample.outcome, [](int own) { return own >= 0; });
    scored += static_cast<double>(slices.integers("resolved")[0]) / static_cast<double>(known);
  }
  Measured measured = card.measured();
  measured.shares["scored"] = scored / archives;
  return measured;
}

}  // namespace calsweep::test
