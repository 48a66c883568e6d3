// Progress and notes on stderr: one line redrawn on a terminal, and occasional lines in a log.
#pragma once

#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>

namespace calsweep::apps {

class Progress {
 public:
  Progress(std::FILE* stream, bool is_terminal);
  ~Progress() { clear(); }

  /// `done` is the share of the phase, and `now` the seconds since the run began. A short run
  /// shows nothing.
  void update(std::string_view phase, double done, double now);
  void note(std::string_view message);
  /// Takes the line off a terminal.
  void clear();

 private:
  std::FILE* stream_;
  bool is_terminal_;
  std::recursive_mutex mutex_;
  bool line_is_drawn_ = false;
  double next_showing_;
  std::string phase_;
  double phase_began_ = 0;
  double done_at_beginning_ = 0;  ///< Not 0 when a run goes on from a checkpoint.
};

}  // namespace calsweep::apps
