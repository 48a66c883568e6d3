// A GPU as a device: a stream for its work, a second for large uploads, and a pool for its arrays.
#pragma once

#include <cuda_runtime.h>

#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "core/contract.hpp"
#include "kernels/backend.hpp"
#include "kernels/cuda/pinned_copier.cuh"
#include "kernels/shared/parts.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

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
  static constexpr std::uint32_t kWarpLanes = 32;
  static constexpr bool kManyThreads = true;

  /// It makes do with less pinned memory if it must.
  CudaDevice(const Gpu& gpu, std::size_t pinned_bytes);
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
    copier_->upload(reinterpret_cast<std::byte*>(to), std::as_bytes(values));
  }
  /// Fills the array with the parts, which up to `threads` threads produce. The array gets new
  /// memory, so the copies need not wait for kernels that still read the old. Later calls see them.
  template <class T>
  T* upload_parts(Array<T>& array, std::span<const std::size_t> part_sizes, int threads,
                  const std::type_identity_t<ProducePart<T>>& produce) {
    const Parts parts(part_sizes, produce);
    if (array.data_ != nullptr) release(std::exchange(array.data_, nullptr));
    array.owner_ = this;
    array.capacity_ = 0;
    array.data_ = static_cast<T*>(upload_to_new_memory(parts, threads));
    array.capacity_ = parts.values();
    return array.data_;
  }
  template <class T>
  void copy_out(const T* from, std::span<T> values) {
    copier_->download(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(values));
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
  void* allocate_on(cudaStream_t stream, std::size_t bytes);
  void pin(std::size_t wanted_bytes);
  void* upload_to_new_memory(const Parts& parts, int threads);
  void pack_and_copy(const Parts& parts, int threads, std::byte* to);

  int index_;
  CudaOwner<cudaMemPool_t> pool_;
  CudaOwner<cudaStream_t> stream_, upload_stream_;
  /// Where the two streams were at the last upload of parts: before it, and after it.
  CudaOwner<cudaEvent_t> work_before_upload_, uploaded_;
  /// Its first half is `copier_`'s, and the threads that pack parts share the second.
  CudaOwner<std::byte*> pinned_;
  std::size_t pinned_bytes_ = 0;
  std::optional<PinnedCopier> copier_;
};

std::unique_ptr<Resampler> cuda_resampler(std::shared_ptr<CudaDevice> device, std::size_t memory,
                                          std::uint64_t seed, const runtime::Budget& budget,
                                          const std::filesystem::path& spill_folder);

}  // namespace calsweep::kernels
