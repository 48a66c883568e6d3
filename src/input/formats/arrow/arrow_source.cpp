// The one source over Arrow arrays, whether they come from memory or from a file.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "input/formats/arrow/arrow_table.hpp"
#include "input/formats/arrow/arrow_values.hpp"
#include "input/formats/arrow/pandas_index.hpp"
#include "input/formats/arrow/piece_queue.hpp"
#include "input/source/column_kind.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kArrowSampleRows = 4096;
/// Every column is sampled, in use or not. One whose first rows cost more than this stays text.
constexpr std::size_t kMostSampledBytes = std::size_t{64} << 20;
constexpr std::size_t kMostDecodedBytes = std::size_t{64} << 20;
/// Workers that share a piece are each charged its memory, so they are limited to this much.
constexpr std::size_t kSharedPieceBytes = std::size_t{128} << 20;

class ArrowSource final : public Source {
 public:
  ArrowSource(std::shared_ptr<const ArrowTable> arrays, const InputSettings& settings)
      : arrays_(std::move(arrays)),
        stored_(arrow_columns(arrays_->schema)),
        rows_(std::reduce(arrays_->piece_rows.begin(), arrays_->piece_rows.end())),
        time_name_(settings.plan.time) {
    name = arrays_->name;
    warnings = arrays_->warnings;
    if (const auto index = pandas_range_index(arrays_->schema, rows_)) {
      const auto is_namesake = [&](const ArrowColumn& column) {
        return column.info.name == index->info.name;
      };
      if (std::ranges::none_of(stored_, is_namesake)) stored_.push_back(*index);
    }
    if (stored_.size() > kMaxColumns) {
      throw InputError(fmt::format(
          "{} has {} columns, and the limit is {}. Leave out those that are not needed.", name,
          stored_.size(), kMaxColumns));
    }
    sampled_.resize(stored_.size());
    for (ArrowColumn& column : stored_) {
      if (column.info.mark == DecimalMark::unknown) column.info.mark = settings.mark;
      column.info.date_order = settings.date_order;
      if (column.is_ragged && column.info.obstacle.empty()) find_width(column, settings.plan);
      columns.push_back(column.info);
    }
  }

  void sample_column(std::size_t at) override {
    const ArrowColumn& column = stored_[at];
    if (sampled_[at] || column.info.type != "text" || !column.info.obstacle.empty()) return;
    sampled_[at] = true;
    const bool is_costly = arrays_->reader_bytes(std::span(&column.field, 1)) > kMostSampledBytes;
    if (is_costly && !alike_names(column.info.name, time_name_)) return;
    std::vector<std::string> sample;
    ArrowBuffer buffer;
    scan(column, kArrowSampleRows, [&](const ArrowPlaces& places) {
      const auto texts =
          labels_of(arrow_values(places, column, false, buffer), column.info, buffer);
      for (const std::string_view text : texts) sample.emplace_back(text.substr(0, 100));
    });
    learn_from_sample(columns[at], std::vector<std::string_view>(sample.begin(), sample.end()));
  }

  SourceSize select(std::span<const ColumnRequest> requests) override {
    requests_.assign(requests.begin(), requests.end());
    fields_.clear();
    SourceSize size = {.rows = rows_};
    std::size_t widest = 1;
    for (const ColumnRequest& request : requests) {
      fields_.push_back(stored_[request.column].field);
      size.row_bytes += arrow_row_bytes(stored_[request.column]) * width_of(request);
      widest = std::max(widest, width_of(request));
    }
    std::ranges::sort(fields_);
    fields_.erase(std::unique(fields_.begin(), fields_.end()), fields_.end());
    size.fixed_bytes = arrays_->reader_bytes(fields_);
    if (size.fixed_bytes > 0) {
      size.most_workers = std::max<std::size_t>(arrays_->piece_rows.size(), 1) *
                          std::max<std::size_t>(kSharedPieceBytes / size.fixed_bytes, 1);
    }
    most_workers_ = size.most_workers;
    size.batch_rows = batch_rows_ = std::bit_floor(std::clamp<std::size_t>(
        kMostDecodedBytes / (size.row_bytes + 1), 1, batch_rows_for(widest)));
    return size;
  }

