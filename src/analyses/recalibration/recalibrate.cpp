#include "analyses/recalibration/recalibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>

#include "analyses/recalibration/held_out_scores.hpp"
#include "analyses/recalibration/maps.hpp"
#include "analyses/recalibration/split.hpp"
#include "analyses/slice_name.hpp"
#include "input/expressions/selection.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::int64_t kFewestClusters = 20;  ///< On each side.
constexpr double kFewestEvents = 10;
constexpr std::size_t kMostEceBins = 100;
constexpr std::size_t kBytesOfASlice = std::size_t{8} << 20;  ///< With every coarse tick.
constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

/// One slice's test.
struct Trial {
  explicit Trial(const Rule& rule) : scores(rule) {}

  /// With few events the held-out side may have none, and any lowering of forecasts would look
  /// sure.
  [[nodiscard]] bool has_enough() const {
    if (std::ranges::min(clusters) < kFewestClusters) return false;
    const auto rows = static_cast<double>(held_out.no + held_out.yes);
    const double seen = static_cast<double>(held_out.yes) / rows;
    const double forecast = static_cast<double>(held_out_ticks) / kTicksInOne / rows;
    const double rarer = std::min(std::max(seen, forecast), 1 - std::min(seen, forecast));
    const double even_clusters = rows * rows / static_cast<double>(held_out_squared_sizes);  // Kish
    return rarer * even_clusters >= kFewestEvents;
  }

  /// `visit` numbers the cluster.
  void count(const EqualRows& rows, bool is_held_out, std::uint64_t visit) {
    if (std::exchange(last_visit, visit) != visit) {
      ++clusters[is_held_out ? 1 : 0];
      cluster_size = 0;
    }
    kernels::Tally& tally = is_held_out ? held_out : training[tick_of(rows.key)];
    (outcome_of(rows.key) == Outcome::yes ? tally.yes : tally.no) += rows.count;
    if (!is_held_out) return;
    held_out_ticks += UInt128{rows.count} * tick_of(rows.key);
    held_out_squared_sizes += UInt128{rows.count} * (2 * cluster_size + rows.count);
    cluster_size += rows.count;
  }

  void fit() {
    std::vector<Tick> ticks;
    ticks.reserve(training.size());
    for (const auto& [tick, tally] : training) ticks.push_back(tick);
    std::ranges::sort(ticks);
    std::vector<kernels::Tally> tallies;
    tallies.reserve(ticks.size());
    for (const Tick tick : ticks) tallies.push_back(training.at(tick));
    logistic = LogisticMap::fit(ticks, tallies);
    isotonic = IsotonicMap::fit(ticks, tallies);
    is_fitted = true;
  }

  std::array<std::int64_t, 2> clusters{};  ///< Fitted on, and held out.
  std::uint64_t last_visit = 0;
  std::uint64_t cluster_size = 0;  ///< Of the last one, so far.
  std::unordered_map<Tick, kernels::Tally> training;
  kernels::Tally held_out{};
  UInt128 held_out_ticks = 0;
  UInt128 held_out_squared_sizes = 0;
  bool is_fitted = false;
  LogisticMap logistic;
  IsotonicMap isotonic;
  HeldOutScores scores;
};

std::vector<Trial> run_trials(ClusterScan& scan, const Split& split,
                              std::span<const slicing::Slice> slices, const Rule& rule) {
  std::vector<Trial> trials(slices.size(), Trial(rule));
  std::vector<std::vector<Trial*>> trials_of_atom(scan.catalog().atoms);
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    for (const slicing::AtomId atom : slices[slice].atoms)
      trials_of_atom[atom].push_back(&trials[slice]);
  }

  std::uint64_t visit = 0;
  scan.for_each([&](const ScannedCluster& cluster) {
    const bool held_out = split.holds_out(cluster);
    ++visit;
    for (const EqualRows& rows : cluster.rows) {
      for (Trial* trial : trials_of_atom[rows.atom]) trial->count(rows, held_out, visit);
    }
  });
  for (Trial& trial : trials) {
    if (trial.has_enough()) trial.fit();
  }

  scan.for_each([&](const ScannedCluster& cluster) {
    if (!split.holds_out(cluster)) return;
    const std::uint64_t lot = split.lot_of(cluster);
    for (const EqualRows& rows : cluster.rows) {
      const Tick tick = tick_of(rows.key);
      for (Trial* trial : trials_of_atom[rows.atom]) {
        if (!trial->is_fitted) continue;
        trial->scores.add(lot, {tick, trial->logistic(tick), trial->isotonic(tick)},
                          outcome_of(rows.key) == Outcome::yes, rows.count);
      }
    }
  });
  return trials;
}

