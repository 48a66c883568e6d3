#include <algorithm>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/cuda_device.cuh"

namespace calsweep::kernels {
namespace {

/// A list and a second buffer, between which CUB's passes go back and forth.
struct SortBuffers {
  SortBuffers(CudaDevice& device, std::uint64_t* list, std::size_t size)
      : both(list, device.room(spare, size)) {}

  void bring_back(std::size_t size, cudaStream_t stream) {
    if (both.selector == 0) return;
    check_cuda(cudaMemcpyAsync(both.Alternate(), both.Current(), size * sizeof(std::uint64_t),
                               cudaMemcpyDeviceToDevice, stream),
               "copy");
  }

  CudaDevice::Array<std::uint64_t> spare;
  cub::DoubleBuffer<std::uint64_t> both;
};

/// Each of CUB's algorithms is first called without scratch memory, to say how much it needs.
template <class Sort>
void with_scratch(CudaDevice& device, const Sort& sort) {
  std::size_t bytes = 0;
  CudaDevice::Array<char> scratch;
  check_cuda(sort(nullptr, bytes), "sort");
  check_cuda(sort(device.room(scratch, bytes), bytes), "sort");
}

}  // namespace

// It delegates, so that the destructor frees whatever was made before a failure.
CudaDevice::CudaDevice(int index, std::size_t pinned_bytes) : CudaDevice(index) {
  buffer_bytes_ = pinned_bytes / pinned_.size();
  check_cuda(cudaSetDevice(index_), "start");
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "make a stream");
  for (Pinned& pinned : pinned_) {
    check_cuda(cudaMallocHost(&pinned.bytes, buffer_bytes_), "pin host memory");
    check_cuda(cudaEventCreateWithFlags(&pinned.copied, cudaEventDisableTiming), "make an event");
  }
}

CudaDevice::~CudaDevice() {
  if (stream_ == nullptr || cudaSetDevice(index_) != cudaSuccess) return;
  cudaStreamSynchronize(stream_);
  for (Pinned& pinned : pinned_) {
    if (pinned.copied != nullptr) cudaEventDestroy(pinned.copied);
    if (pinned.bytes != nullptr) cudaFreeHost(pinned.bytes);
  }
  cudaStreamDestroy(stream_);
}

cudaStream_t CudaDevice::stream() {
  check_cuda(cudaSetDevice(index_), "start");
  if (const std::size_t first = std::exchange(queued_, filled_); first < filled_) {
    check_cuda(cudaMemcpyAsync(pending_to_, pinned_[0].bytes + first, filled_ - first,
                               cudaMemcpyHostToDevice, stream_),
               "copy");
  }
  return stream_;
}

void* CudaDevice::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocAsync(&memory, std::max<std::size_t>(bytes, 1), stream()), "find memory");
  return memory;
}

void CudaDevice::release(void* memory) noexcept {
  try {
    stream();  // An upload to this memory must come before its end.
  } catch (const GpuError&) {
    // The next call reports it.
  }
  cudaFreeAsync(memory, stream_);
}

void CudaDevice::upload(std::byte* to, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    if (filled_ == buffer_bytes_) {
      check_cuda(cudaEventRecord(pinned_[0].copied, stream()), "copy");
      std::swap(pinned_[0], pinned_[1]);
      queued_ = filled_ = 0;
      check_cuda(cudaEventSynchronize(pinned_[0].copied), "copy");
    }
    if (queued_ == filled_ || to != pending_to_ + (filled_ - queued_)) {
      stream();
      pending_to_ = to;
    }
    const std::size_t size = std::min(bytes.size(), buffer_bytes_ - filled_);
    std::memcpy(pinned_[0].bytes + filled_, bytes.data(), size);
    filled_ += size;
    to += size;
    bytes = bytes.subspan(size);
  }
}

void CudaDevice::download(const std::byte* from, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += buffer_bytes_) {
    const std::size_t size = std::min(buffer_bytes_, bytes.size() - done);
    check_cuda(
        cudaMemcpyAsync(pinned_[0].bytes, from + done, size, cudaMemcpyDeviceToHost, stream()),
        "copy");
    check_cuda(cudaStreamSynchronize(stream_), "run a kernel");
    queued_ = filled_ = 0;
    std::memcpy(bytes.data() + done, pinned_[0].bytes, size);
  }
}

// CUB sorts by only the bits in use, which Thrust cannot be told.
void CudaDevice::sort(std::uint64_t* keys, std::size_t size, int bits) {
  if (size == 0) return;
  SortBuffers own_keys(*this, keys, size);
  with_scratch(*this, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, own_keys.both, static_cast<int>(size), 0,
                                          bits, stream());
  });
  own_keys.bring_back(size, stream());
}

void CudaDevice::sort_pairs(std::uint64_t* keys, std::uint64_t* values, std::size_t size,
                            int bits) {
  if (size == 0) return;
  SortBuffers own_keys(*this, keys, size);
  SortBuffers own_values(*this, values, size);
  with_scratch(*this, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, own_keys.both, own_values.both,
                                           static_cast<int>(size), 0, bits, stream());
  });
  own_keys.bring_back(size, stream());
  own_values.bring_back(size, stream());
}

}  // namespace calsweep::kernels
