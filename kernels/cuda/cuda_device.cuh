// A GPU as a device: one stream, arrays from its memory pool, and pinned buffers for every copy.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "core/contract.hpp"
#include "kernels/backend.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(std::string("failed to ") + action + ": " + cudaGetErrorString(status));
}

inline constexpr std::uint32_t kBlockThreads = 256;

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads) run_kernel(std::uint32_t threads, Kernel kernel) {
  const std::uint32_t thread = blockIdx.x * kBlockThreads + threadIdx.x;
  if (thread < threads) kernel(thread);
}

/// For one host thread at a time. Its calls return before the GPU is done, unless they download.
class CudaDevice {
 public:
  /// It must not outlive its device.
  template <class T>
  class Array {
   public:
    Array() = default;
    Array(Array&& other) noexcept
        : owner_(other.owner_),
          data_(std::exchange(other.data_, nullptr)),
          capacity_(std::exchange(other.capacity_, 0)) {}
    ~Array() {
      if (data_ != nullptr) owner_->release(data_);
    }
    [[nodiscard]] T* data() const { return data_; }

   private:
    friend CudaDevice;
    CudaDevice* owner_ = nullptr;
    T* data_ = nullptr;
    std::size_t capacity_ = 0;
    runtime::HostArray<T> fetched_;
  };
  /// Enough for the whole axis of a batch.
  using PageKey = std::uint64_t;

  CudaDevice(int index, std::size_t pinned_bytes);
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice();

  /// Selects the card for the calling thread, and queues what is still to be uploaded.
  cudaStream_t stream();
  void* allocate(std::size_t bytes);
  void release(void* memory) noexcept;

  template <class T>
  T* room(Array<T>& array, std::size_t size) {
    if (size <= array.capacity_) return array.data_;
    if (array.data_ != nullptr) release(std::exchange(array.data_, nullptr));
    array.owner_ = this;
    array.capacity_ = 0;
    array.data_ = static_cast<T*>(allocate(size * sizeof(T)));
    array.capacity_ = size;
    return array.data_;
  }
  template <class T>
  T* zero(Array<T>& array, std::size_t size) {
    T* data = room(array, size);
    if (size > 0) check_cuda(cudaMemsetAsync(data, 0, size * sizeof(T), stream()), "clear memory");
    return data;
  }
  template <class T>
  const T* stage(std::span<const T> values, Array<T>& array) {
    copy_in(room(array, values.size()), values);
    return array.data_;
  }
  template <class T>
  void copy_in(T* to, std::span<const T> values) {
    upload(reinterpret_cast<std::byte*>(to), std::as_bytes(values));
  }
  template <class T>
  void copy_out(const T* from, std::span<T> values) {
    download(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(values));
  }
  template <class T>
  T read(const T* from) {
    T value;
    copy_out(from, std::span<T>(&value, 1));
    return value;
  }
  template <class T>
  std::span<T> fetch(Array<T>& array, std::size_t size) {
    const std::span<T> values(array.fetched_.room(size), size);
    copy_out(array.data_, values);
    return values;
  }

  template <class Kernel>
  void for_each(std::size_t threads, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel>);
    expect(threads <= std::size_t{1} << 31, "a grid's threads can be numbered in 31 bits");
    if (threads == 0) return;
    const auto count = static_cast<std::uint32_t>(threads);
    run_kernel<<<(count + kBlockThreads - 1) / kBlockThreads, kBlockThreads, 0, stream()>>>(count,
                                                                                            kernel);
    check_cuda(cudaGetLastError(), "start a kernel");
  }

  /// By the keys' low `bits`.
  void sort(std::uint64_t* keys, std::size_t size, int bits);
  void sort_pairs(std::uint64_t* keys, std::uint64_t* values, std::size_t size, int bits);

 private:
  /// The host fills one while the GPU copies the other.
  struct Pinned {
    std::byte* bytes = nullptr;
    cudaEvent_t copied = nullptr;
  };

  explicit CudaDevice(int index) : index_(index) {}
  void upload(std::byte* to, std::span<const std::byte> bytes);
  void download(const std::byte* from, std::span<std::byte> bytes);

  int index_;
  cudaStream_t stream_ = nullptr;
  std::array<Pinned, 2> pinned_;
  std::size_t buffer_bytes_ = 0;
  /// Of the first pinned buffer. Bytes from `queued_` on wait to go to `pending_to_` in one copy.
  std::size_t queued_ = 0, filled_ = 0;
  std::byte* pending_to_ = nullptr;
};

std::unique_ptr<Resampler> cuda_resampler(std::shared_ptr<CudaDevice> device, std::size_t memory,
                                          std::uint64_t seed, const runtime::Budget& budget,
                                          const std::filesystem::path& spill_folder);

}  // namespace calsweep::kernels
