// The project's own kernels on a GPU. They are compiled apart from Thrust's, to stricter rules.
#include "kernels/cuda/cuda_device.cuh"
#include "kernels/cuda/grid_resampler.hpp"

namespace calsweep::kernels {

std::unique_ptr<Resampler> cuda_resampler(std::uint64_t seed, int index, std::size_t memory) {
  return std::make_unique<GridResampler<CudaDevice>>(seed, index, memory);
}

}  // namespace calsweep::kernels
