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
constexpr std::uint64_t kLeastWork = 8 * kMebibyte;
constexpr std::uint64_t kBytesInCountedKey = 64;

std::size_t scaled(std::uint64_t memory, int threads, std::uint64_t bytes_for_one,
                   std::size_t most) {
  return std::clamp<std::size_t>(std::bit_floor(memory / threads / bytes_for_one), 1 << 14, most);
}

/// With no threads yet.
Budget sized_for(std::uint64_t memory, int cpus, std::uint64_t reader_bytes) {
  Budget budget;
  budget.memory = memory;
  budget.cpus = cpus;
  budget.reader_bytes = reader_bytes;
  budget.chunk_rows = chunk_rows(memory, cpus);
  budget.piece_keys = scaled(memory, cpus, 12 * kBytesInPieceKey, 1 << 21);
  budget.counted_keys = scaled(memory, cpus, 48 * kBytesInCountedKey, 1 << 18);
  return budget;
}

std::uint64_t thread_bytes(const Budget& budget) {
  return kThreadBytes + budget.reader_bytes + budget.piece_keys * kBytesInPieceKey +
         budget.counted_keys * kBytesInCountedKey;
}

/// Threads leave a third of the memory.
std::uint64_t room_for_threads(std::uint64_t memory) {
  return memory - kProgramBytes - std::max(kLeastShared, memory / 3);
}

bool holds_catalog(const Budget& budget) {
  return budget.demands.catalog == 0 ||
         (budget.demands.catalog <= budget.catalog_room() && budget.terms >= kLeastWork);
}

/// Whether the run would fit in that much, however many threads it then started.
bool would_fit(const Budget& now, Demands demands, std::uint64_t memory) {
  Budget then = sized_for(memory, now.cpus, now.reader_bytes);
  // Longer chunks take more to read, and a GPU's buffers grow with the memory.
  constexpr std::uint64_t kMostBytesInReadRow = 512;
  then.reader_bytes += std::min(now.reader_bytes / now.chunk_rows, kMostBytesInReadRow) *
                       (then.chunk_rows - now.chunk_rows);
  const std::uint64_t each = thread_bytes(then);
  const std::uint64_t aside = now.aside + memory / 64;
  if (memory < kProgramBytes + each + kLeastShared + aside) return false;
  then.fixed =
      kProgramBytes + std::max(each, std::min(each * now.cpus, room_for_threads(memory))) + aside;
  if (then.fixed >= memory) return false;
  const std::uint64_t threads = (then.fixed - kProgramBytes - aside + each - 1) / each;
  demands.catalog +=
      demands.thread_catalog * (threads - std::min<std::uint64_t>(threads, now.threads));
  then.foresee(demands);
  return demands.early <= then.early_room() && holds_catalog(then) &&
         demands.slices <= then.slices && demands.wave <= then.wave;
}

[[noreturn]] void refuse(const Budget& budget, const Demands& demands, std::string_view what) {
  std::uint64_t mebibytes = budget.memory / kMebibyte + 1;
  while (!would_fit(budget, demands, mebibytes * kMebibyte)) mebibytes += 1 + mebibytes / 50;
  throw InputError(fmt::format("{} cannot work in {} MiB of memory. Give it --memory {}M.", what,
                               budget.memory / kMebibyte, mebibytes));
}

void require(const Budget& budget, std::uint64_t Demands::*kind, std::uint64_t needed,
             std::uint64_t share, std::string_view what) {
  if (needed <= share) return;
  Demands demands = budget.demands;
  demands.*kind = std::max(demands.*kind, needed);
  refuse(budget, demands, what);
}

}  // namespace

std::size_t chunk_rows(std::uint64_t memory, int threads) {
  return scaled(memory, threads, 4096, 1 << 17);
}

Budget make_budget(std::uint64_t memory, int threads, std::uint64_t reader_bytes) {
  Budget budget = sized_for(memory, threads, reader_bytes);
  const std::uint64_t each = thread_bytes(budget);
  if (memory < kProgramBytes + each + kLeastShared) refuse(budget, {}, "This run");
  budget.threads =
      static_cast<int>(std::clamp<std::uint64_t>(room_for_threads(memory) / each, 1, threads));
  budget.fixed = kProgramBytes + budget.threads * each;
  budget.foresee({});
  return budget;
}

void Budget::set_aside(std::uint64_t bytes) {
  fixed += bytes;
  aside += bytes;
  foresee(demands);
}

void Budget::foresee(const Demands& known) {
  demands = known;
  const std::uint64_t shared = early_room();
  rows = shared * 2 / 5;
  // Rows that went to another rank have left their room behind.
  std::uint64_t spare = shared - std::min(shared, std::min(rows, 2 * known.stored) + known.catalog);
  terms = slices = wave = std::min(shared / 5, spare / 3);
  spare -= 3 * terms;
  const std::uint64_t lent = std::min(spare, known.slices - std::min(known.slices, slices));
  slices += lent;
  // The wave takes all the rest, so that it has what a refusal counted on, foreseen or not.
  wave += spare - lent;
}

void Budget::require_early(std::uint64_t needed, std::string_view what) const {
  require(*this, &Demands::early, needed, early_room(), what);
}

void Budget::require_catalog() const {
  if (!holds_catalog(*this)) refuse(*this, demands, "A study with so many labels and slices");
}

void Budget::require_slices(std::uint64_t needed, std::string_view what) const {
  require(*this, &Demands::slices, needed, slices, what);
}

void Budget::require_wave(std::uint64_t needed, std::string_view what) const {
  require(*this, &Demands::wave, needed, wave, what);
}

}  // namespace calsweep::runtime
