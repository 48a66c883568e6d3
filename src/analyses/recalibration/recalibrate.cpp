#include "analyses/recalibration/recalibrate.hpp"

#include <fmt/core.h>

#include "analyses/recalibration/split.hpp"
#include "analyses/recalibration/temperature.hpp"
#include "analyses/slice_name.hpp"
#include "core/contract.hpp"

namespace calsweep::analyses {
namespace {

std::string trial_name(std::size_t slice) { return fmt::format("recalibration-{}", slice); }

constexpr ScoreChange kNotFitted = {kNoValue, kNoValue, kNoValue, kNoValue};

std::string_view verdict_on(const ScoreChange& change) {
  return std::isnan(change.after) ? verdicts::kTooFewClusters
         : change.is_stale != 0   ? "stale"
         : change.high < 0        ? "better"
         : change.low > 0         ? "worse"
                                  : "no gain shown";
}

template <class Row>
std::vector<Row> map_rows(const Maps& maps, double share_in_blend) {
  const auto chance = [](Tick tick) { return static_cast<double>(tick) / kTicksInOne; };
  const auto [slope, intercept, margin, padding] = maps.logistic;
  std::vector<Row> rows = {Row{RecalibrationMapRow{
      kMethods[0], chance(margin), chance(kTicksInOne - margin), slope, intercept}}};
  const auto& [uppers, values] = maps.isotonic;
  for (std::size_t step = 0; step < uppers.size(); ++step) {
    rows.push_back(
        Row{RecalibrationMapRow{kMethods[1], chance(step > 0 ? uppers[step - 1] : 0),
                                chance(uppers[step]), kNoValue, kNoValue, chance(values[step])}});
  }
  const std::array edges = {maps.spline.pieces[0].margin, SplineMap::kTail,
                            kTicksInOne - SplineMap::kTail,
                            kTicksInOne - maps.spline.pieces[0].margin};
  for (std::size_t at = 0; at < maps.spline.pieces.size(); ++at) {
    const LogisticMap& piece = maps.spline.pieces[at];
    rows.push_back(Row{RecalibrationMapRow{kMethods[2], chance(edges[at]), chance(edges[at + 1]),
                                           piece.slope, piece.intercept}});
  }
  if (!std::isnan(share_in_blend))
    rows.push_back(Row{RecalibrationMapRow{kBlend, 0, 1, share_in_blend}});
  return rows;
}

}  // namespace

Rule held_out_ece_rule(const Plan& plan) {
  constexpr std::size_t kMostEceBins = 100;
  const Rule primary = parse_rules(plan.bins, "none").front();
  return primary.has_fixed_edges() && primary.edges.size() < kMostEceBins ? primary
                                                                          : width_rule(10);
}

Recalibration::Recalibration(const engine::StoredRows& rows, const Plan& plan,
                             runtime::Checkpoint& checkpoint, engine::Workspace& work)
    : rows_(rows),
      confidence_(plan.confidence),
      checkpoint_(checkpoint),
      work_(work),
      rule_(held_out_ece_rule(plan)),
      split_(choose_split(rows, work)) {}

void Recalibration::start(std::size_t first, std::span<const engine::Profile> profiles,
                          engine::Round& round) {
  const std::span<const slicing::Slice> slices = rows_.catalog.slices;
  std::size_t end = first_in_batch_ = first;
  while (end < first + profiles.size() && !slices[end].all_periods) ++end;
  std::size_t next = first;
  for (; next < end; ++next) {
    const std::optional<runtime::Bytes> saved = checkpoint_.load(trial_name(next));
    if (!saved) break;
    const Trial& trial = finished_.emplace_back(runtime::unpack<Trial>(*saved));
    for (const Maps* own : {&trial.judged, &trial.final_maps}) {
      expect(own->isotonic.uppers.size() == own->isotonic.values.size(), "a saved map is whole");
    }
  }
  if (next == end) return;
  trials_.emplace(slices.subspan(next, end - next), profiles.subspan(next - first, end - next),
                  split_, rule_, work_, round);
}

void Recalibration::add_to(engine::Round& second) {
  if (trials_) trials_->add_to(second);
}

void Recalibration::finish(const engine::Round& second, std::span<const SliceTimes> times) {
  if (trials_) {
    for (Trial& trial : trials_->finish(second, times.subspan(finished_.size()), confidence_)) {
      checkpoint_.save(trial_name(first_in_batch_ + finished_.size()), runtime::pack(trial));
      finished_.push_back(std::move(trial));
    }
    trials_.reset();
  }
  for (std::size_t at = 0; at < finished_.size(); ++at) {
    const slicing::Slice& slice = rows_.catalog.slices[first_in_batch_ + at];
    add_rows(slice, finished_[at]);
    if (rows_.class_sums.has_temperatures()) add_temperature(slice, finished_[at], times[at].worst);
  }
  finished_.clear();
}

void Recalibration::withhold(const std::function<bool(std::size_t slice)>& is_unfinished) {
  for (std::size_t slice = 0; slice < scores.size(); ++slice) {
    for (RecalibrationRow& row : scores[slice].rows) {
      if (row.verdict == "better" && is_unfinished(slice)) row.verdict = verdicts::kUnfinished;
    }
  }
}

void Recalibration::add_rows(const slicing::Slice& slice, const Trial& trial) {
  constexpr std::array kMeasureNames = {"brier", "log_score", "ece"};
  const std::string from = held_out_from(split_);
  scores.push_back({name_of(slice), {}});
  const BlendTrial& blend = trial.blend;
  const auto add_method = [&](std::string_view method, std::array<std::uint64_t, 2> clusters,
                              const std::array<ScoreChange, kMeasures>& changes, bool is_fitted) {
    for (std::size_t measure = 0; measure < kMeasures; ++measure) {
      const ScoreChange change = is_fitted ? changes[measure] : kNotFitted;
      scores.back().rows.push_back(
          {method, from.empty() ? "seeded" : "time", static_cast<std::int64_t>(clusters[0]),
           static_cast<std::int64_t>(clusters[1]), kMeasureNames[measure], change.before,
           change.after, change.after - change.before, change.low, change.high, verdict_on(change),
           from, static_cast<Measure>(measure) == Measure::ece ? rule_.name : "",
           blend.is_fitted() ? blend.changes[measure].before : kNoValue});
    }
  };
  for (std::size_t map = 0; map < kMethods.size(); ++map)
    add_method(kMethods[map], trial.clusters, trial.changes[map], trial.is_fitted());
  if (rows_.by_cluster.format().baseline)
    add_method(kBlend, blend.clusters, blend.changes, blend.is_fitted());
  if (!trial.is_fitted()) return;
  maps.push_back({name_of(slice), map_rows<RecalibrationMapRow>(trial.judged, blend.judged_share)});
  final_maps.push_back(
      {name_of(slice), map_rows<FinalMapRow>(trial.final_maps, blend.final_share)});
}

void Recalibration::add_temperature(const slicing::Slice& slice, const Trial& trial,
                                    const Shock& shock) {
  std::optional<TemperatureTrial> tried;
  if (trial.is_fitted())
    tried = try_temperature(rows_.class_sums.of(slice.atoms), shock, Level(1 - confidence_));
  const auto [temperature, change] = tried.value_or(TemperatureTrial{kNoValue, kNotFitted});
  const auto clusters =
      static_cast<std::int64_t>(trial.clusters[1] + (split_.by_time() ? trial.clusters[0] : 0));
  scores.back().rows.push_back({kTemperature, "seeded", clusters - clusters / Split::kMostFolds,
                                clusters, "class_log_score", change.before, change.after,
                                change.after - change.before, change.low, change.high,
                                verdict_on(change), "", "", kNoValue, temperature});
  if (!tried) return;
  const RecalibrationMapRow map = {kTemperature, 0,        1,          1 / temperature,
                                   kNoValue,     kNoValue, temperature};
  maps.back().rows.push_back(map);
  final_maps.back().rows.push_back({map});
}

}  // namespace calsweep::analyses
