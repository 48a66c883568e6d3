// CUB's scans, which are compiled apart from the project's kernels.
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/cub_scratch.cuh"
#include "kernels/cuda/on_card.cuh"
#include "kernels/stages/scans.hpp"

namespace calsweep::kernels {

void sum_before(CudaDevice& device, std::uint64_t* values, std::size_t size) {
  with_scratch(device, "scan", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, static_cast<int>(size),
                                         device.stream());
  });
}

void running_sums(CudaDevice& device, std::uint64_t* values, std::size_t size) {
  with_scratch(device, "scan", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, values, static_cast<int>(size),
                                         device.stream());
  });
}

}  // namespace calsweep::kernels
