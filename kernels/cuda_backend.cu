// The CUDA backend: the Thrust pipeline and the grid kernels on a GPU.
#include <nvtx3/nvToolsExt.h>
#include <thrust/execution_policy.h>
#include <thrust/system/cuda/execution_policy.h>

#include "kernels/cuda_device.cuh"
#include "kernels/grid_resampler.hpp"
#include "kernels/sum_tallies.hpp"
#include "kernels/thrust_sorter.hpp"

namespace calsweep {
namespace {

/// Thrust's temporary memory, from the stream's pool so that it is reused without waiting.
struct PoolAllocator {
  using value_type = char;
  cudaStream_t stream;

  char* allocate(std::ptrdiff_t bytes) const {
    void* memory = nullptr;
    check_cuda(cudaMallocAsync(&memory, std::max<std::ptrdiff_t>(bytes, 1), stream), "find memory");
    return static_cast<char*>(memory);
  }
  void deallocate(char* memory, std::size_t /*bytes*/) const { cudaFreeAsync(memory, stream); }
};

class CudaSystem : public CudaDevice {
 public:
  static constexpr std::uint32_t kPieceTallies = 64;
  explicit CudaSystem(int index) : CudaDevice(index, 0), allocator_{stream()} {}

  auto policy() { return thrust::cuda::par_nosync(allocator_).on(stream()); }

  static CALSWEEP_HOST_DEVICE Segment sum(const std::uint32_t* positions, const Tally* tallies,
                                          std::uint32_t size, Tick page_start) {
    return sum_tallies(positions, tallies, size, page_start);
  }

  template <class Key>
  void sort(Key* keys, std::size_t size) {
    thrust::sort(policy(), keys, keys + size);
  }

 private:
  PoolAllocator allocator_;
};

std::string describe(int index) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "describe itself");
  return "cuda:" + std::to_string(index) + " (" + properties.name + ", " +
         std::to_string(properties.totalGlobalMem >> 30) + " GiB)";
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int index, int threads) : index_(index), name_(describe(index)) {
    check_cuda(cudaSetDevice(index), "start");
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes), "report its memory");
    // The sorters share a quarter of what is free, and the resampler has most of the rest.
    constexpr std::size_t kBytesInSortKey = 256;
    sort_keys_ = std::clamp<std::size_t>(free_bytes / 4 / threads / kBytesInSortKey, 1 << 12,
                                         std::size_t{1} << 20);
    resampler_memory_ = free_bytes / 2;
    cudaMemPool_t pool = nullptr;
    std::uint64_t kept_bytes = free_bytes / 8;
    check_cuda(cudaDeviceGetDefaultMemPool(&pool, index), "open its memory pool");
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
               "set up its memory pool");
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] BlockShape block_shape() const override { return kGridBlockShape; }
  [[nodiscard]] std::size_t wave_bytes() const override { return std::size_t{1} << 30; }
  [[nodiscard]] std::size_t sort_keys() const override { return sort_keys_; }
  [[nodiscard]] std::unique_ptr<Sorter> sorter() const override {
    return std::make_unique<ThrustSorter<CudaSystem>>(index_);
  }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(std::uint64_t seed) const override {
    return std::make_unique<GridResampler<CudaDevice>>(seed, index_, resampler_memory_);
  }

 private:
  int index_;
  std::string name_;
  std::size_t sort_keys_ = 0;
  std::size_t resampler_memory_ = 0;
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

std::unique_ptr<Backend> cuda_backend(int index, int threads) {
  return std::make_unique<CudaBackend>(index, threads);
}

ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }

}  // namespace calsweep
