// Collapses stored rows to one entry for each cluster, slice and cell.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/binning/profile.hpp"
#include "engine/store/slice_batch.hpp"
#include "engine/store/stored_rows.hpp"

namespace calsweep::engine {

/// The unit of an entry's `z_term` and `z_root`.
inline constexpr double kZScale = 0x1p30;

[[noreturn]] void refuse_huge_cluster();

struct ClusterEntry {
  std::uint32_t owner;  ///< The cluster's number among those at hand, then its slice.
  std::uint32_t cell;
  std::uint32_t no;
  std::uint32_t yes;
  std::int64_t ticks;
  std::int64_t brier;  ///< These two are times the finder's `score_scale`.
  std::int64_t log_loss;
  std::int64_t z_term;  ///< Spiegelhalter's (y - p)(1 - 2p).
  std::int64_t z_root;  ///< Its standard deviation under calibration, with the sign of 1 - 2p.

  [[nodiscard]] std::uint32_t slice() const { return owner % kernels::kMaxBatchSlices; }
  [[nodiscard]] std::uint32_t count() const { return no + yes; }

  void operator+=(const ClusterEntry& more) {
    if (count() + more.count() < count()) refuse_huge_cluster();
    no += more.no;
    yes += more.yes;
    ticks += more.ticks;
    brier += more.brier;
    log_loss += more.log_loss;
    z_term += more.z_term;
    z_root += more.z_root;
  }
};

/// Finds the cell of a slice's resolved tick.
class CellFinder {
 public:
  CellFinder() = default;
  /// A `score_scale` of 0 spares the work of the scores.
  CellFinder(const Profile& profile, std::span<const std::uint32_t> cell_ends, double score_scale);

  [[nodiscard]] inline std::uint32_t cell_of(Tick tick) const;
  /// The sums of `count` equal forecasts.
  [[nodiscard]] inline ClusterEntry entry(ForecastKey key, std::uint32_t count) const;

 private:
  std::vector<Tick> last_ticks_;
  std::vector<std::uint32_t> first_cell_of_step_;  ///< An index over equal steps of the axis.
  int step_bits_ = 0;
  double score_scale_ = 0;
};

/// Takes all of a cluster's entries, in order of slice and cell.
using ClusterConsumer =
    std::function<void(std::uint64_t label_hash, std::span<const ClusterEntry>, int worker)>;

/// Hands over each of this rank's clusters once, from `workers` threads and in no order.
void for_each_cluster(const StoredRows& rows, const SliceBatch& batch,
                      std::span<const CellFinder* const> finders, Workspace& work, int workers,
                      const ClusterConsumer& consume);

/// Calls `visit` with each slice's entries.
template <class Visit>
void for_each_slice(std::span<const ClusterEntry> entries, const Visit& visit) {
  for (std::size_t first = 0, end = 1; first < entries.size(); first = end++) {
    while (end < entries.size() && entries[end].owner == entries[first].owner) ++end;
    visit(entries.subspan(first, end - first));
  }
}

}  // namespace calsweep::engine
