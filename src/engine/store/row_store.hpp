// Rows dealt into buckets. What does not fit in memory goes to disk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/shared/row_runs.hpp"
#include "runtime/host_array.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::engine {

inline constexpr int kBucketBits = 10;
inline constexpr std::size_t kBuckets = std::size_t{1} << kBucketBits;

/// Atoms are put in shelves by their period or group, so that a batch reads only its own rows.
inline constexpr std::uint32_t kShelves = 64;
struct Shelves {
  std::uint32_t first = 0;
  std::uint32_t end = kShelves;
};

class RowStore {
 public:
  using Words = std::span<const std::uint32_t>;
  using Take = std::function<void(Words)>;

  /// One thread's rows. Each bucket fills a small block at a time.
  class Writer {
   public:
    Writer(RowFormat format, std::uint64_t memory, const std::filesystem::path& spill_folder);

    /// The format is the store's own. One that is known when this is compiled is faster.
    [[gnu::always_inline]] void add(std::size_t bucket, const Row& row, RowFormat format) {
      Cursor& cursor = cursors_[bucket];
      if (cursor.next == cursor.end) [[unlikely]] {
        open_block(bucket);
      }
      format.write(row, cursor.next);
      cursor.next += format.words();
      __builtin_prefetch(cursor.next + 16, 1, 2);
    }
    /// Rows of one cluster. `write(first, size, words)` writes some of them without the cluster.
    template <class Write>
    [[gnu::always_inline]] void add_run(std::size_t bucket, std::uint64_t cluster,
                                        std::uint32_t size, RowFormat format, const Write& write) {
      Cursor& cursor = cursors_[bucket];
      for (std::uint32_t first = 0, fitting = 0; first < size; first += fitting) {
        if (cursor.next == cursor.end) open_block(bucket);
        const auto room = static_cast<std::uint32_t>(cursor.end - cursor.next);
        fitting = std::min(size - first, kernels::RowRun::rows_in(format, room));
        write(first, fitting, kernels::RowRun::write_head(cluster, fitting, cursor.next));
        const std::uint32_t words = kernels::RowRun::words(format, fitting);
        cursor.next += words;
        buckets_[bucket].rows_beyond_slots += fitting - words / format.words();
      }
    }
    /// As they are stored.
    void add_rows(std::size_t bucket, Words rows);

   private:
    friend RowStore;
    struct Cursor {
      std::uint32_t* next = nullptr;
      std::uint32_t* end = nullptr;
    };
    struct Extent {
      std::uint64_t offset;
      std::size_t blocks;
    };
    struct Bucket {
      std::vector<std::uint32_t*> blocks;  ///< The last is the cursor's.
      std::vector<Extent> spilled;
      std::vector<std::size_t> shelf_starts;  ///< In words, once its blocks are in that order.
      std::uint64_t rows_beyond_slots = 0;    ///< Its runs hold so many more.
    };

    void open_block(std::size_t bucket);
    void spill();
    /// Rows that are no runs.
    void add_words(std::size_t bucket, Words rows);
    void shelve(std::span<const std::uint8_t> shelf_of_atom);
    /// The words in memory that may be on these shelves.
    [[nodiscard]] std::pair<std::size_t, std::size_t> held(std::size_t bucket,
                                                           Shelves shelves) const;
    void read(const Bucket& bucket, std::pair<std::size_t, std::size_t> held,
              const Take& take) const;

    RowFormat format_;
    std::size_t block_words_;
    std::size_t most_blocks_;
    std::array<Cursor, kBuckets> cursors_;
    std::array<Bucket, kBuckets> buckets_;
    std::vector<std::uint32_t*> free_;
    std::vector<runtime::HostArray<std::uint32_t>> slabs_;
    runtime::SpillFile file_;
  };

  RowStore() = default;
  RowStore(RowFormat format, int writers, std::uint64_t memory,
           const std::filesystem::path& spill_folder);

  [[nodiscard]] RowFormat format() const { return format_; }
  [[nodiscard]] Writer& writer(int worker) { return *writers_[worker]; }
  [[nodiscard]] std::uint64_t spilled_bytes() const;

  /// Orders the rows that are in memory by their atoms' shelves. No row may be added afterwards.
  void shelve(std::span<const std::uint8_t> shelf_of_atom, int threads);
  /// These two cover at least the rows on those shelves. Many threads may call at once.
  [[nodiscard]] std::uint64_t rows(std::size_t bucket, Shelves shelves = {}) const;
  void read(std::size_t bucket, Shelves shelves, const Take& take) const;
  /// In memory or on disk.
  [[nodiscard]] std::uint64_t bytes() const;
  /// Reads a bucket and empties it. Its room goes to writer 0, to which `take` may add.
  void drain(std::size_t bucket, const Take& take);

 private:
  [[nodiscard]] std::uint64_t words(std::size_t bucket, Shelves shelves) const;

  RowFormat format_;
  std::vector<std::unique_ptr<Writer>> writers_;
};

}  // namespace calsweep::engine