  void read(const ReadOptions& options, const BatchConsumer& consume) override {
    const std::uint64_t begin = rows_ * options.part / options.parts;
    const std::uint64_t end = rows_ * (options.part + 1) / options.parts;
    const std::size_t batch_rows = std::clamp<std::size_t>(options.chunk_rows, 1, batch_rows_);
    PieceQueue queue(*arrays_, fields_, begin, end, batch_rows);
    if (options.in_order) queue.share_each_piece();
    BatchOrder order(options, begin);
    const std::uint64_t batches = (end - begin + batch_rows - 1) / batch_rows;
    const auto workers = std::min<std::uint64_t>({most_workers_, batches, 0UL + options.threads});
    runtime::parallel_for(workers, options.threads, [&](std::size_t, int worker) {
      std::vector<ArrowBuffer> buffers(requests_.size());
      ArrowPlaces places;
      ColumnBatch batch;
      queue.work([&](const RecordSlice& slice) {
        batch.first_row = slice.row;
        batch.rows = slice.rows;
        batch.share = static_cast<double>(slice.rows) / static_cast<double>(end - begin);
        batch.columns.clear();
        order.take(slice.row, slice.row + slice.rows, batch, [&] {
          for (std::size_t at = 0; at < requests_.size(); ++at)
            batch.columns.push_back(values_of(slice, requests_[at], places, buffers[at]));
          consume(batch, worker);
        });
      });
    });
  }

 private:
  void find_places(const RecordSlice& slice, std::size_t field, const ArrowColumn& column,
                   std::size_t element, ArrowPlaces& places) const {
    try {
      places.find({*slice.records.array, *slice.records.fields[field], slice.first, slice.rows},
                  column, element);
    } catch (const std::out_of_range& error) {
      throw InputError(fmt::format("{}: column {} is damaged: {}. Copy or write it again.", name,
                                   in_quotes(column.info.name), error.what()));
    }
  }

  Values values_of(const RecordSlice& slice, const ColumnRequest& request, ArrowPlaces& places,
                   ArrowBuffer& buffer) const {
    const ArrowColumn& column = stored_[request.column];
    if (column.range) {
      const auto [start, step] = *column.range;
      buffer.integers.resize(slice.rows);
      for (std::size_t row = 0; row < slice.rows; ++row)
        buffer.integers[row] = start + (slice.row + row) * step;
      return buffer.integers;
    }
    const std::size_t field = std::ranges::lower_bound(fields_, column.field) - fields_.begin();
    find_places(slice, field, column, request.element, places);
    if (const auto [row, length] = places.longest_list();
        std::cmp_greater(length, column.info.width)) {
      throw InputError(fmt::format(
          "{}, column {}, {}: the list has {} values, but the first rows have {}. Pad the shorter "
          "lists, or store each value in a column of its own.",
          name, in_quotes(column.info.name), place_text(false, slice.row + row), length,
          column.info.width));
    }
    return arrow_values(places, column, request.is_outcome, buffer);
  }

  /// Visits the column's first rows, in order.
  void scan(const ArrowColumn& column, std::uint64_t rows,
            const std::function<void(const ArrowPlaces&)>& visit) const {
    ArrowPlaces places;
    PieceQueue(*arrays_, std::span(&column.field, 1), 0, rows, std::min(rows, kBatchRows))
        .work([&](const RecordSlice& slice) {
          find_places(slice, 0, column, 0, places);
          visit(places);
        });
  }

  /// A file's list may be an embedding that nothing uses, so only the probabilities are read
  /// through.
  void find_width(ArrowColumn& column, const InputPlan& plan) const {
    const bool is_forecast = alike_names(split_index(plan.probability).name, column.info.name);
    scan(column, arrays_->is_in_memory || is_forecast ? rows_ : kArrowSampleRows,
         [&](const ArrowPlaces& places) {
           column.info.width =
               std::max<std::size_t>(column.info.width, places.longest_list().length);
         });
  }

  std::shared_ptr<const ArrowTable> arrays_;
  std::vector<ArrowColumn> stored_;
  std::uint64_t rows_;
  std::string time_name_;
  std::vector<bool> sampled_;
  std::vector<ColumnRequest> requests_;
  std::vector<int> fields_;
  std::uint64_t most_workers_ = 1;
  std::size_t batch_rows_ = kBatchRows;
};

}  // namespace

std::unique_ptr<Source> open_arrow_source(std::shared_ptr<const ArrowTable> table,
                                          const InputSettings& settings) {
  return std::make_unique<ArrowSource>(std::move(table), settings);
}

}  // namespace calsweep::input
