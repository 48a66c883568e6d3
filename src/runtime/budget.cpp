#include "runtime/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "calsweep/error.hpp"

namespace calsweep::runtime {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;
constexpr std::uint64_t kProgramBytes = 40 * kMebibyte;
/// A block for each bucket of both row stores, and a block of terms in the making.
constexpr std::uint64_t kThreadBytes = 24 * kMebibyte;
constexpr std::uint64_t kLeastShared = 48 * kMebibyte;
constexpr std::uint64_t kBytesInPieceKey = 128;
constexpr std::uint64_t kBytesInCountedKey = 64;

[[noreturn]] void refuse(std::uint64_t memory, std::uint64_t needed, std::string_view what) {
  throw InputError(fmt::format("{} cannot work in {} MiB of memory. Give it --memory {}M or more.",
                               what, memory / kMebibyte, needed / kMebibyte + 1));
}

std::size_t scaled(std::uint64_t memory, int threads, std::uint64_t bytes_for_one,
                   std::size_t most) {
  return std::clamp<std::size_t>(std::bit_floor(memory / threads / bytes_for_one), 1 << 14, most);
}

}  // namespace

std::size_t chunk_rows(std::uint64_t memory, int threads) {
  return scaled(memory, threads, 4096, 1 << 17);
}

Budget make_budget(std::uint64_t memory, int threads, std::uint64_t reader_bytes) {
  Budget budget;
  budget.memory = memory;
  budget.chunk_rows = chunk_rows(memory, threads);
  budget.piece_keys = scaled(memory, threads, 12 * kBytesInPieceKey, 1 << 21);
  budget.counted_keys = scaled(memory, threads, 48 * kBytesInCountedKey, 1 << 18);
  const std::uint64_t each = kThreadBytes + reader_bytes + budget.piece_keys * kBytesInPieceKey +
                             budget.counted_keys * kBytesInCountedKey;
  if (memory < kProgramBytes + each + kLeastShared) {
    // A larger budget brings larger pieces, which take an eighth of it at most.
    refuse(memory, (kProgramBytes + each + kLeastShared) * 8 / 7, "This run");
  }
  const std::uint64_t for_threads = memory - kProgramBytes - std::max(kLeastShared, memory / 3);
  budget.threads = static_cast<int>(std::clamp<std::uint64_t>(for_threads / each, 1, threads));
  budget.set_aside(kProgramBytes + budget.threads * each);
  return budget;
}

void Budget::set_aside(std::uint64_t bytes) {
  fixed += bytes;
  const std::uint64_t shared = memory - fixed;
  rows = shared * 2 / 5;
  terms = slices = wave = shared / 5;
}

void Budget::lend_to_wave(std::uint64_t stored_bytes) {
  constexpr std::uint64_t kAmpleWave = 64 * kMebibyte;
  // Rows that went to another rank have left their room behind.
  const std::uint64_t unused = rows - std::min(rows, 2 * stored_bytes);
  wave = std::max(wave, std::min(wave + unused, kAmpleWave));
}

void Budget::require(std::uint64_t needed, std::uint64_t share, std::string_view what) const {
  if (needed <= share) return;
  const double times = static_cast<double>(needed) / static_cast<double>(share);
  const auto shared = static_cast<std::uint64_t>(static_cast<double>(memory - fixed) * times);
  // With more memory more threads start, and they leave at least a third of it.
  refuse(memory, std::max(memory, 3 * shared) + fixed, what);
}

}  // namespace calsweep::runtime
