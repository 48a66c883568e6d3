// Stands in for the CUDA backend in a build without the toolkit.
#include "calsweep/error.hpp"
#include "kernels/backend.hpp"

namespace calsweep {

GpuSurvey survey_gpus() { return {false, {}, "this build has no CUDA backend"}; }

std::unique_ptr<Backend> cuda_backend(int /*index*/, int /*threads*/) {
  throw MachineError(survey_gpus().why_none);
}

ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;

}  // namespace calsweep
