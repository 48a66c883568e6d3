// Finds races between streams, with a vector clock for each piece of queued work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include "fault.hpp"

namespace calsweep::emulator {

/// For each stream, by its number, how many of its steps are sure to be done.
class Clock {
 public:
  [[nodiscard]] std::uint64_t of(std::size_t stream) const {
    return stream < steps_.size() ? steps_[stream] : 0;
  }
  void advance(std::size_t stream) {
    steps_.resize(std::max(steps_.size(), stream + 1));
    ++steps_[stream];
  }
  void follow(const Clock& other) {
    steps_.resize(std::max(steps_.size(), other.steps_.size()));
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      steps_[at] = std::max(steps_[at], other.of(at));
    }
  }

 private:
  std::vector<std::uint64_t> steps_;
};

/// A launch, copy, fill, allocation or free.
struct Step {
  std::string_view name;
  std::size_t stream = 0;
  Clock clock;  ///< It counts this step too.
};

struct ByteRange {
  std::size_t begin = std::numeric_limits<std::size_t>::max(), end = 0;

  void cover(std::size_t offset, std::size_t bytes) {
    begin = std::min(begin, offset);
    end = std::max(end, offset + bytes);
  }
  [[nodiscard]] bool overlaps(ByteRange other) const {
    return begin < other.end && other.begin < end;
  }
};

/// What a step did to an allocation. A kernel is taken to use all from its first byte to its last.
struct Footprint {
  ByteRange used, written;
};

/// The steps that have used one allocation.
class StreamHistory {
 public:
  /// Faults if the step shares bytes with one that nothing orders it after, and either writes them.
  void add(const Step& step, Footprint footprint) {
    for (const auto& [stream, uses] : uses_) {
      for (auto use = uses.rbegin(); use != uses.rend() && use->step > step.clock.of(stream);
           ++use) {
        if (footprint.written.overlaps(use->footprint.used) ||
            footprint.used.overlaps(use->footprint.written)) {
          fault("a race between streams: no event or wait orders {} and {}", use->name, step.name);
        }
      }
    }
    uses_[step.stream].push_back({step.name, step.clock.of(step.stream), footprint});
  }

 private:
  struct Use {
    std::string_view name;
    std::uint64_t step;
    Footprint footprint;
  };
  std::map<std::size_t, std::vector<Use>> uses_;  ///< By stream, in the order of their steps.
};

}  // namespace calsweep::emulator
