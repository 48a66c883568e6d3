#include <cub/device/device_scan.cuh>

#include "kernels/cuda/on_card.cuh"

namespace calsweep::kernels {

void sum_before(CudaDevice& device, std::uint64_t* values, std::size_t size) {
  std::size_t bytes = 0;
  const auto scan = [&](void* scratch) {
    check_cuda(cub::DeviceScan::ExclusiveSum(scratch, bytes, values, static_cast<int>(size),
                                             device.stream()),
               "scan");
  };
  scan(nullptr);  // This only says how much scratch memory it needs.
  CudaDevice::Array<char> scratch;
  scan(device.room(scratch, bytes));
}

}  // namespace calsweep::kernels
