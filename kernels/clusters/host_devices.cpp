#include "kernels/clusters/host_devices.hpp"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <numeric>

namespace calsweep::kernels {

void SerialGrid::sort_pairs(std::uint64_t* keys, std::uint64_t* values, std::size_t size,
                            int /*bits*/) {
  thrust::stable_sort_by_key(thrust::seq, keys, keys + size, values);
}

void sum_before(const HostMemory& /*device*/, std::uint64_t* values, std::size_t size) {
  std::exclusive_scan(values, values + size, values, std::uint64_t{0});
}

}  // namespace calsweep::kernels
