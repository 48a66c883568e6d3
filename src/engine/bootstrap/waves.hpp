// Makes replicates a wave at a time, so that memory does not grow with their number.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "engine/bootstrap/block_store.hpp"
#include "kernels/backend.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::engine {

/// Where totals come from: the clusters' terms if there is a store of them, else the strata.
struct TotalSource {
  const BlockStore* blocks = nullptr;
  std::span<const kernels::Stratum> strata;
};

/// In a team every rank adds its own clusters to a whole wave, and sweeps a share of its tiles.
class Waves {
 public:
  /// The plan's lists may change between calls; their sizes may not.
  Waves(const kernels::SweepPlan& plan, TotalSource source, std::uint32_t replicates,
        kernels::Resampler& resampler, Workspace& work);

  [[nodiscard]] std::uint32_t tiles() const {
    return (replicates_ + kernels::kTile - 1) / kernels::kTile;
  }

  /// Each of these hands every rank the tiles from `first` to `end`, a wave at a time.
  void sweep(kernels::SweepPass pass, std::uint32_t first, std::uint32_t end,
             const std::function<void(kernels::Wave, kernels::SweepOutput)>& take);
  void totals(std::uint32_t first, std::uint32_t end,
              const std::function<void(kernels::Wave, std::span<const std::int64_t>)>& take);

 private:
  /// Leaves the resampler with this rank's share of the wave, and returns that share.
  kernels::Wave make(kernels::Wave wave);
  [[nodiscard]] kernels::Wave wave_from(std::uint32_t first) const;
  [[nodiscard]] std::uint32_t share_of(kernels::Wave wave) const;

  const kernels::SweepPlan& plan_;
  TotalSource source_;
  std::uint32_t replicates_;
  kernels::Resampler& resampler_;
  Workspace& work_;
  std::uint32_t wave_tiles_;
  std::optional<std::uint32_t> made_;
  runtime::HostArray<std::int64_t> totals_;
};

}  // namespace calsweep::engine
