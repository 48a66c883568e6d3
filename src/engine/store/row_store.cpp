#include "engine/store/row_store.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

/// An odd number of cache lines, so that the buckets' cursors fall in different cache sets. A block
/// uses as much of it as holds whole rows.
constexpr std::size_t kBlockRoom = 1008;
constexpr std::size_t kSlabBlocks = (std::size_t{2} << 20) / (kBlockRoom * sizeof(std::uint32_t));
constexpr std::size_t kBlocksInRead = 64;
/// A larger bucket stays as it is, since ordering takes a copy.
constexpr std::size_t kMostShelvedWords = std::size_t{1} << 20;

}  // namespace

RowStore::Writer::Writer(RowFormat format, std::uint64_t memory,
                         const std::filesystem::path& spill_folder)
    : format_(format),
      block_words_(kBlockRoom / format.words() * format.words()),
      most_blocks_(kBuckets + memory / (kBlockRoom * sizeof(std::uint32_t))),
      file_(spill_folder) {}

void RowStore::Writer::open_block(std::size_t bucket) {
  if (free_.empty() && slabs_.size() * kSlabBlocks >= most_blocks_) spill();
  if (free_.empty()) {
    std::uint32_t* slab = slabs_.emplace_back().room(kSlabBlocks * kBlockRoom);
    for (std::size_t at = kSlabBlocks; at-- > 0;) free_.push_back(slab + at * kBlockRoom);
  }
  cursors_[bucket] = {free_.back(), free_.back() + block_words_};
  buckets_[bucket].blocks.push_back(free_.back());
  free_.pop_back();
}

void RowStore::Writer::spill() {
  std::vector<std::span<const std::byte>> pieces;
  std::uint64_t offset = file_.bytes();
  for (std::size_t at = 0; at < kBuckets; ++at) {
    std::vector<std::uint32_t*>& blocks = buckets_[at].blocks;
    if (blocks.size() < 2) continue;
    const std::span full(blocks.begin(), blocks.end() - 1);
    for (std::uint32_t* block : full) pieces.push_back(std::as_bytes(Words(block, block_words_)));
    buckets_[at].spilled.push_back({offset, full.size()});
    offset += full.size() * block_words_ * sizeof(std::uint32_t);
    free_.insert(free_.end(), full.begin(), full.end());
    blocks.erase(blocks.begin(), blocks.end() - 1);
  }
  file_.append(pieces);
}

void RowStore::Writer::add_rows(std::size_t bucket, Words rows) {
  if (format_.cluster) {
    const std::size_t stride = format_.without_cluster().words();
    return kernels::for_each_run(rows, format_, [&](kernels::RowRun run) {
      add_run(bucket, run.cluster, run.size, format_,
              [&](std::size_t first, std::size_t size, std::uint32_t* words) {
                std::copy_n(run.rows + first * stride, size * stride, words);
              });
    });
  }
  add_words(bucket, rows);
}

void RowStore::Writer::add_words(std::size_t bucket, Words rows) {
  Cursor& cursor = cursors_[bucket];
  while (!rows.empty()) {
    if (cursor.next == cursor.end) open_block(bucket);
    const auto words = std::min<std::size_t>(rows.size(), cursor.end - cursor.next);
    cursor.next = std::copy_n(rows.begin(), words, cursor.next);
    rows = rows.subspan(words);
  }
}

std::pair<std::size_t, std::size_t> RowStore::Writer::held(std::size_t bucket,
                                                           Shelves shelves) const {
  const Bucket& own = buckets_[bucket];
  if (!own.shelf_starts.empty())
    return {own.shelf_starts[shelves.first], own.shelf_starts[shelves.end]};
  return {0, own.blocks.size() * block_words_ - (cursors_[bucket].end - cursors_[bucket].next)};
}

void RowStore::Writer::read(const Bucket& bucket, std::pair<std::size_t, std::size_t> held,
                            const Take& take) const {
  runtime::HostArray<std::uint32_t> buffer;
  for (const Extent extent : bucket.spilled) {
    for (std::size_t first = 0; first < extent.blocks; first += kBlocksInRead) {
      const std::size_t words = std::min(kBlocksInRead, extent.blocks - first) * block_words_;
      const std::span rows(buffer.room(kBlocksInRead * block_words_), words);
      file_.read(extent.offset + first * block_words_ * sizeof(std::uint32_t),
                 std::as_writable_bytes(rows));
      take(rows);
    }
  }
  for (auto [at, end] = held; at < end;) {
    const std::size_t block = at / block_words_;
    const std::size_t size = std::min(end, (block + 1) * block_words_) - at;
    // Blocks lie far apart, where the processor would not look ahead by itself.
    for (std::size_t word = 0; word < std::min(block_words_, end - at - size); word += 16) {
      __builtin_prefetch(bucket.blocks[block + 1] + word, 0, 2);
    }
    take({bucket.blocks[block] + at % block_words_, size});
    at += size;
  }
}

