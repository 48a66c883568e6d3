// Times the phases of a run, and passes its progress and notices to the caller.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "calsweep/analyze.hpp"
#include "runtime/profiler_range.hpp"

namespace calsweep::runtime {

class Reporter {
 public:
  Reporter(const Resources& resources, RunRecord& record)
      : resources_(resources), record_(record) {}

  /// Ends the last phase and starts this one. A phase may come many times.
  void phase(const char* name);
  void finish() { phase(nullptr); }
  /// Each is told once.
  /// It is kept in the record, and told to no one.
  void note_routine(const std::string& message) { record_.notices.push_back(message); }
  void notice(const std::string& message);

  /// The share of the phase that is done. Any thread may call. Throws StoppedEarly if that was
  /// asked for, so that no phase outlasts the request by long.
  void progress(double done);
  /// With many slices the phases repeat, so from now on only the share of slices is reported.
  void slices_done(double done);

 private:
  const Resources& resources_;
  RunRecord& record_;
  std::mutex mutex_;
  const char* phase_ = nullptr;
  std::chrono::steady_clock::time_point start_;
  std::optional<ProfilerRange> range_;
  bool by_slices_ = false;
};

}  // namespace calsweep::runtime
