// A GPU's stages and launches on the host, one thread at a time: the plain form that the others
// must equal.
#include "kernels/cpu/host_device.hpp"
#include "kernels/cuda/grid_resampler.hpp"
#include "kernels/stages/device_worker.hpp"

namespace calsweep::kernels {
namespace {

class SerialDevice : public HostDevice {
 public:
  using PageKey = std::uint64_t;
  static constexpr bool kManyThreads = true;

  /// Backwards, since a GPU promises no order.
  template <class Kernel>
  static void for_each(std::size_t threads, const Kernel& kernel) {
    while (threads > 0) kernel(static_cast<std::uint32_t>(--threads));
  }
};

class SerialGridBackend final : public Backend {
 public:
  explicit SerialGridBackend(std::size_t memory) : shares_(memory) {}

  [[nodiscard]] std::string name() const override { return "serial reference"; }
  [[nodiscard]] Sizes sizes(const runtime::Budget& /*budget*/) const override {
    return shares_.sizes();
  }
  [[nodiscard]] std::unique_ptr<Inputs> inputs() const override {
    return std::make_unique<DeviceInputs<SerialDevice>>(device_);
  }
  [[nodiscard]] std::unique_ptr<Worker> worker() const override {
    return std::make_unique<DeviceWorker<SerialDevice>>(device_, SerialGrid(), shares_.rows);
  }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(
      std::uint64_t seed, const runtime::Budget& budget,
      const std::filesystem::path& spill_folder) const override {
    return std::make_unique<GridResampler<SerialDevice>>(device_, shares_, seed, budget,
                                                         spill_folder);
  }

 private:
  CardShares shares_;
  std::shared_ptr<SerialDevice> device_ = std::make_shared<SerialDevice>();
};

}  // namespace

std::unique_ptr<Backend> serial_grid_backend(std::size_t memory) {
  return std::make_unique<SerialGridBackend>(memory);
}

}  // namespace calsweep::kernels
