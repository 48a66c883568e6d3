#include "kernels/cpu/block_store.hpp"

#include "runtime/packing.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::kernels {
namespace {

std::uint64_t effort_of(const TermBlock& block) {
  constexpr std::uint64_t kTermsInClusterOrRun = 24;
  return block.clusters.size() +
         kTermsInClusterOrRun * (block.label_hashes.size() + block.runs.size());
}

std::uint64_t bytes_of(const TermBlock& block) {
  return block.label_hashes.capacity() * 8 + block.runs.capacity() * sizeof(TermRun) +
         (block.clusters.size() + block.digits.size()) * 2;
}

}  // namespace

void BlockStore::add(TermBlock block) {
  const std::uint64_t effort = effort_of(block);
  {
    const std::scoped_lock lock(mutex_);
    effort_ += effort;
    // A quarter of the memory is left for reading blocks back.
    if (held_bytes_ + bytes_of(block) <= budget_.terms / 4 * 3) {
      held_bytes_ += bytes_of(block);
      held_.push_back(std::move(block));
      return;
    }
  }
  const runtime::Bytes bytes =
      runtime::pack(block.label_hashes, block.runs, block.clusters, block.digits);
  const std::span<const std::byte> piece = std::as_bytes(std::span(bytes));
  const std::uint64_t offset = file_.append({&piece, 1});
  const std::scoped_lock lock(mutex_);
  spilled_.push_back({offset, bytes.size(), effort});
}

void BlockStore::read(std::uint64_t group_effort,
                      const std::function<void(std::span<const TermBlock>, double)>& take) const {
  std::uint64_t done = 0;
  const auto share = [&] { return static_cast<double>(done) / static_cast<double>(effort_); };
  for (std::size_t first = 0, end = 0; first < held_.size(); first = end) {
    for (const std::uint64_t goal = done + group_effort; end < held_.size() && done <= goal;) {
      done += effort_of(held_[end++]);
    }
    take(std::span(held_).subspan(first, end - first), share());
  }
  std::vector<TermBlock> blocks;
  for (std::size_t first = 0, end = 0; first < spilled_.size(); first = end) {
    const std::uint64_t goal = done + group_effort;
    for (std::uint64_t bytes = 0;
         end < spilled_.size() && done <= goal && bytes <= budget_.terms / 8; ++end) {
      done += spilled_[end].effort;
      bytes += spilled_[end].bytes;
    }
    blocks.resize(end - first);
    runtime::parallel_for(blocks.size(), budget_.threads, [&](std::size_t at, int) {
      runtime::Bytes bytes(spilled_[first + at].bytes, '\0');
      file_.read(spilled_[first + at].offset, std::as_writable_bytes(std::span(bytes)));
      TermBlock& block = blocks[at];
      runtime::Unpacker{bytes}(block.label_hashes, block.runs, block.clusters, block.digits);
    });
    take(blocks, share());
  }
}

}  // namespace calsweep::kernels
