// Lets threads that work side by side do one step of that work in order.
#pragma once

#include <atomic>
#include <cstdint>

namespace calsweep::runtime {

/// Turns must be handed to threads in rising order, and each must be taken.
class Turns {
 public:
  explicit Turns(std::uint64_t first = 0) : now_(first) {}

  /// Waits until all earlier work is done. False if some of it failed.
  [[nodiscard]] bool await(std::uint64_t turn) const {
    for (std::uint64_t now = now_; now < turn; now = now_) now_.wait(now);
    return now_ == turn;
  }

  /// Does `work()`, which may await its turn, and then lets the turn `next` come. Only the earliest
  /// turn's error is thrown on.
  template <class Work>
  void take(std::uint64_t turn, std::uint64_t next, const Work& work) {
    try {
      work();
    } catch (...) {
      if (!await(turn)) return;
      pass(kFailed);
      throw;
    }
    if (await(turn)) pass(next);
  }

 private:
  static constexpr std::uint64_t kFailed = UINT64_MAX;

  void pass(std::uint64_t next) {
    now_ = next;
    now_.notify_all();
  }

  std::atomic<std::uint64_t> now_;
};

}  // namespace calsweep::runtime
