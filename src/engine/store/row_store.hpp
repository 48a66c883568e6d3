// Rows of a few 32-bit words, dealt into buckets. What does not fit in memory goes to disk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/host_array.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::engine {

inline constexpr int kBucketBits = 10;
inline constexpr std::size_t kBuckets = std::size_t{1} << kBucketBits;

class RowStore {
 public:
  using Words = std::span<const std::uint32_t>;

  /// One thread's rows. Each bucket fills a small block at a time.
  class Writer {
   public:
    Writer(std::uint64_t memory, const std::filesystem::path& spill_folder);

    template <std::size_t Count>
    void add(std::size_t bucket, const std::array<std::uint32_t, Count>& row) {
      Cursor& cursor = cursors_[bucket];
      if (cursor.next == cursor.end) [[unlikely]] {
        open_block(bucket);
      }
      std::memcpy(cursor.next, row.data(), sizeof row);
      cursor.next += Count;
    }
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

    void open_block(std::size_t bucket);
    void spill();
    void read(std::span<const Extent> spilled, std::span<std::uint32_t* const> full, Cursor cursor,
              const std::function<void(Words)>& take) const;

    std::size_t most_blocks_;
    std::array<Cursor, kBuckets> cursors_;
    std::array<std::vector<std::uint32_t*>, kBuckets> full_;
    std::array<std::vector<Extent>, kBuckets> spilled_;
    std::vector<std::uint32_t*> free_;
    std::vector<runtime::HostArray<std::uint32_t>> slabs_;
    runtime::SpillFile file_;
  };

  RowStore() = default;
  RowStore(std::size_t words, int writers, std::uint64_t memory,
           const std::filesystem::path& spill_folder);

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] Writer& writer(int worker) { return *writers_[worker]; }
  [[nodiscard]] std::uint64_t rows(std::size_t bucket) const;
  [[nodiscard]] std::uint64_t spilled_bytes() const;

  /// Hands over a bucket's rows, a few at a time. Many threads may read at once.
  void read(std::size_t bucket, const std::function<void(Words)>& take) const;
  /// Reads a bucket and empties it. Its room goes to writer 0, to which `take` may add.
  void drain(std::size_t bucket, const std::function<void(Words)>& take);

 private:
  std::size_t words_ = 1;
  std::vector<std::unique_ptr<Writer>> writers_;
};

}  // namespace calsweep::engine
