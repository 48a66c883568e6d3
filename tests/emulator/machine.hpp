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

namespace calsweep::emulator {

/// One of CALSWEEP_EMULATOR_CARDS.
struct Card {
  std::string kind;
  std::size_t memory = std::size_t{80} << 30;
  std::size_t used = 0;
  std::uint64_t launches_left = ~std::uint64_t{0};  ///< Before it fails.
  cudaError_t failure = cudaSuccess;                ///< Once it has, every call returns this.
};

/// Work runs only when something waits for it, so a missing wait gives a wrong result every time.
struct Stream {
  int card = 0;
  std::deque<std::function<void()>> queue;
  std::uint64_t done = 0;

  [[nodiscard]] std::uint64_t end() const { return done + queue.size(); }
};

struct Event {
  int card = 0;
  Stream* stream = nullptr;
  std::uint64_t position = 0;
};

struct RegisteredKernel {
  const DeviceCode* code = nullptr;
  std::string name;  ///< As in the PTX.
  std::string readable_name;
  std::optional<Kernel> decoded = {};
  std::uint64_t launches = 0;
};

struct Counts {
  std::uint64_t launches = 0, waits = 0, uploaded_bytes = 0, downloaded_bytes = 0;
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
  /// Runs the stream up to `position`, and counts a wait if that takes any work.
  cudaError_t wait(Stream& stream, std::uint64_t position);
  cudaError_t wait_for_card(int card);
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
  std::map<std::uint64_t, std::pair<int, std::size_t>> allocations;  ///< The card and the bytes.
  std::map<const char*, std::size_t> pinned;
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
