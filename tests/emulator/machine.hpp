// The state behind the CUDA runtime's functions: cards, streams, what is held, and what is counted.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device_memory.hpp"
#include "fat_binary.hpp"
#include "kernel.hpp"
#include "stream_order.hpp"
#include "warp.hpp"

namespace calsweep::emulator {

/// One of CALSWEEP_EMULATOR_CARDS.
struct Card {
  std::string kind;
  std::size_t memory = std::size_t{80} << 30;
  std::size_t used = 0;
  std::uint64_t launches_left = ~std::uint64_t{0};  ///< Before it fails.
  std::size_t most_pinned_bytes = ~std::size_t{0};  ///< In one buffer.
  std::uint64_t pins_left = ~std::uint64_t{0};
  cudaError_t failure = cudaSuccess;  ///< Once it has, every call returns this.
};

/// Work runs only when something waits for it, so a missing wait gives a wrong result every time.
struct Stream {
  /// All that was queued on a stream up to some moment.
  struct Mark {
    std::size_t stream = 0;
    std::uint64_t position = 0;
    Clock clock = {};
  };
  struct Work {
    Step step;
    std::function<void(const Step&)> run;
  };

  int card = 0;
  std::size_t number = 0;  ///< From 1 on, and never used again.
  std::deque<Work> queue = {};
  std::uint64_t done = 0;
  Clock clock = {};

  [[nodiscard]] Mark end() const { return {number, done + queue.size(), clock}; }
};

struct Event {
  int card = 0;
  Stream::Mark recorded = {};
};

struct Pool {
  int card = 0;
};

struct RegisteredKernel {
  const DeviceCode* code = nullptr;
  std::string name;  ///< As in the PTX.
  std::string readable_name;
  std::optional<Kernel> decoded = {};
  std::uint64_t launches = 0;
  Cost cost = {};
  Cost job_cost = {};  ///< On the stream that launched last.

  /// Thrust's and CUB's kernels order their blocks in ways that the race check does not know.
  [[nodiscard]] bool is_own() const {
    return !name.starts_with("_ZN3cub") && !name.starts_with("_ZN6thrust");
  }
};

struct Counts {
  std::uint64_t launches = 0, waits = 0, uploaded_bytes = 0, downloaded_bytes = 0;
  bool driver_started = false;
  std::set<int> cards_started;
  /// Spent in the runtime's functions by the process's first thread, until its last download.
  double emulating_seconds = 0;
  std::size_t peak_device_bytes = 0, peak_pinned_bytes = 0;
};

struct Machine {
  Machine();

  /// The calling thread's card. Faults if it chose none, since CUDA would then start card 0.
  Card& current_card(const char* call);
  /// Faults unless the stream is live and on the calling thread's card.
  Stream& stream_of(cudaStream_t handle, const char* call);
  /// It comes after the stream's earlier steps, and after all that the host has waited for.
  Step next_step(Stream& stream, std::string_view name) const;
  void enqueue(Stream& stream, std::string_view name, std::function<void(const Step&)> run) const;
  /// The mark's stream if it has not got there yet, or else null.
  [[nodiscard]] Stream* stream_short_of(const Stream::Mark& mark) const;
  /// Says whether that took any work.
  bool run_until(const Stream::Mark& mark);
  /// The host waits. It is counted if work was unfinished.
  cudaError_t wait(int card, const Stream::Mark& mark);
  cudaError_t wait(const Stream& stream) { return wait(stream.card, stream.end()); }
  cudaError_t wait_for_card(int card);
  void add_cost(RegisteredKernel& kernel, const Stream& stream, const Cost& cost);
  void add_time(std::chrono::duration<double> spent);
  /// Writes the counts, and faults at a leak.
  void finish() const;

  std::mutex mutex;
  std::vector<Card> cards;
  DeviceMemory memory;
  std::deque<DeviceCode> code;
  std::map<const void*, RegisteredKernel> kernels;
  std::set<Stream*> streams;
  std::set<Event*> events;
  std::set<Pool*> pools;
  std::map<std::uint64_t, std::pair<int, std::size_t>> allocations;  ///< The card and the bytes.
  std::map<const char*, std::size_t> pinned;
  std::size_t streams_made = 0, last_stream_to_launch = 0;
  Clock host_clock;  ///< One for all host threads, whose own order is not seen.
  std::optional<RaceCheck> races;
  Counts counts;
  double seconds = 0;
  bool downloaded = false;  ///< In the current call.
};

/// What CUDA keeps for each host thread.
struct ThreadState {
  int card = -1;
  cudaError_t last_error = cudaSuccess;
};
inline thread_local ThreadState this_thread;

Machine& machine();

/// Runs the body of a runtime function alone, and keeps its error for cudaGetLastError.
template <class Body>
cudaError_t runtime_call(const Body& body) {
  const std::scoped_lock lock(machine().mutex);
  const auto start = std::chrono::steady_clock::now();
  const cudaError_t status = body(machine());
  machine().add_time(std::chrono::steady_clock::now() - start);
  if (status != cudaSuccess) this_thread.last_error = status;
  return status;
}

}  // namespace calsweep::emulator
