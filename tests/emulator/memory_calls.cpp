// The runtime's functions that allocate, copy and free.
#include <algorithm>
#include <cstring>

#include "fault.hpp"
#include "machine.hpp"

using namespace calsweep::emulator;

namespace {

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

cudaError_t allocate(Machine& state, void** pointer, std::size_t bytes) {
  Card& card = state.current_card("cudaMalloc");
  if (card.failure != cudaSuccess) return card.failure;
  if (bytes > card.memory - card.used) return cudaErrorMemoryAllocation;
  const std::uint64_t address = state.memory.allocate(this_thread.card, bytes);
  state.allocations[address] = {this_thread.card, bytes};
  card.used += bytes;
  state.counts.peak_device_bytes = std::max(state.counts.peak_device_bytes, card.used);
  *pointer = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return cudaSuccess;
}

/// Its room can be allocated again at once, although earlier work may still use its bytes.
void give_back(Machine& state, void* pointer) {
  Card& card = state.current_card("cudaFree");
  const auto held = state.allocations.extract(address_of(pointer));
  if (held.empty()) fault("a free of memory that is not allocated");
  if (held.mapped().first != this_thread.card) fault("a free of another card's memory");
  card.used -= held.mapped().second;
}

Pool& pool_of(const Machine& state, cudaMemPool_t handle) {
  auto* pool = reinterpret_cast<Pool*>(handle);
  if (!state.pools.contains(pool)) fault("a use of a memory pool that does not exist");
  return *pool;
}

bool is_pinned(const Machine& state, const void* pointer, std::size_t bytes) {
  const auto* start = static_cast<const char*>(pointer);
  const auto after = state.pinned.upper_bound(start);
  if (after == state.pinned.begin()) return false;
  const auto [buffer, size] = *std::prev(after);
  if (start < buffer + size && start + bytes > buffer + size) {
    fault("a copy out of bounds of a pinned buffer");
  }
  return start < buffer + size;
}

std::byte* device_bytes(const void* pointer, std::size_t bytes, int card, Access access) {
  const auto found = machine().memory.find(address_of(pointer), bytes, card, access);
  if (found.bytes == nullptr) fault("{}, in a copy or fill of {} bytes", found.problem, bytes);
  return found.bytes;
}

/// Queues work that a card does only until it fails.
template <class Work>
cudaError_t enqueue(Machine& state, Stream& stream, std::string_view name, Work work) {
  Card& card = state.cards[stream.card];
  state.enqueue(stream, name, [&card, work = std::move(work)](const Step&) {
    if (card.failure == cudaSuccess) work();
  });
  return card.failure;
}

/// Pinned memory is read when the copy runs, and any other when it is asked for.
cudaError_t upload(Machine& state, Stream& stream, void* to, const void* from, std::size_t bytes) {
  state.counts.uploaded_bytes += bytes;
  const bool pinned = is_pinned(state, from, bytes);
  std::string staged(static_cast<const char*>(from), pinned ? 0 : bytes);
  return enqueue(state, stream, "an upload", [=, card = stream.card, staged = std::move(staged)] {
    std::memcpy(device_bytes(to, bytes, card, Access::write), pinned ? from : staged.data(), bytes);
  });
}

/// Only a copy to pinned memory returns before it is done.
cudaError_t download(Machine& state, Stream& stream, void* to, const void* from,
                     std::size_t bytes) {
  state.counts.downloaded_bytes += bytes;
  const cudaError_t status = enqueue(state, stream, "a download", [=, card = stream.card] {
    std::memcpy(to, device_bytes(from, bytes, card, Access::read), bytes);
    machine().downloaded = true;
  });
  return is_pinned(state, to, bytes) ? status : state.wait(stream);
}

}  // namespace

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return runtime_call([&](Machine& state) {
    const Card& card = state.current_card("cudaMemGetInfo");
    *free = card.memory - card.used;
    *total = card.memory;
    return card.failure;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* handle, const cudaMemPoolProps* properties) {
  return runtime_call([&](Machine& state) {
    const int card = properties->location.id;
    if (state.cards.at(card).kind == "no-pools") return cudaErrorNotSupported;
    *handle = reinterpret_cast<cudaMemPool_t>(*state.pools.insert(new Pool{card}).first);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return runtime_call([&](Machine& state) {
    delete state.pools.extract(&pool_of(state, handle)).value();
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* handle, int /*card*/) {
  *handle = nullptr;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return runtime_call([&](Machine& state) {
    if (handle == nullptr) fault("a change to the default memory pool, which outlasts a run");
    pool_of(state, handle);
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return runtime_call([&](Machine& state) { return allocate(state, pointer, bytes); });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(handle, "cudaMallocAsync");
    if (state.cards[stream.card].kind == "no-pools") return cudaErrorNotSupported;
    const cudaError_t status = allocate(state, pointer, bytes);
    if (status != cudaSuccess) return status;
    state.memory.claim(address_of(*pointer), state.next_step(stream, "an allocation"));
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  runtime_call([&](Machine& state) {
    if (pool_of(state, pool).card != this_thread.card) fault("a use of another card's memory pool");
    return cudaSuccess;
  });
  return cudaMallocAsync(pointer, bytes, stream);
}

cudaError_t cudaFree(void* pointer) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaFree");  // Even of null, it would start a card.
    if (pointer == nullptr) return cudaSuccess;
    give_back(state, pointer);
    const cudaError_t status = state.wait_for_card(this_thread.card);
    state.memory.release(address_of(pointer));
    return status;
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(handle, "cudaFreeAsync");
    give_back(state, pointer);
    state.enqueue(stream, "a free", [address = address_of(pointer)](const Step& step) {
      machine().memory.claim(address, step);
      machine().memory.release(address);
    });
    return state.cards[stream.card].failure;
  });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return runtime_call([&](Machine& state) {
    Card& card = state.current_card("cudaHostAlloc");
    if (bytes > card.most_pinned_bytes || card.pins_left == 0) return cudaErrorMemoryAllocation;
    --card.pins_left;
    char* buffer = new char[bytes];
    state.pinned[buffer] = bytes;
    std::size_t all = 0;
    for (const auto& held : state.pinned) all += held.second;
    state.counts.peak_pinned_bytes = std::max(state.counts.peak_pinned_bytes, all);
    *pointer = buffer;
    return cudaSuccess;
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaFreeHost");
    if (state.pinned.erase(static_cast<char*>(pointer)) == 0) {
      fault("a free of host memory that is not pinned");
    }
    const cudaError_t status = state.wait_for_card(this_thread.card);
    delete[] static_cast<char*>(pointer);
    return status;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(handle, "cudaMemcpyAsync");
    if (bytes == 0) return cudaSuccess;
    const bool to_device = DeviceMemory::is_device_address(address_of(to));
    const bool from_device = DeviceMemory::is_device_address(address_of(from));
    const cudaMemcpyKind actual = !from_device ? cudaMemcpyHostToDevice
                                  : to_device  ? cudaMemcpyDeviceToDevice
                                               : cudaMemcpyDeviceToHost;
    if (kind != actual && kind != cudaMemcpyDefault) fault("a copy in the wrong direction");
    if (!from_device) return upload(state, stream, to, from, bytes);
    if (!to_device) return download(state, stream, to, from, bytes);
    return enqueue(state, stream, "a copy", [=, card = stream.card] {
      const std::byte* source = device_bytes(from, bytes, card, Access::read);
      std::memmove(device_bytes(to, bytes, card, Access::write), source, bytes);
    });
  });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(handle, "cudaMemsetAsync");
    return enqueue(state, stream, "a fill", [=, card = stream.card] {
      if (bytes > 0) std::memset(device_bytes(pointer, bytes, card, Access::write), value, bytes);
    });
  });
}
