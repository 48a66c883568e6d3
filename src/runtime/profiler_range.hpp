// Marks a phase for NVIDIA's profilers, in a build with CUDA.
#pragma once

namespace calsweep::runtime {

/// The mark lasts as long as this lives.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name);
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange();  // NOLINT(performance-trivially-destructible): not so with CUDA.
};

}  // namespace calsweep::runtime
