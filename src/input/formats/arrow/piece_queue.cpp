#include "input/formats/arrow/piece_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace calsweep::input {

PieceQueue::PieceQueue(const ArrowTable& table, std::span<const int> fields, std::uint64_t begin,
                       std::uint64_t end, std::size_t batch_rows)
    : table_(table), fields_(fields), begin_(begin), batch_rows_(batch_rows) {
  std::uint64_t start = 0;
  for (std::size_t piece = 0; piece < table.piece_rows.size(); ++piece) {
    const std::uint64_t stop = start + table.piece_rows[piece];
    if (std::max(start, begin) < std::min(stop, end)) {
      Cursor& cursor = cursors_.emplace_back();
      cursor.piece = piece;
      cursor.row = start;
      cursor.end = std::min(stop, end);
    }
    start = stop;
  }
}

void PieceQueue::work(const std::function<void(const RecordSlice&)>& consume) {
  try {
    if (shares_each_piece_) {
      for (Cursor& cursor : cursors_) drain(cursor, consume);
      return;
    }
    for (std::size_t at = next_++; at < cursors_.size(); at = next_++) drain(cursors_[at], consume);
    for (std::size_t at = cursors_.size(); at-- > 0;) drain(cursors_[at], consume);
  } catch (...) {
    failed_ = true;
    throw;
  }
}

void PieceQueue::drain(Cursor& cursor, const std::function<void(const RecordSlice&)>& consume) {
  while (const std::optional<RecordSlice> slice = take(cursor)) consume(*slice);
}

std::optional<RecordSlice> PieceQueue::take(Cursor& cursor) {
  const std::scoped_lock lock(cursor.mutex);
  if (cursor.has_failed) failed_ = true;
  while (cursor.row < cursor.end && !failed_) {
    // If its reader throws, a piece is finished, and no later one may be begun.
    const std::uint64_t end = std::exchange(cursor.end, 0);
    cursor.has_failed = true;
    if (!cursor.reader) cursor.reader = table_.open_piece(cursor.piece, fields_, batch_rows_);
    if (!cursor.records.array) cursor.records = cursor.reader();
    if (!cursor.records.array) {
      throw InputError(
          fmt::format("{} has fewer rows than it says. Copy or write it again.", table_.name));
    }
    cursor.end = end;
    cursor.has_failed = false;

    const bool is_ours = cursor.row >= begin_;
    const std::uint64_t wanted =
        is_ours ? std::min<std::uint64_t>(batch_rows_, end - cursor.row) : begin_ - cursor.row;
    const std::int64_t left = cursor.records.array->length - cursor.taken;
    RecordSlice slice = {cursor.records, cursor.taken, cursor.row,
                         std::min<std::uint64_t>(wanted, left)};
    cursor.row += slice.rows;
    cursor.taken += static_cast<std::int64_t>(slice.rows);
    if (cursor.taken == slice.records.array->length || cursor.row == end) {
      cursor.records = {};
      cursor.taken = 0;
    }
    if (cursor.row == end) cursor.reader = nullptr;
    if (is_ours && slice.rows > 0) return slice;
  }
  return std::nullopt;
}

}  // namespace calsweep::input