RowStore::RowStore(RowFormat format, int writers, std::uint64_t memory,
                   const std::filesystem::path& spill_folder)
    : format_(format) {
  for (int worker = 0; worker < writers; ++worker) {
    writers_.push_back(std::make_unique<Writer>(format, memory / writers, spill_folder));
  }
}

std::uint64_t RowStore::spilled_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& writer : writers_) bytes += writer->file_.bytes();
  return bytes;
}

void RowStore::Writer::shelve(std::span<const std::uint8_t> shelf_of_atom) {
  const RowFormat rest = format_.without_cluster();
  const std::size_t stride = rest.words(), slot = format_.words();
  std::array<std::vector<std::uint32_t>, kShelves> copies;
  std::array<std::size_t, kShelves> sizes = {};
  for (std::size_t number = 0; number < kBuckets; ++number) {
    Bucket& bucket = buckets_[number];
    const std::size_t held_words = held(number, {}).second;
    // Runs become lone rows, which take more room. That must not make this spill.
    const std::size_t most_words = held_words + bucket.rows_beyond_slots * slot;
    const std::size_t spare_blocks =
        free_.size() + most_blocks_ - std::min(most_blocks_, slabs_.size() * kSlabBlocks);
    if (held_words == 0 || most_words > kMostShelvedWords ||
        most_words > (bucket.blocks.size() + spare_blocks) * block_words_) {
      continue;
    }
    std::size_t rows = 0;
    sizes = {};
    read({bucket.blocks, {}, {}}, {0, held_words}, [&](Words words) {
      kernels::for_each_run(words, format_, [&](kernels::RowRun run) {
        rows += run.size;
        for (const std::uint32_t* row = run.rows; row < run.rows + run.size * stride;
             row += stride) {
          const std::size_t shelf = shelf_of_atom[RowFormat{.atom = true}.read(row).atom];
          std::vector<std::uint32_t>& copy = copies[shelf];
          if (sizes[shelf] + slot > copy.size()) copy.resize(2 * (copy.size() + slot));
          std::uint32_t* words_out = &copy[std::exchange(sizes[shelf], sizes[shelf] + slot)];
          if (format_.cluster) words_out = kernels::RowRun::write_head(run.cluster, 1, words_out);
          for (std::size_t word = 0; word < stride; ++word) words_out[word] = row[word];
        }
      });
    });
    bucket.rows_beyond_slots -= rows - held_words / slot;
    free_.insert(free_.end(), bucket.blocks.rbegin(), bucket.blocks.rend());
    bucket.blocks.clear();
    cursors_[number] = {};
    std::vector<std::size_t> starts = {0};
    for (std::size_t shelf = 0; shelf < kShelves; ++shelf) {
      add_words(number, Words(copies[shelf]).first(sizes[shelf]));
      starts.push_back(held(number, {}).second);
    }
    bucket.shelf_starts = std::move(starts);
  }
}

void RowStore::shelve(std::span<const std::uint8_t> shelf_of_atom, int threads) {
  runtime::parallel_for(writers_.size(), threads,
                        [&](std::size_t at, int) { writers_[at]->shelve(shelf_of_atom); });
}

std::uint64_t RowStore::words(std::size_t bucket, Shelves shelves) const {
  std::uint64_t words = 0;
  for (const auto& writer : writers_) {
    for (const Writer::Extent extent : writer->buckets_[bucket].spilled) {
      words += extent.blocks * writer->block_words_;
    }
    const auto [first, end] = writer->held(bucket, shelves);
    words += end - first;
  }
  return words;
}

std::uint64_t RowStore::rows(std::size_t bucket, Shelves shelves) const {
  std::uint64_t rows = words(bucket, shelves) / format_.words();
  for (const auto& writer : writers_) rows += writer->buckets_[bucket].rows_beyond_slots;
  return rows;
}

std::uint64_t RowStore::bytes() const {
  std::uint64_t all = 0;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) all += words(bucket, {});
  return all * sizeof(std::uint32_t);
}

void RowStore::read(std::size_t bucket, Shelves shelves, const Take& take) const {
  for (const auto& writer : writers_) {
    writer->read(writer->buckets_[bucket], writer->held(bucket, shelves), take);
  }
}

void RowStore::drain(std::size_t bucket, const Take& take) {
  Writer& heir = *writers_[0];
  for (const auto& writer : writers_) {
    const auto held = writer->held(bucket, {});
    const Writer::Bucket drained = std::exchange(writer->buckets_[bucket], {});
    writer->cursors_[bucket] = {};
    writer->read(drained, held, take);
    heir.free_.insert(heir.free_.end(), drained.blocks.begin(), drained.blocks.end());
    // It inherits the others' right to more memory, too.
    const std::size_t kept = std::min(writer->most_blocks_, writer->slabs_.size() * kSlabBlocks);
    const std::size_t spare = std::exchange(writer->most_blocks_, kept) - kept;
    heir.most_blocks_ += spare;
  }
}

}  // namespace calsweep::engine
