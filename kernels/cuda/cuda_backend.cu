// The CUDA backend: the shared stages on a GPU, and how a card is found.
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <algorithm>

#include "kernels/cuda/card_shares.hpp"
#include "kernels/cuda/cuda_device.cuh"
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

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "describe itself");
  return properties;
}

std::string describe(int index) {
  const cudaDeviceProp properties = properties_of(index);
  return "cuda:" + std::to_string(index) + " (" + properties.name + ", " +
         std::to_string(properties.totalGlobalMem >> 30) + " GiB)";
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Gpu& gpu, std::size_t pinned_bytes)
      : name_(describe(gpu.index)),
        memory_(gpu.memory),
        device_(std::make_shared<ThrustDevice>(gpu.index, pinned_bytes)) {
    // Otherwise the pool would give its memory back to the driver at every wait.
    cudaMemPool_t pool = nullptr;
    std::uint64_t kept_bytes = gpu.memory;
    check_cuda(cudaDeviceGetDefaultMemPool(&pool, gpu.index), "open its memory pool");
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
               "set up its memory pool");
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Sizes sizes(const runtime::Budget& /*budget*/) const override {
    return CardShares(memory_).sizes();
  }
  [[nodiscard]] std::unique_ptr<Inputs> inputs() const override {
    return std::make_unique<DeviceInputs<ThrustDevice>>(device_);
  }
  [[nodiscard]] std::unique_ptr<Worker> worker() const override {
    return std::make_unique<DeviceWorker<ThrustDevice>>(device_, CardShares(memory_).rows);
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

std::string explain(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is loaded";
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver serves CUDA " + std::to_string(driver / 1000) +
           " and this build needs CUDA " + std::to_string(CUDART_VERSION / 1000);
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) return "no GPU is visible";
  return cudaGetErrorString(status);
}

}  // namespace

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  survey.built = true;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    cudaGetLastError();
    survey.why_none = explain(status);
    return survey;
  }
  for (int index = 0; index < count; ++index) survey.names.push_back(describe(index));
  return survey;
}

Gpu open_gpu(int index) {
  int has_pools = 0;
  check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, index),
             "describe itself");
  if (has_pools == 0) throw GpuError("has no memory pools, which calsweep needs");
  check_cuda(cudaSetDevice(index), "start");
  Gpu gpu = {index};
  std::size_t total_bytes = 0;
  check_cuda(cudaMemGetInfo(&gpu.memory, &total_bytes), "report its memory");
  constexpr std::size_t kLeastMebibytes = 32;
  if (gpu.memory >> 20 < kLeastMebibytes) {
    throw GpuError("has only " + std::to_string(gpu.memory >> 20) + " MiB free, and " +
                   std::to_string(kLeastMebibytes) + " are needed");
  }
  std::ranges::copy(properties_of(index).uuid.bytes, gpu.uuid.begin());
  return gpu;
}

std::unique_ptr<Backend> cuda_backend(const Gpu& gpu, std::size_t pinned_bytes) {
  return std::make_unique<CudaBackend>(gpu, pinned_bytes);
}

}  // namespace calsweep::kernels
