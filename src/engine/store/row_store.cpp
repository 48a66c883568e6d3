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

void RowStore::shelve(std::span<const std::uint8_t> shelf_of_atom, int threads) {
  const std::size_t stride = format_.words();
  std::vector<std::vector<std::uint32_t>> copies(threads);
  runtime::parallel_for(writers_.size() * kBuckets, threads, [&](std::size_t task, int worker) {
    Writer& writer = *writers_[task / kBuckets];
    Writer::Bucket& bucket = writer.buckets_[task % kBuckets];
    const auto held = writer.held(task % kBuckets, {});
    if (held.second == 0 || held.second > kMostShelvedWords) return;
    const auto for_each_row = [&](const auto& visit) {
      writer.read({bucket.blocks, {}, {}}, held, [&](Words words) {
        for (std::size_t at = 0; at < words.size(); at += stride) {
          const Row row = format_.read(&words[at]);
          visit(row, shelf_of_atom[row.atom]);
        }
      });
    };
    // A counting sort.
    std::vector<std::size_t> places(kShelves + 1);
    for_each_row([&](const Row&, std::size_t shelf) { places[shelf + 1] += stride; });
    std::partial_sum(places.begin(), places.end(), places.begin());
    bucket.shelf_starts = places;
    std::vector<std::uint32_t>& copy = copies[worker];
    copy.resize(held.second);
    for_each_row([&](const Row& row, std::size_t shelf) {
      format_.write(row, &copy[std::exchange(places[shelf], places[shelf] + stride)]);
    });
    for (std::size_t at = 0; at < copy.size(); at += writer.block_words_) {
      std::copy_n(&copy[at], std::min(writer.block_words_, copy.size() - at),
                  bucket.blocks[at / writer.block_words_]);
    }
  });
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
