#pragma once

#include "kernels/cuda/cuda_device.cuh"

namespace calsweep::kernels {

/// Each of CUB's algorithms is first called without scratch memory, to say how much it needs.
template <class Algorithm>
void with_scratch(CudaDevice& device, const char* task, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  CudaDevice::Array<char> scratch;
  check_cuda(algorithm(nullptr, bytes), task);
  check_cuda(algorithm(device.room(scratch, bytes), bytes), task);
}

}  // namespace calsweep::kernels
