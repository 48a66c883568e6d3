#include "work/profiler_range.hpp"

#ifdef CALSWEEP_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace calsweep {

#ifdef CALSWEEP_NVTX
ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }
ProfilerRange::~ProfilerRange() { nvtxRangePop(); }
#else
ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() = default;
#endif

}  // namespace calsweep
