// How cards are found and started.
#include <algorithm>

#include "kernels/cuda/cuda_handles.cuh"

namespace calsweep::kernels {
namespace {

constexpr const char* kDriverNeeded =
    CUDART_VERSION >= 13000 ? "driver 580 or later, for CUDA 13. Update it, or build with CUDA 12"
                            : "driver 525 or later, for CUDA 12";

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "describe itself");
  return properties;
}

std::string name_of(int index, const cudaDeviceProp& properties) {
  return "cuda:" + std::to_string(index) + " (" + properties.name + ", " +
         std::to_string(properties.totalGlobalMem >> 30) + " GiB)";
}

std::string explain(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is loaded";
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver serves only CUDA " + std::to_string(driver / 1000) +
           ", and this build needs " + kDriverNeeded;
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
  for (int index = 0; index < count; ++index) {
    try {
      const cudaDeviceProp properties = properties_of(index);
      survey.names.push_back(name_of(index, properties));
      survey.total_memory.push_back(properties.totalGlobalMem);
    } catch (const GpuError& error) {
      survey.names.push_back("cuda:" + std::to_string(index) + " (" + error.reason() + ")");
      survey.total_memory.push_back(0);
    }
  }
  return survey;
}

Gpu open_gpu(int index) {
  Gpu gpu = {index};
  std::ranges::copy(properties_of(index).uuid.bytes, gpu.uuid.begin());
  int has_pools = 0;
  check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, index),
             "describe itself");
  if (has_pools == 0) throw GpuError("has no memory pools, which calsweep needs");
  check_cuda(cudaSetDevice(index), "start");
  std::size_t total_bytes = 0;
  check_cuda(cudaMemGetInfo(&gpu.memory, &total_bytes), "report its memory");
  constexpr std::size_t kLeastMebibytes = 32;
  if (gpu.memory >> 20 < kLeastMebibytes) {
    throw GpuError("has only " + std::to_string(gpu.memory >> 20) + " MiB free, and " +
                   std::to_string(kLeastMebibytes) + " are needed");
  }
  return gpu;
}

std::string describe_gpu(int index) { return name_of(index, properties_of(index)); }

}  // namespace calsweep::kernels
