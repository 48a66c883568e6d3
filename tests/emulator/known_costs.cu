// Work whose cost is known. The arguments are the lanes of each warp that work, their steps, and
// their global atomics. With a fourth, the same is first done on another stream.
#include <cuda_runtime.h>

#include <cstdlib>
#include <cub/device/device_scan.cuh>

namespace {

constexpr int kBlocks = 4, kThreads = 64;

__global__ void work(unsigned* sums, unsigned lanes, int steps, int atomics) {
  __shared__ unsigned arrived;
  const bool works = threadIdx.x % 32 < lanes;
  unsigned value = threadIdx.x;
#pragma unroll 1
  for (int step = 0; works && step < steps; ++step) value = value * value + 1;
  atomicExch(&arrived, 1);
  __syncthreads();
#pragma unroll 1
  for (int at = 0; works && at < atomics; ++at) atomicAdd(sums + threadIdx.x, value + arrived);
}

void run_on_new_stream(char** arguments) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  unsigned* sums = nullptr;
  cudaMalloc(&sums, kThreads * sizeof(unsigned));
  cudaMemsetAsync(sums, 0, kThreads * sizeof(unsigned), stream);
  work<<<kBlocks, kThreads, 0, stream>>>(sums, std::atoi(arguments[1]), std::atoi(arguments[2]),
                                         std::atoi(arguments[3]));
  void* scratch = nullptr;
  std::size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(nullptr, bytes, sums, kThreads, stream);
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::ExclusiveSum(scratch, bytes, sums, kThreads, stream);
  cudaFree(scratch);
  cudaFree(sums);
  cudaStreamDestroy(stream);
}

}  // namespace

int main(int argc, char** argv) {
  int cards = 0;
  if (cudaGetDeviceCount(&cards) != cudaSuccess) return 77;
  cudaSetDevice(0);
  if (argc > 4) run_on_new_stream(argv);
  run_on_new_stream(argv);
}
