#include "apps/cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(std::FILE* stream, bool is_terminal)
    : stream_(stream), is_terminal_(is_terminal), next_showing_(is_terminal ? 0.5 : 5) {}

void Progress::update(std::string_view phase, double done, double now) {
  const std::scoped_lock lock(mutex_);
  if (phase != phase_ || done < done_at_beginning_) {
    phase_ = phase;
    phase_began_ = now;
    done_at_beginning_ = done;
  }
  if (now < next_showing_) return;
  // A log gets a line for each tenth more of the time so far, and one in five minutes at least.
  next_showing_ = now + (is_terminal_ ? 0.1 : std::clamp(now / 10, 10.0, 300.0));

  std::string line = fmt::format("calsweep: {} {:.0f}%", phase, std::floor(100 * done));
  if (!is_terminal_) line += fmt::format(" after {}", duration_text(now));
  const double spent = now - phase_began_;
  if (done > done_at_beginning_ && done < 1 && spent >= 0.3) {
    line += fmt::format(", about {} left",
                        duration_text(spent * (1 - done) / (done - done_at_beginning_)));
  }
  std::fputs((is_terminal_ ? "\r" + line + "\x1B[K" : line + "\n").c_str(), stream_);
  line_is_drawn_ = is_terminal_;
}

void Progress::note(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  clear();
  std::fputs(("calsweep: note: " + printable(message) + "\n").c_str(), stream_);
}

void Progress::clear() {
  const std::scoped_lock lock(mutex_);
  if (line_is_drawn_) std::fputs("\r\x1B[K", stream_);
  line_is_drawn_ = false;
}

}  // namespace calsweep::apps
