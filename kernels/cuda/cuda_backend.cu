// The CUDA backend: the shared stages on a GPU.
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include "kernels/cuda/card_shares.hpp"
#include "kernels/cuda/on_card.cuh"
#include "kernels/stages/device_worker.hpp"

namespace calsweep::kernels {
namespace {

class ThrustDevice : public CudaDevice {
 public:
  using CudaDevice::CudaDevice;

  template <class Call>
  auto with_thrust(const Call& call) try {
    return call(thrust::cuda::par_nosync(allocator_).on(stream()));
  } catch (const thrust::system_error& error) {
    throw GpuError("failed to run a kernel: " +
                   std::string(cudaGetErrorString(static_cast<cudaError_t>(error.code().value()))));
  }

 private:
  /// Thrust's temporary memory comes from the pool too.
  struct Allocator {
    using value_type = char;
    CudaDevice* device;

    char* allocate(std::ptrdiff_t bytes) const {
      return static_cast<char*>(device->allocate(bytes));
    }
    void deallocate(char* memory, std::size_t /*bytes*/) const { device->release(memory); }
  };

  Allocator allocator_ = {this};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Gpu& gpu, std::size_t pinned_bytes)
      : name_(describe_gpu(gpu.index)),
        memory_(gpu.memory),
        device_(std::make_shared<ThrustDevice>(gpu, pinned_bytes)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Sizes sizes(const runtime::Budget& /*budget*/) const override {
    return CardShares(memory_).sizes();
  }
  [[nodiscard]] std::unique_ptr<Inputs> inputs() const override {
    return std::make_unique<DeviceInputs<ThrustDevice>>(device_);
  }
  [[nodiscard]] std::unique_ptr<Worker> worker() const override {
    return std::make_unique<DeviceWorker<ThrustDevice>>(device_, device_.get(),
                                                        CardShares(memory_).rows);
  }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(
      std::uint64_t seed, const runtime::Budget& budget,
      const std::filesystem::path& spill_folder) const override {
    return cuda_resampler(device_, memory_, seed, budget, spill_folder);
  }

 private:
  std::string name_;
  std::size_t memory_;
  std::shared_ptr<ThrustDevice> device_;
};

}  // namespace

std::unique_ptr<Backend> cuda_backend(const Gpu& gpu, std::size_t pinned_bytes) {
  return std::make_unique<CudaBackend>(gpu, pinned_bytes);
}

}  // namespace calsweep::kernels
