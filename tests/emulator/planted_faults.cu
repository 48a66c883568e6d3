// Commits the fault that its argument names. Without an argument it does the same work soundly.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <string_view>
#include <thread>

namespace {

constexpr int kSize = 64;

__global__ void add_one(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x] + 1; }

__global__ void reverse(int* values, int shift) {
  __shared__ int staged[kSize];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[kSize - 1 - threadIdx.x + shift];
}

/// Half of each warp waits at a shuffle for the other half, which waits at the barrier.
__global__ void split_warp(int* values) {
  if (threadIdx.x % 2 == 0) values[threadIdx.x] = __shfl_sync(~0U, values[0], 0);
  __syncthreads();
}

__global__ void hold_many(volatile int* values) {
  int held[100];
#pragma unroll
  for (int at = 0; at < 100; ++at) held[at] = values[at % kSize];
#pragma unroll
  for (int at = 0; at < 100; ++at) values[at % kSize] = held[at];
}

__global__ void approximate(float* values) { values[0] = __sinf(values[0]); }

}  // namespace

int main(int argc, char** argv) {
  const auto is = [fault = std::string_view(argc > 1 ? argv[1] : "")](std::string_view name) {
    return fault == name;
  };
  int cards = 0;
  if (cudaGetDeviceCount(&cards) != cudaSuccess) return 77;
  int *from = nullptr, *to = nullptr, *pinned = nullptr;
  cudaStream_t stream = nullptr;
  cudaSetDevice(is("other_cards_memory") ? 0 : 1);
  cudaMalloc(&to, kSize * sizeof(int));
  cudaSetDevice(1);
  cudaMalloc(&from, kSize * sizeof(int));
  cudaMallocHost(&pinned, kSize * sizeof(int));
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (int at = 0; at < kSize; ++at) pinned[at] = at;

  const std::size_t bytes = kSize * sizeof(int);
  cudaMemcpyAsync(from, pinned, bytes - (is("uninitialised") ? 1 : 0), cudaMemcpyHostToDevice,
                  stream);
  if (is("buffer_reused_early")) std::memset(pinned, 0, bytes);
  if (is("host_reads_device")) std::printf("%d\n", *from);
  if (is("wrong_device")) cudaSetDevice(0);
  if (is("no_device")) std::thread([&] { cudaStreamSynchronize(stream); }).join();
  if (is("freed")) cudaFreeAsync(from, stream);
  if (is("misaligned")) from = reinterpret_cast<int*>(reinterpret_cast<char*>(from) + 2);
  add_one<<<1, is("uninitialised_download") ? kSize - 1 : kSize, 0, stream>>>(
      is("device_reads_host") ? pinned : from, to + (is("out_of_bounds") ? 1 : 0));
  if (!is("uninitialised_download")) reverse<<<1, kSize, 0, stream>>>(to, is("shared_bounds"));
  if (is("no_blocks")) add_one<<<0, 1, 0, stream>>>(from, to);
  if (is("many_threads")) add_one<<<1, 1025, 0, stream>>>(from, to);
  if (is("much_shared")) add_one<<<1, 1, 49 << 10, stream>>>(from, to);
  if (is("many_registers")) hold_many<<<1, 1024, 0, stream>>>(from);
  if (is("deadlock")) split_warp<<<1, kSize, 0, stream>>>(from);
  if (is("unknown_instruction")) approximate<<<1, 1, 0, stream>>>(reinterpret_cast<float*>(from));
  cudaMemPool_t pool = nullptr;
  const cudaMemPoolProps properties = {};
  if (is("leaked_pool")) cudaMemPoolCreate(&pool, &properties);
  if (is("default_pool")) {
    std::size_t kept_bytes = bytes;
    cudaDeviceGetDefaultMemPool(&pool, 1);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
  }
  cudaMemcpyAsync(pinned, to, bytes, cudaMemcpyDeviceToHost, stream);
  if (!is("no_wait")) cudaStreamSynchronize(stream);
  std::printf("first %d, last %d\n", pinned[0], pinned[kSize - 1]);

  cudaStreamDestroy(stream);
  cudaFreeHost(pinned);
  cudaFree(to);
  if (!is("leak")) cudaFree(from);
}
