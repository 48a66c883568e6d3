// The CPU backend: each OpenMP thread takes a shard, and runs Thrust's algorithms on it in
// sequence.
#include <fmt/core.h>

#include "kernels/cpu/cpu_resampler.hpp"
#include "kernels/cpu/host_device.hpp"
#include "kernels/stages/device_worker.hpp"

namespace calsweep::kernels {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ({})", simd::target_name());
  }

  [[nodiscard]] Sizes sizes(const runtime::Budget& budget) const override {
    // Past this many totals, their sums would no longer stay in cache.
    constexpr std::size_t kBatchTotals = 20'000;
    return {budget.threads, std::size_t{1} << 14, budget.piece_keys, kBatchTotals, false};
  }

  [[nodiscard]] std::unique_ptr<Inputs> inputs() const override {
    return std::make_unique<DeviceInputs<HostDevice>>(std::make_shared<HostDevice>());
  }
  [[nodiscard]] std::unique_ptr<Worker> worker() const override {
    return std::make_unique<DeviceWorker<HostDevice, ThreadGatherer>>(
        std::make_shared<HostDevice>(), OneThread(), 0);
  }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(
      std::uint64_t seed, const runtime::Budget& budget,
      const std::filesystem::path& spill_folder) const override {
    return cpu_resampler(seed, budget, spill_folder);
  }
};

}  // namespace

void sort_falling(std::span<double> values) {
  thread_local const hwy::Sorter sorter;
  sorter(values.data(), values.size(), hwy::SortDescending());
}

std::unique_ptr<Backend> cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace calsweep::kernels
