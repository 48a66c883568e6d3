// Stands in for the CUDA backend in a build without the toolkit.
#include "calsweep/error.hpp"
#include "kernels/backend.hpp"

namespace calsweep::kernels {

GpuSurvey survey_gpus() { return {false, {}, {}, "this build has no CUDA backend"}; }

Gpu open_gpu(int /*index*/) { throw MachineError(survey_gpus().why_none); }

std::string describe_gpu(int /*index*/) { throw MachineError(survey_gpus().why_none); }

std::unique_ptr<Backend> cuda_backend(const Gpu& /*gpu*/, std::size_t /*pinned_bytes*/) {
  throw MachineError(survey_gpus().why_none);
}

}  // namespace calsweep::kernels
