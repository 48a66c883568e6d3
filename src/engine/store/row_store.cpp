#include "engine/store/row_store.hpp"

#include <algorithm>
#include <utility>

namespace calsweep::engine {
namespace {

/// Holds whole rows of one to four words, and is an odd number of cache lines, so that the
/// buckets' cursors fall in different cache sets.
constexpr std::size_t kBlockWords = 1008;
constexpr std::size_t kBlockBytes = kBlockWords * sizeof(std::uint32_t);
constexpr std::size_t kSlabBlocks = (std::size_t{2} << 20) / kBlockBytes;
constexpr std::size_t kBlocksInRead = 64;

}  // namespace

RowStore::Writer::Writer(std::uint64_t memory, const std::filesystem::path& spill_folder)
    : most_blocks_(kBuckets + memory / kBlockBytes), file_(spill_folder) {}

void RowStore::Writer::open_block(std::size_t bucket) {
  Cursor& cursor = cursors_[bucket];
  if (cursor.end != nullptr) full_[bucket].push_back(cursor.end - kBlockWords);
  if (free_.empty() && slabs_.size() * kSlabBlocks >= most_blocks_) spill();
  if (free_.empty()) {
    std::uint32_t* slab = slabs_.emplace_back().room(kSlabBlocks * kBlockWords);
    for (std::size_t at = kSlabBlocks; at-- > 0;) free_.push_back(slab + at * kBlockWords);
  }
  cursor = {free_.back(), free_.back() + kBlockWords};
  free_.pop_back();
}

void RowStore::Writer::spill() {
  std::vector<std::span<const std::byte>> pieces;
  for (const auto& blocks : full_) {
    for (std::uint32_t* block : blocks) pieces.push_back(std::as_bytes(Words(block, kBlockWords)));
  }
  std::uint64_t offset = file_.append(pieces);
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
    auto& blocks = full_[bucket];
    if (!blocks.empty()) spilled_[bucket].push_back({offset, blocks.size()});
    offset += blocks.size() * kBlockBytes;
    free_.insert(free_.end(), blocks.begin(), blocks.end());
    blocks.clear();
  }
}

void RowStore::Writer::add_rows(std::size_t bucket, Words rows) {
  Cursor& cursor = cursors_[bucket];
  while (!rows.empty()) {
    if (cursor.next == cursor.end) open_block(bucket);
    const auto words = std::min<std::size_t>(rows.size(), cursor.end - cursor.next);
    cursor.next = std::copy_n(rows.begin(), words, cursor.next);
    rows = rows.subspan(words);
  }
}

RowStore::RowStore(std::size_t words, int writers, std::uint64_t memory,
                   const std::filesystem::path& spill_folder)
    : words_(words) {
  for (int worker = 0; worker < writers; ++worker) {
    writers_.push_back(std::make_unique<Writer>(memory / writers, spill_folder));
  }
}

std::uint64_t RowStore::rows(std::size_t bucket) const {
  std::uint64_t words = 0;
  for (const auto& writer : writers_) {
    for (const Writer::Extent extent : writer->spilled_[bucket]) {
      words += extent.blocks * kBlockWords;
    }
    const Writer::Cursor cursor = writer->cursors_[bucket];
    words += writer->full_[bucket].size() * kBlockWords;
    if (cursor.end != nullptr) words += kBlockWords - (cursor.end - cursor.next);
  }
  return words / words_;
}

std::uint64_t RowStore::spilled_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& writer : writers_) bytes += writer->file_.bytes();
  return bytes;
}

void RowStore::Writer::read(std::span<const Extent> spilled, std::span<std::uint32_t* const> full,
                            Cursor cursor, const std::function<void(Words)>& take) const {
  runtime::HostArray<std::uint32_t> buffer;
  for (const Extent extent : spilled) {
    for (std::size_t first = 0; first < extent.blocks; first += kBlocksInRead) {
      const std::size_t words = std::min(kBlocksInRead, extent.blocks - first) * kBlockWords;
      const std::span rows(buffer.room(kBlocksInRead * kBlockWords), words);
      file_.read(extent.offset + first * kBlockBytes, std::as_writable_bytes(rows));
      take(rows);
    }
  }
  for (std::size_t at = 0; at < full.size(); ++at) {
    // Blocks lie far apart, where the processor would not look ahead by itself.
    for (std::size_t word = 0; at + 1 < full.size() && word < kBlockWords; word += 16) {
      __builtin_prefetch(full[at + 1] + word, 0, 2);
    }
    take({full[at], kBlockWords});
  }
  if (cursor.end != nullptr) take({cursor.end - kBlockWords, cursor.next});
}

void RowStore::read(std::size_t bucket, const std::function<void(Words)>& take) const {
  for (const auto& writer : writers_) {
    writer->read(writer->spilled_[bucket], writer->full_[bucket], writer->cursors_[bucket], take);
  }
}

void RowStore::drain(std::size_t bucket, const std::function<void(Words)>& take) {
  Writer& heir = *writers_[0];
  for (const auto& writer : writers_) {
    const auto full = std::exchange(writer->full_[bucket], {});
    const Writer::Cursor cursor = std::exchange(writer->cursors_[bucket], {});
    writer->read(std::exchange(writer->spilled_[bucket], {}), full, cursor, take);
    heir.free_.insert(heir.free_.end(), full.begin(), full.end());
    if (cursor.end != nullptr) heir.free_.push_back(cursor.end - kBlockWords);
    // It inherits the others' right to more memory, too.
    const std::size_t held = std::min(writer->most_blocks_, writer->slabs_.size() * kSlabBlocks);
    const std::size_t spare = std::exchange(writer->most_blocks_, held) - held;
    heir.most_blocks_ += spare;
  }
}

}  // namespace calsweep::engine
