// The CUDA backend: the Thrust pipeline and the grid kernels on a GPU.
#include <thrust/execution_policy.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/cuda_device.cuh"
#include "kernels/cuda/grid_resampler.hpp"
#include "kernels/shared/sum_tallies.hpp"
#include "kernels/thrust_sorter.hpp"

namespace calsweep::kernels {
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

  /// By CUB, since thrust::sort_by_key also compiles kernels that it never runs.
  void sort_by_key(std::uint32_t* keys, Tally* values, std::size_t size) {
    std::uint32_t* sorted_keys = room(sorted_keys_, size);
    Tally* sorted_values = room(sorted_values_, size);
    std::size_t bytes = 0;
    const auto run = [&](void* scratch) {
      check_cuda(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values,
                                                 sorted_values, size, 0, 32, stream()),
                 "sort");
    };
    run(nullptr);
    run(room(scratch_, bytes));
    const auto copy_back = [&](auto* to, auto* from) {
      check_cuda(cudaMemcpyAsync(to, from, size * sizeof *to, cudaMemcpyDeviceToDevice, stream()),
                 "copy");
    };
    copy_back(keys, sorted_keys);
    copy_back(values, sorted_values);
  }

 private:
  PoolAllocator allocator_;
  Array<std::uint32_t> sorted_keys_;
  Array<Tally> sorted_values_;
  Array<char> scratch_;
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
  // The sorters share a quarter of the memory, the pool keeps an eighth, and the resampler has
  // half.
  CudaBackend(const Gpu& gpu, int threads)
      : index_(gpu.index),
        name_(describe(gpu.index)),
        sort_keys_(
            std::clamp<std::size_t>(gpu.memory / 4 / threads / kBytesInSortKey, 1 << 10, 1 << 20)),
        resampler_memory_(gpu.memory / 2) {
    cudaMemPool_t pool = nullptr;
    std::uint64_t kept_bytes = gpu.memory / 8;
    check_cuda(cudaDeviceGetDefaultMemPool(&pool, index_), "open its memory pool");
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
               "set up its memory pool");
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] BlockShape block_shape() const override { return kGridBlockShape; }
  [[nodiscard]] std::size_t wave_bytes() const override { return std::size_t{1} << 30; }
  [[nodiscard]] std::size_t sort_keys() const override { return sort_keys_; }
  [[nodiscard]] std::size_t most_sort_keys() const override { return sort_keys_; }
  [[nodiscard]] std::size_t copy_bytes(std::size_t keys) const override {
    return CudaDevice::kPinnedBuffers * CudaDevice::kPinnedBytes + keys * kFetchedBytesInKey;
  }
  [[nodiscard]] std::unique_ptr<Sorter> sorter() const override {
    return std::make_unique<ThrustSorter<CudaSystem>>(index_);
  }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(std::uint64_t seed) const override {
    return cuda_resampler(seed, index_, resampler_memory_);
  }

 private:
  static constexpr std::size_t kBytesInSortKey = 256;
  /// A tally with its position, a distinct key with its count, and a quarter more as arrays grow.
  static constexpr std::size_t kFetchedBytesInKey = (sizeof(Tally) + 4 + 8 + 4) * 5 / 4;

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

std::unique_ptr<Backend> cuda_backend(const Gpu& gpu, int threads) {
  return std::make_unique<CudaBackend>(gpu, threads);
}

}  // namespace calsweep::kernels
