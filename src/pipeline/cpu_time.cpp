#include "pipeline/cpu_time.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "engine/binning/strata.hpp"

namespace calsweep::pipeline {
namespace {

// What one core does in a second, rounded from docs/performance.md.
constexpr double kSortedRows = 1e8;
constexpr double kGatheredRows = 4e7;
constexpr double kClusterWeights = 6e10;
constexpr double kEntryReplicatesInCache = 1e11;
constexpr double kEntryReplicatesBeyondCache = 2e10;
constexpr double kRowDraws = 5e8;
constexpr double kBinReplicates = 1e9;

double sweep_seconds(const Workload& workload) {
  double bins = 0;
  for (const Rule& rule : workload.rules) bins += static_cast<double>(rule.most_bins(100));
  return bins * static_cast<double>(workload.replicates) / kBinReplicates;
}

std::uint64_t rows_in(const engine::RowStore& store) {
  std::uint64_t rows = 0;
  for (std::size_t bucket = 0; bucket < engine::kBuckets; ++bucket) rows += store.rows(bucket);
  return rows;
}

struct ClusterSample {
  std::uint64_t rows = 0, clusters = 0, entries = 0;
};

/// A cluster's hash chooses its bucket, so the first buckets are a random sample of whole clusters.
/// An entry is taken to be a cluster's rows with one atom, stratum and outcome.
ClusterSample sample_clusters(const engine::RowStore& store) {
  constexpr std::size_t kEnoughRows = 1 << 13, kMostRows = 1 << 18;
  const RowFormat format = store.format();
  std::vector<std::tuple<std::uint64_t, AtomId, ForecastKey>> seen;
  for (std::size_t bucket = 0; bucket < engine::kBuckets && seen.size() < kEnoughRows; ++bucket) {
    store.read(bucket, {}, [&](engine::RowStore::Words words) {
      if (seen.size() >= kMostRows) return;
      kernels::for_each_row(words, format, [&](const Row& row) {
        const Tick stratum = engine::stratum_start(tick_of(row.key), engine::kClusterStrataBits);
        seen.emplace_back(row.cluster, row.atom, forecast_key(stratum, outcome_of(row.key)));
      });
    });
  }
  std::ranges::sort(seen);
  ClusterSample sample = {seen.size()};
  for (std::size_t at = 0; at < seen.size(); ++at) {
    sample.entries += at == 0 || seen[at] != seen[at - 1] ? 1 : 0;
    sample.clusters += at == 0 || std::get<0>(seen[at]) != std::get<0>(seen[at - 1]) ? 1 : 0;
  }
  return sample;
}

/// For one replicate of this rank's clusters.
double cluster_replicate_seconds(const engine::StoredRows& rows) {
  constexpr std::uint64_t kCellsOfContinuousSlice = 1000, kCellsInCache = 2000;
  const ClusterSample sample = sample_clusters(rows.by_cluster);
  if (sample.rows == 0) return 0;
  const double scale = static_cast<double>(rows_in(rows.by_cluster)) / sample.rows;
  const std::uint64_t cells =
      std::min(rows.most_ticks, kCellsOfContinuousSlice) * rows.catalog.slices.size();
  const double rate =
      cells <= kCellsInCache ? kEntryReplicatesInCache : kEntryReplicatesBeyondCache;
  return scale *
         (sample.clusters / kClusterWeights + sample.entries * rows.most_slices_of_atom / rate);
}

/// For one replicate of all ranks' rows. Those of one stratum and outcome share a draw.
double row_replicate_seconds(const engine::StoredRows& rows) {
  constexpr std::uint64_t kStrataOfContinuousSlice = 10'000;
  const std::uint64_t strata = std::min(rows.most_ticks, kStrataOfContinuousSlice);
  std::uint64_t forecasts = 0;
  for (const engine::Ledger& ledger : rows.ledgers) forecasts += ledger.forecasts;
  return std::min(2 * strata * rows.catalog.slices.size(), forecasts * rows.most_slices_of_atom) /
         kRowDraws;
}

}  // namespace

double guessed_core_seconds(const Workload& workload) {
  const double rows = static_cast<double>(workload.rows) * (workload.sliced ? 4 : 1);
  const double entry_replicates = workload.clustered ? rows * workload.replicates : 0;
  return rows / kSortedRows + sweep_seconds(workload) +
         entry_replicates / kEntryReplicatesBeyondCache;
}

double core_seconds(const Workload& workload, const engine::StoredRows& rows, runtime::Team& team) {
  double own = rows.most_slices_of_atom *
               (rows_in(rows.by_page) / kSortedRows + rows_in(rows.by_cluster) / kGatheredRows);
  own += rows.catalog.slices.size() * sweep_seconds(workload) / team.size();
  if (workload.replicates > 0) {
    own += workload.replicates * (rows.clustered ? cluster_replicate_seconds(rows)
                                                 : row_replicate_seconds(rows) / team.size());
  }
  double all = 0;
  for (const double seconds : team.gather_values(own)) all += seconds;
  return all / team.size();
}

}  // namespace calsweep::pipeline