/// Before and after are binned alike, so the edges may not follow the forecasts.
Rule ece_rule(const Plan& plan) {
  const Rule primary = parse_rules(plan.bins, "none").front();
  const bool is_fixed = primary.kind == RuleKind::width || primary.kind == RuleKind::edges;
  return is_fixed && primary.edges.size() < kMostEceBins ? primary : width_rule(10);
}

void add_score_rows(Rows<RecalibrationRow>& table, const slicing::Slice& slice, const Trial& trial,
                    const Split& split, const Rule& rule, double confidence) {
  constexpr std::array kMeasures = {"brier", "log_score", "ece"};
  table.push_back({name_of(slice), {}});
  const auto held_out_from = split.held_out_from();
  for (const std::size_t version : {1, 2}) {
    for (const Measure measure : {Measure::brier, Measure::log_score, Measure::ece}) {
      const ScoreChange change = trial.is_fitted ? trial.scores.change(version, measure, confidence)
                                                 : ScoreChange{kNone, kNone, kNone, kNone};
      const char* verdict = !trial.is_fitted  ? "too few clusters"
                            : change.high < 0 ? "better"
                            : change.low > 0  ? "worse"
                                              : "no gain shown";
      table.back().rows.push_back(
          {version == 1 ? "logistic" : "isotonic", held_out_from ? "time" : "seeded",
           trial.clusters[0], trial.clusters[1], kMeasures.at(static_cast<std::size_t>(measure)),
           change.before, change.after, change.after - change.before, change.low, change.high,
           verdict, held_out_from.value_or(""), measure == Measure::ece ? rule.name : ""});
    }
  }
}

void add_map_rows(Rows<RecalibrationMapRow>& table, const slicing::Slice& slice,
                  const Trial& trial) {
  const auto chance = [](Tick tick) { return static_cast<double>(tick) / kTicksInOne; };
  const auto [slope, intercept, margin] = trial.logistic;
  table.push_back(
      {name_of(slice),
       {{"logistic", chance(margin), chance(kTicksInOne - margin), slope, intercept, kNone}}});
  const auto& [uppers, values] = trial.isotonic;
  for (std::size_t step = 0; step < uppers.size(); ++step) {
    table.back().rows.push_back({"isotonic", chance(step > 0 ? uppers[step - 1] : 0),
                                 chance(uppers[step]), kNone, kNone, chance(values[step])});
  }
}

}  // namespace

Recalibration recalibrate(const OpenArchive& open, std::span<const input::ListedColumn> columns,
                          Plan plan, input::ReadOptions options, std::size_t memory) {
  plan.period.clear();
  plan.compare.clear();
  slicing::Slicer slicer(plan, options.threads, columns);
  input::ExtraColumns extra = slicer.extra_columns();
  std::optional<std::size_t> time_column;
  if (input::kind_of(columns, plan.input.time) || plan.input.time != InputPlan().time) {
    time_column = input::place_of_column(extra.times, plan.input.time);
  }
  const std::unique_ptr<input::Archive> archive = open(slicer.input_plan(), extra);

  // A quarter of the memory reads, half holds rows, and the rest is for the slices.
  while (archive->read_bytes(options) > memory / 4 && options.chunk_rows > 4096) {
    options.chunk_rows /= 2;
  }
  while (archive->read_bytes(options) > memory / 4 && options.threads > 1) options.threads /= 2;
  ClusterScan scan(*archive, slicer, time_column, options, memory / 2);
  const Split split(scan, time_column.has_value(), plan.seed);

  Rows<RecalibrationRow> scores;
  Rows<RecalibrationMapRow> maps;
  const Rule rule = ece_rule(plan);
  const std::size_t batch_size = std::max<std::size_t>(1, memory / 4 / kBytesOfASlice);
  for (std::span<const slicing::Slice> left = scan.catalog().slices; !left.empty();) {
    const std::span<const slicing::Slice> batch = left.first(std::min(batch_size, left.size()));
    const std::vector<Trial> trials = run_trials(scan, split, batch, rule);
    for (std::size_t slice = 0; slice < batch.size(); ++slice) {
      add_score_rows(scores, batch[slice], trials[slice], split, rule, plan.confidence);
      if (trials[slice].is_fitted) add_map_rows(maps, batch[slice], trials[slice]);
    }
    left = left.subspan(batch.size());
  }

  Recalibration result{std::move(scores), std::move(maps), {}};
  if (!split.held_out_from()) {
    result.notices.push_back(fmt::format(
        "Recalibration is judged on a seeded half of the clusters, not on later ones: {} \"{}\".",
        time_column ? "too few clusters differ in" : "there is no column", plan.input.time));
  }
  return result;
}

}  // namespace calsweep::analyses
