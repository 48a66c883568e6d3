// Two scans on any device.
#pragma once

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "kernels/clusters/host_devices.hpp"

namespace calsweep::kernels {

class CudaDevice;

/// Replaces each value by its sum with all before it.
void running_sums(CudaDevice& device, std::uint64_t* values, std::size_t size);
inline void running_sums(const HostMemory& /*device*/, std::uint64_t* values, std::size_t size) {
  std::inclusive_scan(values, values + size, values);
}

/// Lists the indices below `size` for which `holds`, and returns how many there are.
template <class Device, class Predicate>
std::uint32_t list_indices(Device& device, std::uint32_t size, const Predicate& holds,
                           std::uint32_t* list) {
  const thrust::counting_iterator<std::uint32_t> indices(0);
  const std::uint32_t* end = device.with_thrust(
      [&](auto policy) { return thrust::copy_if(policy, indices, indices + size, list, holds); });
  return static_cast<std::uint32_t>(end - list);
}

}  // namespace calsweep::kernels
