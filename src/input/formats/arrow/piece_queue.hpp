// Shares a table's rows among workers.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "input/formats/arrow/arrow_table.hpp"

namespace calsweep::input {

/// At most one batch of rows.
struct RecordSlice {
  Records records;
  std::int64_t first = 0;  ///< In `records`,
  std::uint64_t row = 0;   ///< and in the table.
  std::size_t rows = 0;
};

/// Each worker takes a piece of its own while there are any. It then helps with another's, so that
/// one huge piece is still decoded in parallel.
class PieceQueue {
 public:
  /// Of the table's rows from `begin` to `end`.
  PieceQueue(const ArrowTable& table, std::span<const int> fields, std::uint64_t begin,
             std::uint64_t end, std::size_t batch_rows);

  /// All workers then take the pieces in order, so that slices are handed out in order too.
  void share_each_piece() { shares_each_piece_ = true; }

  /// Calls `consume` until no rows are left, or a worker has thrown. Any thread may call it.
  void work(const std::function<void(const RecordSlice&)>& consume);

 private:
  struct Cursor {
    std::size_t piece = 0;
    std::uint64_t row = 0;
    std::uint64_t end = 0;
    PieceReader reader;
    Records records;
    std::int64_t taken = 0;  ///< Of the records' rows.
    bool has_failed = false;
    std::mutex mutex;
  };

  std::optional<RecordSlice> take(Cursor& cursor);
  void drain(Cursor& cursor, const std::function<void(const RecordSlice&)>& consume);

  const ArrowTable& table_;
  std::span<const int> fields_;
  std::uint64_t begin_;
  std::size_t batch_rows_;
  bool shares_each_piece_ = false;
  std::deque<Cursor> cursors_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace calsweep::input
