// The bootstrap's kernels on a GPU. They are compiled apart from Thrust's.
#include "kernels/cuda/cuda_device.cuh"
#include "kernels/cuda/grid_resampler.hpp"

namespace calsweep::kernels {

std::unique_ptr<Resampler> cuda_resampler(std::shared_ptr<CudaDevice> device, std::size_t memory,
                                          std::uint64_t seed, const runtime::Budget& budget,
                                          const std::filesystem::path& spill_folder) {
  return std::make_unique<GridResampler<CudaDevice>>(std::move(device), CardShares(memory), seed,
                                                     budget, spill_folder);
}

}  // namespace calsweep::kernels
