#include "analyses/recalibration/recalibrate.hpp"

#include <fmt/core.h>

#include "analyses/recalibration/coarse_cells.hpp"
#include "analyses/recalibration/split.hpp"
#include "analyses/slice_name.hpp"
#include "core/contract.hpp"

namespace calsweep::analyses {
namespace {

/// Before and after are binned alike, so the edges may not follow the forecasts.
Rule ece_rule(const Plan& plan) {
  constexpr std::size_t kMostEceBins = 100;
  const Rule primary = parse_rules(plan.bins, "none").front();
  const bool is_fixed = primary.kind == RuleKind::width || primary.kind == RuleKind::edges;
  return is_fixed && primary.edges.size() < kMostEceBins ? primary : width_rule(10);
}

std::string trial_name(std::size_t slice) { return fmt::format("recalibration-{}", slice); }

constexpr std::array kMethods = {"logistic", "isotonic"};

template <class Row>
std::vector<Row> map_rows(const Maps& maps) {
  const auto chance = [](Tick tick) { return static_cast<double>(tick) / kTicksInOne; };
  const auto [slope, intercept, margin] = maps.logistic;
  std::vector<Row> rows = {Row{RecalibrationMapRow{
      kMethods[0], chance(margin), chance(kTicksInOne - margin), slope, intercept}}};
  const auto& [uppers, values] = maps.isotonic;
  for (std::size_t step = 0; step < uppers.size(); ++step) {
    rows.push_back(
        Row{RecalibrationMapRow{kMethods[1], chance(step > 0 ? uppers[step - 1] : 0),
                                chance(uppers[step]), kNoValue, kNoValue, chance(values[step])}});
  }
  return rows;
}

}  // namespace

Recalibration::Recalibration(const engine::StoredRows& rows, const Plan& plan,
                             runtime::Checkpoint& checkpoint, engine::Workspace& work)
    : rows_(rows),
      confidence_(plan.confidence),
      checkpoint_(checkpoint),
      work_(work),
      rule_(ece_rule(plan)) {
  work.monitor.phase("recalibrate");
  split_ = choose_split(rows, work);
  if (split_.by_time()) return;
  work.monitor.notice(fmt::format(
      "Recalibration is cross-fitted, and not judged on later clusters: {} \"{}\".",
      rows.by_cluster.format().time || !plan.deadline.empty() ? "too few clusters differ in"
                                                              : "there is no column",
      plan.deadline.empty() ? plan.input.time : plan.deadline));
}

void Recalibration::add(std::size_t first, std::span<const engine::Profile> profiles) {
  std::vector<TrialCells> cells;
  std::uint64_t bytes = 0;
  for (const engine::Profile& profile : profiles) {
    if (rows_.catalog.slices[first + cells.size()].all_periods) break;
    work_.monitor.phase("recalibrate");
    TrialCells own = {coarse_cells(profile),
                      static_cast<std::uint64_t>(std::max(1.0, 1 / profile.weight(1)))};
    const std::uint64_t own_bytes =
        trial_bytes(own.last_ticks.size(), split_, rule_) * work_.budget.threads;
    if ((bytes += own_bytes) > work_.budget.wave) {
      test(first, cells);
      first += std::exchange(cells, {}).size();
      bytes = own_bytes;
    }
    cells.push_back(std::move(own));
  }
  test(first, cells);
}

void Recalibration::withhold(const std::function<bool(std::size_t slice)>& is_unfinished) {
  for (std::size_t slice = 0; slice < scores.size(); ++slice) {
    for (RecalibrationRow& row : scores[slice].rows) {
      if (row.verdict == "better" && is_unfinished(slice)) row.verdict = verdicts::kUnfinished;
    }
  }
}

void Recalibration::test(std::size_t first, std::span<const TrialCells> cells) {
  const auto slices = std::span(rows_.catalog.slices).subspan(first, cells.size());
  std::size_t done = 0;
  for (; done < slices.size(); ++done) {
    const std::optional<runtime::Bytes> saved = checkpoint_.load(trial_name(first + done));
    if (!saved) break;
    const auto trial = runtime::unpack<Trial>(*saved);
    for (const Maps* own : {&trial.judged, &trial.final_maps}) {
      expect(own->isotonic.uppers.size() == own->isotonic.values.size(), "a saved map is whole");
    }
    add_rows(slices[done], trial);
  }
  if (done == slices.size()) return;
  for (const Trial& trial : run_trials(engine::Batch(rows_, slices.subspan(done), work_),
                                       cells.subspan(done), split_, rule_, confidence_, work_)) {
    checkpoint_.save(trial_name(first + done), runtime::pack(trial));
    add_rows(slices[done++], trial);
  }
}

void Recalibration::add_rows(const slicing::Slice& slice, const Trial& trial) {
  constexpr std::array kMeasures = {"brier", "log_score", "ece"};
  const std::string from = held_out_from(split_);
  scores.push_back({name_of(slice), {}});
  for (std::size_t map = 0; map < kMethods.size(); ++map) {
    for (std::size_t measure = 0; measure < kMeasures.size(); ++measure) {
      const ScoreChange change = trial.is_fitted()
                                     ? trial.changes[map][measure]
                                     : ScoreChange{kNoValue, kNoValue, kNoValue, kNoValue};
      const char* verdict = !trial.is_fitted() ? "too few clusters"
                            : change.high < 0  ? "better"
                            : change.low > 0   ? "worse"
                                               : "no gain shown";
      scores.back().rows.push_back(
          {kMethods[map], from.empty() ? "seeded" : "time",
           static_cast<std::int64_t>(trial.clusters[0]),
           static_cast<std::int64_t>(trial.clusters[1]), kMeasures[measure], change.before,
           change.after, change.after - change.before, change.low, change.high, verdict, from,
           static_cast<Measure>(measure) == Measure::ece ? rule_.name : ""});
    }
  }
  if (!trial.is_fitted()) return;
  maps.push_back({name_of(slice), map_rows<RecalibrationMapRow>(trial.judged)});
  final_maps.push_back({name_of(slice), map_rows<FinalMapRow>(trial.final_maps)});
}

}  // namespace calsweep::analyses
