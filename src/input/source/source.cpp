#include "input/source/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/parallel.hpp"

namespace calsweep::input {

void BatchOrder::take(std::uint64_t turn, std::uint64_t next, ColumnBatch& batch,
                      const std::function<void()>& work) {
  if (!is_kept_) return work();
  batch.await_turn = [this, turn] { return turns_.await(turn); };
  turns_.take(turn, next, work);
}

void read_row_ranges(std::uint64_t rows, std::size_t batch_rows, std::uint64_t aligned_rows,
                     const ReadOptions& options, const BatchConsumer& consume,
                     const std::function<void(ColumnBatch& batch, int worker)>& fill) {
  const std::uint64_t begin = rows * options.part / options.parts;
  const std::uint64_t end = rows * (options.part + 1) / options.parts;
  if (begin == end) return;
  batch_rows = std::clamp<std::size_t>(options.chunk_rows, 1, batch_rows);
  // Long stripes seldom cut a stored chunk in two; short ones keep every worker busy.
  const std::uint64_t wanted = std::clamp<std::uint64_t>((end - begin) / 64, batch_rows,
                                                         (options.in_order ? 1 : 16) * batch_rows);
  const std::uint64_t stripe = (wanted + aligned_rows - 1) / aligned_rows * aligned_rows;
  const std::uint64_t first_stripe = begin / stripe;
  BatchOrder order(options, begin);
  const auto read_stripe = [&](std::size_t index, int worker) {
    const std::uint64_t start = (first_stripe + index) * stripe;
    const std::uint64_t stop = std::min(end, start + stripe);
    ColumnBatch batch;
    for (std::uint64_t row = std::max(begin, start); row < stop; row += batch.rows) {
      batch.first_row = row;
      batch.rows = std::min<std::uint64_t>(batch_rows, stop - row);
      batch.share = static_cast<double>(batch.rows) / static_cast<double>(end - begin);
      batch.columns.clear();
      order.take(row, row + batch.rows, batch, [&] {
        fill(batch, worker);
        consume(batch, worker);
      });
    }
  };
  runtime::parallel_for((end - 1) / stripe - first_stripe + 1, options.threads, read_stripe);
}

std::uint64_t common_length(const Source& source, std::span<const ColumnRequest> requests,
                            const std::function<std::uint64_t(std::size_t column)>& length_of) {
  const std::size_t first = requests.front().column;
  for (const ColumnRequest& request : requests) {
    if (length_of(request.column) == length_of(first)) continue;
    throw InputError(fmt::format(
        "{}: column {} has {} rows, but column {} has {}. The columns must have one length.",
        source.name, in_quotes(source.columns[first].name), length_of(first),
        in_quotes(source.columns[request.column].name), length_of(request.column)));
  }
  return length_of(first);
}

void take_warnings(const Source& source, std::vector<std::string>& warnings) {
  for (const std::string& warning : source.warnings) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

std::string place_text(bool is_text, std::uint64_t place) {
  if (is_text) return fmt::format("line {}", place);
  return fmt::format("row {} (index {})", place + 1, place);
}

}  // namespace calsweep::input
