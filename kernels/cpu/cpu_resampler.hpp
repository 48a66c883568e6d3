// Deals tiles of replicates to the CPU's threads.
#pragma once

#include "kernels/backend.hpp"

namespace calsweep::kernels {

std::unique_ptr<Resampler> cpu_resampler(std::uint64_t seed, const runtime::Budget& budget,
                                         const std::filesystem::path& spill_folder);

}  // namespace calsweep::kernels
