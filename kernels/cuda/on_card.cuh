// What a .cu file needs to compile the steps of a round for a GPU.
#pragma once

#include "kernels/clusters/task.hpp"
#include "kernels/cuda/cuda_device.cuh"

namespace calsweep::kernels {

/// A block takes neighbouring threads of the kernel, `in_turn` for each of its own.
template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads)
    run_adding(std::uint32_t threads, std::uint32_t in_turn, Kernel kernel, Totals totals) {
  BlockTotals& own = BlockTotals::own();
  for (std::uint32_t slot = threadIdx.x; slot < BlockTotals::kSlots; slot += kBlockThreads)
    own.owners[slot] = own.lows[slot] = own.highs[slot] = 0;
  __syncthreads();
  const std::uint32_t first = blockIdx.x * kBlockThreads * in_turn;
  const std::uint32_t end = min(first + kBlockThreads * in_turn, threads);
#pragma unroll 1
  for (std::uint32_t thread = first + threadIdx.x; thread < end; thread += kBlockThreads)
    kernel(thread, totals);
  __syncthreads();
  for (std::uint32_t slot = threadIdx.x; slot < BlockTotals::kSlots; slot += kBlockThreads) {
    if (own.owners[slot] == 0) continue;
    add(totals.counters[own.owners[slot] - 1],
        std::uint64_t{own.highs[slot]} << 32 | own.lows[slot]);
  }
}

/// These two are as for the host's devices.
template <class Kernel>
void add_for_each(CudaDevice& device, std::size_t threads, std::uint32_t in_turn,
                  const Kernel& kernel, Totals totals) {
  static_assert(std::is_trivially_copyable_v<Kernel>);
  expect(threads <= std::size_t{1} << 31, "a grid's threads can be numbered in 31 bits");
  if (threads == 0) return;
  const auto count = static_cast<std::uint32_t>(threads);
  run_adding<<<(count - 1) / (kBlockThreads * in_turn) + 1, kBlockThreads, 0, device.stream()>>>(
      count, in_turn, kernel, totals);
  check_cuda(cudaGetLastError(), "start a kernel");
}
void sum_before(CudaDevice& device, std::uint64_t* values, std::size_t size);

template <class Step>
std::unique_ptr<TaskOf<Step>> OnCard<Step>::task(CudaDevice& device, const Step& step) {
  return std::make_unique<DeviceTask<CudaDevice, Step>>(device, step);
}

}  // namespace calsweep::kernels
