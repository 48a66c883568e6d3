#include "input/formats/text/block_source.hpp"

#include <fmt/format.h>

#include <mutex>
#include <utility>

#include "runtime/parallel.hpp"

namespace calsweep::input {

BlockSource::BlockSource(const TextHead& head, const InputSettings& settings)
    : TextSource(head.path, settings), expected_rows_(head.expected_lines) {
  layout_.skipped_bytes = head.mark_bytes;
}

TextBlock BlockSource::first_block(const TextHead& head) {
  const auto rest = std::string_view(head.text).substr(layout_.skipped_bytes - head.mark_bytes);
  const RecordScan scan = scan_records(rest, layout_.dialect, layout_.row_fields);
  if (scan.swallowing_quote < scan.end) {
    refuse_swallowed_rows(layout_.first_line +
                          count_line_ends(rest.substr(0, scan.swallowing_quote)));
  }
  return {rest.substr(0, scan.end), layout_.first_line};
}

void BlockSource::learn_from(TextBlock block) {
  TextSource::learn_from(
      [&](const Slots& every, ParsedRows& rows) { make_parser(every)(block, rows); });
}

void BlockSource::refuse_swallowed_rows(std::uint64_t line) const {
  if (line == 0 || !settings_.plan.quote.empty()) return;
  refuse_line(name, line,
              "a quoted field spans lines that look like rows. If they are rows, and no field of "
              "the file is quoted, pass --quote none. If they are one field, pass --quote '\"'.");
}

SourceSize BlockSource::select(std::span<const ColumnRequest> requests) {
  assign_slots(requests);
  // A cell of one letter and its delimiter takes 16 bytes, and the vectors may be half empty.
  return {.rows = expected_rows_, .fixed_bytes = 32 * kBlockBytes};
}

void BlockSource::read(const ReadOptions& options, const BatchConsumer& consume) {
  const std::size_t batch_rows = std::clamp<std::size_t>(options.chunk_rows, 1, kBatchRows);
  const auto hand_over = [&](const TextBlock& block, const ParsedRows& rows, ColumnBatch& batch,
                             int worker) {
    batch.share = block.share * options.parts;
    batch.skipped_lines = rows.skipped_lines;
    std::size_t first = 0;
    do {
      batch.rows = std::min(batch_rows, rows.lines.size() - first);
      fill_batch(batch, rows, first);
      consume(batch, worker);
      first += batch.rows;
      batch.share = 0;
      batch.skipped_lines = {};
      batch.columns.clear();
    } while (first < rows.lines.size());
  };

  BlockReader blocks = open_blocks();
  BatchOrder order(options, options.part);
  std::mutex mutex;
  std::uint64_t next_number = 0;
  std::uint64_t failed_number = UINT64_MAX;
  std::exception_ptr failure;
  runtime::parallel_for(options.threads, options.threads, [&](std::size_t, int worker) {
    const BlockParser parse = make_parser(slots_);
    TextBlock block;
    ParsedRows rows;
    std::unique_lock lock(mutex);
    while (!failure) {
      const std::uint64_t number = next_number++;
      try {
        if (!blocks.next(block)) return;
        if (number % options.parts != static_cast<std::uint64_t>(options.part)) continue;
        lock.unlock();
        ColumnBatch batch;
        order.take(number, number + options.parts, batch, [&] {
          check_text(block.text, name, block.first_line);
          rows.reset(used_slots_);
          parse(block, rows);
          hand_over(block, rows, batch, worker);
        });
        lock.lock();
      } catch (...) {  // The earliest block's error is kept, as one thread would find it.
        if (!lock.owns_lock()) lock.lock();
        if (number < failed_number) failure = std::current_exception();
        failed_number = std::min(failed_number, number);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
  refuse_swallowed_rows(blocks.swallowing_line());
}

}  // namespace calsweep::input
