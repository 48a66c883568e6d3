#include "runtime/reporter.hpp"

#include <algorithm>

namespace calsweep::runtime {

void Reporter::phase(const char* name) {
  const auto now = std::chrono::steady_clock::now();
  range_.reset();
  if (phase_ != nullptr) {
    auto& phases = record_.phase_seconds;
    auto known = std::ranges::find_if(phases, [&](auto& entry) { return entry.first == phase_; });
    if (known == phases.end()) known = phases.emplace(known, phase_, 0);
    known->second += std::chrono::duration<double>(now - start_).count();
  }
  phase_ = name;
  start_ = now;
  if (name != nullptr) range_.emplace(name);
}

void Reporter::notice(const std::string& message) {
  if (std::ranges::count(record_.notices, message) > 0) return;
  record_.notices.push_back(message);
  if (resources_.notice) resources_.notice(message);
}

void Reporter::progress(double done) {
  const std::scoped_lock lock(mutex_);
  if (resources_.stop && resources_.stop()) {
    throw StoppedEarly(
        "Stopped on request. Run the same command again to go on from the checkpoint.");
  }
  if (resources_.progress && !by_slices_) resources_.progress(phase_, done);
}

void Reporter::slices_done(double done) {
  by_slices_ = true;
  if (resources_.progress) resources_.progress("slices", done);
}

}  // namespace calsweep::runtime
