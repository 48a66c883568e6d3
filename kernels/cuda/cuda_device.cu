#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <vector>

#include "kernels/cuda/cub_scratch.cuh"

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

/// The default pool lasts as long as the process, and other libraries share it. This one keeps up
/// to `kept_bytes` between waits, and gives all back to the driver when it is destroyed.
CudaOwner<cudaMemPool_t> make_pool(int index, std::uint64_t kept_bytes) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = index;
  cudaMemPool_t handle = nullptr;
  check_cuda(cudaMemPoolCreate(&handle, &properties), "make a memory pool");
  CudaOwner<cudaMemPool_t> pool(handle);
  check_cuda(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
             "set up its memory pool");
  return pool;
}

}  // namespace

CudaDevice::CudaDevice(const Gpu& gpu, std::size_t pinned_bytes) : index_(gpu.index) {
  check_cuda(cudaSetDevice(index_), "start");
  pool_ = make_pool(index_, gpu.memory);
  stream_ = make_stream();
  upload_stream_ = make_stream();
  work_before_upload_ = make_event();
  uploaded_ = make_event();
  pin(pinned_bytes);
  copier_.emplace(index_, stream_.get(), std::span(pinned_.get(), pinned_bytes_ / 2));
}

CudaDevice::~CudaDevice() {
  cudaSetDevice(index_);
  cudaStreamSynchronize(upload_stream_.get());
  cudaStreamSynchronize(stream_.get());
}

void CudaDevice::pin(std::size_t wanted_bytes) {
  std::byte* bytes = nullptr;
  for (pinned_bytes_ = wanted_bytes;; pinned_bytes_ /= 2) {
    const cudaError_t status = cudaMallocHost(&bytes, pinned_bytes_);
    if (status == cudaSuccess) return pinned_.reset(bytes);
    if (pinned_bytes_ <= kLeastPinnedBytes) check_cuda(status, "pin host memory");
    cudaGetLastError();  // Otherwise the next launch would report it.
  }
}

cudaStream_t CudaDevice::stream() {
  copier_->flush();
  return stream_.get();
}

void* CudaDevice::allocate(std::size_t bytes) { return allocate_on(stream(), bytes); }

void* CudaDevice::allocate_on(cudaStream_t stream, std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocFromPoolAsync(&memory, std::max<std::size_t>(bytes, 1), pool_.get(), stream),
             "find memory");
  return memory;
}

void CudaDevice::release(void* memory) noexcept {
  try {
    stream();  // An upload to this memory must come before its end.
  } catch (const GpuError&) {
    // The next call reports it.
  }
  cudaFreeAsync(memory, stream_.get());
}

void* CudaDevice::upload_to_new_memory(const Parts& parts, int threads) {
  const cudaStream_t work = stream();
  const cudaStream_t copies = upload_stream_.get();
  // The last upload may still be reading the pinned memory.
  check_cuda(cudaEventSynchronize(uploaded_.get()), "copy");
  // This upload overlaps the work that was queued since the last one, and no earlier work. So the
  // card holds the rows of two uploads at most, however far ahead the host is.
  check_cuda(cudaStreamWaitEvent(copies, work_before_upload_.get()), "copy");
  check_cuda(cudaEventRecord(work_before_upload_.get(), work), "copy");
  void* const memory = allocate_on(copies, parts.bytes());
  try {
    pack_and_copy(parts, threads, static_cast<std::byte*>(memory));
    check_cuda(cudaEventRecord(uploaded_.get(), copies), "copy");
    check_cuda(cudaStreamWaitEvent(work, uploaded_.get()), "copy");
  } catch (...) {
    cudaFreeAsync(memory, copies);
    cudaStreamSynchronize(copies);
    throw;
  }
  return memory;
}

void CudaDevice::pack_and_copy(const Parts& parts, int threads, std::byte* to) {
  constexpr std::size_t kLeastBytesForThread = 128 << 10;  // Smaller copies waste the bus.
  std::span<std::byte> room(pinned_.get() + pinned_bytes_ / 2, pinned_bytes_ / 2);
  const std::size_t workers = std::max<std::size_t>(
      1, std::min<std::size_t>({static_cast<std::size_t>(threads), parts.count(),
                                room.size() / kLeastBytesForThread}));
  const std::size_t share = room.size() / workers;
  std::vector<PinnedCopier> copiers;
  for (std::size_t worker = 0; worker < workers; ++worker) {
    copiers.emplace_back(index_, upload_stream_.get(), room.subspan(worker * share, share));
  }
  parts.write_all(static_cast<int>(workers),
                  [&](int worker, std::size_t offset, std::span<const std::byte> bytes) {
                    copiers[worker].upload(to + offset, bytes);
                  });
  for (PinnedCopier& copier : copiers) copier.flush();
}

// CUB sorts by only the bits in use, which Thrust cannot be told.
void CudaDevice::sort(std::uint64_t* keys, std::size_t size, int bits) {
  if (size == 0) return;
  SortBuffers own_keys(*this, keys, size);
  with_scratch(*this, "sort", [&](void* scratch, std::size_t& bytes) {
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
  with_scratch(*this, "sort", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, own_keys.both, own_values.both,
                                           static_cast<int>(size), 0, bits, stream());
  });
  own_keys.bring_back(size, stream());
  own_values.bring_back(size, stream());
}

}  // namespace calsweep::kernels
