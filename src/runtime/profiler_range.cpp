#include "runtime/profiler_range.hpp"

#ifdef CALSWEEP_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace calsweep::runtime {

#ifdef CALSWEEP_NVTX
ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }
#else
ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;
#endif

}  // namespace calsweep::runtime
