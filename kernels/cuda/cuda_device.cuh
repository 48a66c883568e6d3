// One CUDA stream with its memory: reused device arrays, and pinned buffers for every copy.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "calsweep/error.hpp"
#include "kernels/cuda/grid_kernels.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(std::string("failed to ") + action + ": " + cudaGetErrorString(status));
}

template <class Kernel>
__global__ void __launch_bounds__(grid::Geometry::kBlockThreads)
    run_kernel(grid::Geometry geometry, Kernel kernel) {
  geometry.run(kernel, blockIdx.x, threadIdx.x);
}

/// Device memory. Only a CudaDevice can fill or read it.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  DeviceArray(DeviceArray&& other) noexcept { *this = std::move(other); }
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    std::swap(index_, other.index_);
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(fetched_, other.fetched_);
    return *this;
  }
  ~DeviceArray() {
    if (data_ != nullptr && cudaSetDevice(index_) == cudaSuccess) cudaFree(data_);
  }

  [[nodiscard]] T* data() const { return data_; }

 private:
  friend class CudaDevice;
  int index_ = 0;
  T* data_ = nullptr;
  std::size_t capacity_ = 0;
  runtime::HostArray<T> fetched_;
};

class CudaDevice {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  static constexpr std::size_t kPinnedBuffers = 4;
  static constexpr std::size_t kPinnedBytes = std::size_t{1} << 19;

  // It delegates, so that the destructor frees whatever was made before a failure.
  CudaDevice(int index, std::size_t memory) : CudaDevice(index) {
    memory_ = memory;
    select();
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "make a stream");
    for (Pinned& pinned : pinned_) {
      check_cuda(cudaMallocHost(&pinned.bytes, kPinnedBytes), "pin host memory");
      check_cuda(cudaEventCreateWithFlags(&pinned.copied, cudaEventDisableTiming), "make an event");
    }
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() {
    if (stream_ == nullptr || cudaSetDevice(index_) != cudaSuccess) return;
    cudaStreamSynchronize(stream_);
    for (Pinned& pinned : pinned_) {
      if (pinned.copied != nullptr) cudaEventDestroy(pinned.copied);
      if (pinned.bytes != nullptr) cudaFreeHost(pinned.bytes);
    }
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] std::size_t memory() const { return memory_; }

  /// The current device is a setting of each host thread, and any thread may call.
  cudaStream_t stream() const {
    select();
    return stream_;
  }

  template <class T>
  T* room(Array<T>& array, std::size_t size) {
    if (size <= array.capacity_) return array.data_;
    check_cuda(cudaStreamSynchronize(stream()), "run a kernel");
    const std::size_t capacity = size + (array.capacity_ > 0 ? size / 4 : 0);
    array.index_ = index_;
    array.capacity_ = 0;
    check_cuda(cudaFree(std::exchange(array.data_, nullptr)), "free memory");
    check_cuda(cudaMalloc(&array.data_, capacity * sizeof(T)), "find memory");
    array.capacity_ = capacity;
    return array.data_;
  }

  template <class T>
  T* zero(Array<T>& array, std::size_t size) {
    T* data = room(array, size);
    if (size > 0) check_cuda(cudaMemsetAsync(data, 0, size * sizeof(T), stream()), "clear memory");
    return data;
  }

  /// Returns once `values` may change. The host fills one buffer while others are copied.
  template <class Value, class T>
  T* stage(std::span<Value> values, Array<T>& array) {
    static_assert(std::is_same_v<std::remove_const_t<Value>, T>);
    auto* to = reinterpret_cast<char*>(room(array, values.size()));
    const auto* from = reinterpret_cast<const char*>(values.data());
    for (std::size_t done = 0; done < values.size_bytes(); done += kPinnedBytes) {
      const std::size_t bytes = std::min(kPinnedBytes, values.size_bytes() - done);
      Pinned& pinned = next_pinned();
      std::memcpy(pinned.bytes, from + done, bytes);
      copy(to + done, pinned.bytes, bytes, cudaMemcpyHostToDevice, pinned);
    }
    return array.data_;
  }

  template <class T>
  void copy_out(const Array<T>& array, std::span<T> values) {
    const auto* from = reinterpret_cast<const char*>(array.data_);
    auto* to = reinterpret_cast<char*>(values.data());
    for (std::size_t done = 0; done < values.size_bytes(); done += kPinnedBytes) {
      const std::size_t bytes = std::min(kPinnedBytes, values.size_bytes() - done);
      Pinned& pinned = next_pinned();
      copy(pinned.bytes, from + done, bytes, cudaMemcpyDeviceToHost, pinned);
      check_cuda(cudaEventSynchronize(pinned.copied), "run a kernel");
      std::memcpy(to + done, pinned.bytes, bytes);
    }
  }

  template <class T>
  std::span<const T> fetch(Array<T>& array, std::size_t size) {
    const std::span<T> values(array.fetched_.room(size), size);
    copy_out(array, values);
    return values;
  }

  template <class Kernel>
  void launch(grid::Geometry geometry, const Kernel& kernel) {
    run_kernel<<<geometry.blocks(), grid::Geometry::kBlockThreads, 0, stream()>>>(geometry, kernel);
    check_cuda(cudaGetLastError(), "start a kernel");
  }

 private:
  explicit CudaDevice(int index) : index_(index) {}

  struct Pinned {
    char* bytes = nullptr;
    cudaEvent_t copied = nullptr;
  };

  void select() const { check_cuda(cudaSetDevice(index_), "start"); }

  Pinned& next_pinned() {
    select();
    Pinned& pinned = pinned_[turn_++ % pinned_.size()];
    check_cuda(cudaEventSynchronize(pinned.copied), "copy");
    return pinned;
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, Pinned& pinned) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream()), "copy");
    check_cuda(cudaEventRecord(pinned.copied, stream_), "copy");
  }

  int index_;
  std::size_t memory_ = 0;
  cudaStream_t stream_ = nullptr;
  std::array<Pinned, kPinnedBuffers> pinned_;
  std::size_t turn_ = 0;
};

std::unique_ptr<Resampler> cuda_resampler(std::uint64_t seed, int index, std::size_t memory);

}  // namespace calsweep::kernels
