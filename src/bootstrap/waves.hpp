// Makes replicates a wave at a time, so that memory does not grow with their number.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "bootstrap/block_store.hpp"
#include "kernels/backend.hpp"
#include "kernels/host_array.hpp"

namespace calsweep {

/// Where totals come from: the clusters' terms if there is a store of them, else the strata.
struct TotalSource {
  const BlockStore* blocks = nullptr;
  std::span<const Stratum> strata;
};

/// In a team every rank adds its own clusters to a whole wave, and sweeps a share of its tiles.
class Waves {
 public:
  /// The plan's lists may change between calls; their sizes may not.
  Waves(const SweepPlan& plan, TotalSource source, std::uint32_t replicates, Resampler& resampler,
        Workspace& work);

  [[nodiscard]] std::uint32_t tiles() const { return (replicates_ + kTile - 1) / kTile; }

  /// Each of these hands every rank the tiles from `first` to `end`, a wave at a time.
  void sweep(SweepPass pass, std::uint32_t first, std::uint32_t end,
             const std::function<void(Wave, SweepOutput)>& take);
  void totals(std::uint32_t first, std::uint32_t end,
              const std::function<void(Wave, std::span<const std::int64_t>)>& take);

 private:
  /// Leaves the resampler with this rank's share of the wave, and returns that share.
  Wave make(Wave wave);
  [[nodiscard]] Wave wave_from(std::uint32_t first) const;
  [[nodiscard]] std::uint32_t share_of(Wave wave) const;

  const SweepPlan& plan_;
  TotalSource source_;
  std::uint32_t replicates_;
  Resampler& resampler_;
  Workspace& work_;
  std::uint32_t wave_tiles_;
  std::optional<std::uint32_t> made_;
  HostArray<std::int64_t> totals_;
};

}  // namespace calsweep
