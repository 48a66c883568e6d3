// Runs work without the GIL, shows its progress, and stops it at Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "apps/cli/progress.hpp"

namespace calsweep::python {

/// The work has a thread of its own. The caller's stays free to run Python's signal handlers, and
/// OpenMP's threads end with the work, so a forked child finds none to wait for.
class Watch {
 public:
  /// `show` is given the text of the progress, with the GIL. With `redraws` that is one line.
  explicit Watch(std::function<void(const std::string&)> show = {}, bool redraws = false);

  /// While it is set, all work is stopped, and its threads get SystemExit. The GIL guards it.
  static inline bool is_exiting = false;

  /// Call it with the GIL. Throws what the work or a signal handler did.
  void run(const std::function<void()>& work);

  /// The work calls these, from any thread.
  [[nodiscard]] bool is_stopped() const { return stopped_; }
  void throw_if_stopped() const;
  void update(std::string_view phase, double done) { progress_.update(phase, done, seconds()); }
  [[nodiscard]] double seconds() const;

 private:
  static ssize_t collect(void* watch, const char* text, std::size_t bytes);
  void show_collected();

  std::function<void(const std::string&)> show_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::string collected_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  apps::Progress progress_;
};

}  // namespace calsweep::python
