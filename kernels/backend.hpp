// What a device does for the engine. Every backend gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/error.hpp"
#include "kernels/clusters/task.hpp"
#include "kernels/shared/cuts.hpp"
#include "kernels/shared/entries.hpp"
#include "kernels/shared/fold.hpp"
#include "runtime/budget.hpp"

namespace calsweep::kernels {

/// Lists that kernels read. A list must outlive this, and must not change.
class Inputs {
 public:
  virtual ~Inputs() = default;

  /// The list's address on the device.
  template <class T>
  const T* operator()(const std::vector<T>& list) {
    return static_cast<const T*>(place(std::as_bytes(std::span(list))));
  }

  /// The other way: a copy of any list on the device.
  template <class T>
  std::vector<T> fetch(const T* list, std::size_t size) const {
    std::vector<T> copy(size);
    copy_out(reinterpret_cast<const std::byte*>(list), std::as_writable_bytes(std::span(copy)));
    return copy;
  }

 private:
  virtual const void* place(std::span<const std::byte> bytes) = 0;
  virtual void copy_out(const std::byte* from, std::span<std::byte> to) const = 0;
};

/// Works on one shard at a time. The CPU has a worker for each thread, and a GPU has one.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual void start_binning(const SliceMap& slices, const CutPlan& cuts) = 0;
  /// The segments, by slice and then by probability, of the pages' stored and counted forecasts.
  virtual Segments bin(const Shard& shard, IndexRange pages,
                       std::span<const CountedKey> counted) = 0;

  /// A round: its tasks run on `processor()`, take each table in turn, and add to the totals.
  virtual Totals start_round(std::size_t counters) = 0;
  virtual Processor& processor() = 0;
  /// It is valid until the next call.
  virtual ClusterTable gather(const ClusterShard& shard, const SliceMap& slices) = 0;
  /// Gives up the round's memory, and returns so many totals on the host.
  virtual runtime::HostArray<std::uint64_t> end_round(std::size_t counters) = 0;
};

/// Makes a batch's replicates, a wave at a time, and folds them. Only what is folded, and what
/// ranks exchange, ever leaves the device.
class Resampler {
 public:
  using Progress = std::function<void(double done)>;

  virtual ~Resampler() = default;

  /// By cluster, these keep the entries of all shards for every wave. Workers may add at once.
  /// The sums must outlive the waves.
  virtual void start_entries(const TotalSums& sums) = 0;
  virtual void add_entries(const Entries& entries, int worker) = 0;
  virtual void finish_entries() = 0;
  [[nodiscard]] virtual std::uint64_t spilled_bytes() const = 0;

  /// Starts with nothing folded. Returns the tiles that suit a wave that `ranks` ranks share. The
  /// plan must outlive the waves.
  virtual std::uint32_t start(const SweepPlan& plan, std::uint32_t ranks) = 0;
  /// Sets the wave's totals, from the plan's strata or else the entries.
  virtual void make_totals(Wave wave, const Progress& progress) = 0;
  /// By cluster, ranks exchange them as [tile][total][replicate].
  virtual std::span<const std::int64_t> fetch_totals() = 0;
  virtual void load_totals(Wave wave, std::span<const std::int64_t> totals) = 0;
  /// Sweeps the first `tiles` tiles of the totals, into their places in the wave `whole`.
  virtual void sweep(SweepPass pass, std::uint32_t tiles, Wave whole) = 0;
  /// Has `fill` add the other ranks' tiles to each array that was swept.
  virtual void share_swept(const std::function<void(std::span<std::byte>)>& fill) = 0;
  virtual void fold(SweepPass pass, Wave wave) = 0;

  /// On the host, until the next start.
  virtual Folded fetch_folded() = 0;
  /// Takes up changes to what `fetch_folded` gave.
  virtual void load_folded() = 0;
};

/// The sizes that suit a device. A key is a row in one of its slices.
struct Sizes {
  int workers = 1;
  std::size_t shard_keys = 0;    ///< Small buckets are joined up to this many.
  std::size_t piece_keys = 0;    ///< The most that a worker has room for.
  std::size_t batch_totals = 0;  ///< Of the slices that are resampled together.
  /// If so, workers take many pages at once, and rows stay on the device for later batches.
  bool whole_axis = false;
  std::size_t table_bytes = 0;  ///< Then also: its room for a cluster table and what is made of it.
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Sizes sizes(const runtime::Budget& budget) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Inputs> inputs() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Worker> worker() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Resampler> resampler(
      std::uint64_t seed, const runtime::Budget& budget,
      const std::filesystem::path& spill_folder) const = 0;
};

std::unique_ptr<Backend> cpu_backend();

/// A GPU's stages and launches, run one thread after another as if in `memory` bytes.
std::unique_ptr<Backend> serial_grid_backend(std::size_t memory);

struct GpuSurvey {
  bool built = false;  ///< Whether this program has the CUDA backend.
  std::vector<std::string> names;
  std::vector<std::size_t> total_memory;  ///< 0 for a card that cannot be described.
  std::string why_none;
};
/// It starts the driver, which may take seconds, but no card.
GpuSurvey survey_gpus();

/// A GPU that has been started, and the memory that may be used on it.
struct Gpu {
  int index = 0;
  std::array<char, 16> uuid = {};  ///< The same in every process that shares it.
  std::size_t memory = 0;
};
/// Throws GpuError if that GPU cannot be used.
Gpu open_gpu(int index);
/// Its index, model and memory. Throws GpuError.
std::string describe_gpu(int index);

inline constexpr std::size_t kLeastPinnedBytes = 2 << 20;
/// Copies go through at most `pinned_bytes` of host memory.
std::unique_ptr<Backend> cuda_backend(const Gpu& gpu, std::size_t pinned_bytes = kLeastPinnedBytes);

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
