// One host thread's copies to and from a card, through pinned memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "kernels/cuda/cuda_handles.cuh"

namespace calsweep::kernels {

/// The host fills one half of the memory while the card copies the other.
class PinnedCopier {
 public:
  /// The card must be selected. The memory must not be in use by an unfinished copy.
  PinnedCopier(int card, cudaStream_t stream, std::span<std::byte> pinned)
      : card_(card),
        stream_(stream),
        half_bytes_(pinned.size() / 2),
        halves_{Half{pinned.data(), make_event()},
                Half{pinned.data() + half_bytes_, make_event()}} {}

  /// Bytes that follow one another on the card go in one copy, so the last wait for `flush`.
  void upload(std::byte* to, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      if (filled_ == half_bytes_) change_halves();
      if (queued_ == filled_ || to != pending_to_ + (filled_ - queued_)) {
        flush();
        pending_to_ = to;
      }
      const std::size_t size = std::min(bytes.size(), half_bytes_ - filled_);
      std::memcpy(halves_[0].bytes + filled_, bytes.data(), size);
      filled_ += size;
      to += size;
      bytes = bytes.subspan(size);
    }
  }

  /// Selects the card for the calling thread, and queues what is still to be uploaded.
  void flush() {
    check_cuda(cudaSetDevice(card_), "start");
    const std::size_t first = std::exchange(queued_, filled_);
    if (first == filled_) return;
    check_cuda(cudaMemcpyAsync(pending_to_, halves_[0].bytes + first, filled_ - first,
                               cudaMemcpyHostToDevice, stream_),
               "copy");
  }

  /// Waits for all that is on the stream.
  void download(const std::byte* from, std::span<std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += 2 * half_bytes_) {
      flush();
      // The stream has finished with both halves before this copy starts.
      std::byte* const both = std::min(halves_[0].bytes, halves_[1].bytes);
      const std::size_t size = std::min(2 * half_bytes_, bytes.size() - done);
      check_cuda(cudaMemcpyAsync(both, from + done, size, cudaMemcpyDeviceToHost, stream_), "copy");
      check_cuda(cudaStreamSynchronize(stream_), "run a kernel");
      queued_ = filled_ = 0;
      std::memcpy(bytes.data() + done, both, size);
    }
  }

 private:
  struct Half {
    std::byte* bytes;
    CudaOwner<cudaEvent_t> copied;
  };

  void change_halves() {
    flush();
    check_cuda(cudaEventRecord(halves_[0].copied.get(), stream_), "copy");
    std::swap(halves_[0], halves_[1]);
    queued_ = filled_ = 0;
    check_cuda(cudaEventSynchronize(halves_[0].copied.get()), "copy");
  }

  int card_;
  cudaStream_t stream_;
  std::size_t half_bytes_;
  std::array<Half, 2> halves_;
  /// Of the first half. Bytes from `queued_` on wait to go to `pending_to_` in one copy.
  std::size_t queued_ = 0, filled_ = 0;
  std::byte* pending_to_ = nullptr;
};

}  // namespace calsweep::kernels
