// What a device does for the engine. Every backend gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/error.hpp"
#include "kernels/shared/row_draws.hpp"
#include "kernels/shared/segment.hpp"
#include "kernels/shared/sweep_plan.hpp"
#include "kernels/shared/term_block.hpp"

namespace calsweep::kernels {

/// Distinct keys in rising order, each with a value. Valid until the sorter's next call.
template <class Key, class Value>
struct Reduced {
  std::span<const Key> keys;
  std::span<const Value> values;
};

/// Sorts and bins for one host thread. It may reorder what it is given.
class Sorter {
 public:
  virtual ~Sorter() = default;

  virtual void clear_tallies() = 0;
  /// Adds a forecast for each sort key.
  virtual void add_keys(std::span<std::uint32_t> keys) = 0;
  virtual void add_tallies(std::span<std::uint32_t> positions, std::span<Tally> tallies) = 0;
  virtual Reduced<std::uint32_t, Tally> tallies() = 0;
  /// Appends the segments that start at each of the rising `cuts` and are not empty. The first
  /// position of every slice with tallies must be among the cuts.
  virtual void bin(std::span<std::uint32_t> cuts, Tick page_start,
                   std::vector<Segment>& segments) = 0;

  /// Counts equal keys.
  virtual Reduced<std::uint64_t, std::uint32_t> collapse(std::span<std::uint64_t> keys) = 0;
};

/// Consecutive tiles of replicates.
struct Wave {
  std::uint32_t first_tile = 0;
  std::uint32_t tiles = 0;
};

struct SweepOutput {
  std::span<Moments> moments;  ///< [tile][span]
  std::span<double> series;    ///< [tile][series][replicate]
};

/// Holds the totals of one wave, as [tile][total][replicate], and sweeps them.
class Resampler {
 public:
  virtual ~Resampler() = default;

  /// The most tiles that the device itself has room for.
  [[nodiscard]] virtual std::uint32_t most_tiles(const SweepPlan& plan) const = 0;

  /// The CPU takes scratch memory for each thread, so a large sweep may have to use fewer.
  virtual void limit_threads(int /*threads*/) {}

  /// Starts a wave with every total at zero.
  virtual void start(Wave wave, std::uint32_t totals) = 0;
  virtual void add_clusters(std::span<const TermBlock> blocks) = 0;
  /// Sets each total to its stratum's weight.
  virtual void draw_rows(std::span<const Stratum> strata) = 0;
  /// The totals in host memory, once all are added.
  virtual std::span<std::int64_t> totals() = 0;
  /// Replaces the wave with one made elsewhere.
  virtual void load(Wave wave, std::uint32_t totals, std::span<const std::int64_t> values) = 0;

  /// Sweeps the wave's first `tiles` tiles.
  virtual void sweep(const SweepPlan& plan, SweepPass pass, std::uint32_t tiles,
                     std::uint32_t replicates, SweepOutput output) = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual BlockShape block_shape() const = 0;
  /// The size of a wave that keeps it busy.
  [[nodiscard]] virtual std::size_t wave_bytes() const = 0;
  /// The number of keys that a sorter is best given at once.
  [[nodiscard]] virtual std::size_t sort_keys() const = 0;
  /// The most that it has room for.
  [[nodiscard]] virtual std::size_t most_sort_keys() const { return SIZE_MAX; }
  /// The host memory that a sorter of so many keys, or a resampler, takes for copies to and from
  /// the device.
  [[nodiscard]] virtual std::size_t copy_bytes(std::size_t /*keys*/) const { return 0; }
  [[nodiscard]] virtual std::unique_ptr<Sorter> sorter() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Resampler> resampler(std::uint64_t seed) const = 0;
};

std::unique_ptr<Sorter> cpu_sorter();
std::unique_ptr<Backend> cpu_backend(int threads);

/// The GPU's kernels and launches, run one thread after another in `memory` bytes.
std::unique_ptr<Backend> serial_grid_backend(std::size_t memory);

struct GpuSurvey {
  bool built = false;  ///< Whether this program has the CUDA backend.
  std::vector<std::string> names;
  std::string why_none;
};
GpuSurvey survey_gpus();

/// A GPU that has been started, and the memory that may be used on it.
struct Gpu {
  int index = 0;
  std::array<char, 16> uuid = {};  ///< The same in every process that shares it.
  std::size_t memory = 0;
};
/// Throws GpuError if that GPU cannot be used.
Gpu open_gpu(int index);
/// `threads` host threads will share it.
std::unique_ptr<Backend> cuda_backend(const Gpu& gpu, int threads);

class GpuError : public MachineError {
 public:
  /// `reason` reads on from "The GPU".
  explicit GpuError(const std::string& reason)
      : MachineError("The GPU " + reason + ". --device cpu gives the same tables."),
        reason_(reason) {}
  [[nodiscard]] const char* reason() const { return reason_.what(); }

 private:
  std::runtime_error reason_;
};

}  // namespace calsweep::kernels
