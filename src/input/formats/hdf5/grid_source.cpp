// Reads a grid's cells in order, and repeats the arrays that lack some of its dimensions.
#include <algorithm>
#include <cstring>

#include "core/scrambled.hpp"
#include "input/formats/hdf5/dataset_reader.hpp"
#include "input/formats/hdf5/grid.hpp"
#include "input/formats/hdf5/library.hpp"

namespace calsweep::input {
namespace {

constexpr std::uint64_t kValuesInWindow = 1 << 16;
constexpr std::uint64_t kMostHashedLabels = 1 << 20;

std::uint64_t hash_of_text(std::uint64_t hash, std::string_view text) {
  for (const char letter : text) hash = scrambled(hash + static_cast<unsigned char>(letter));
  return hash;
}

/// Sets `sums` for the cells from `first` on: over the dimensions, `term(axis, index)`.
void sum_over_axes(std::span<const Dimension> dimensions, std::uint64_t first,
                   std::span<std::int64_t> sums, const auto& term) {
  const std::size_t last = dimensions.size() - 1;
  std::vector<std::uint64_t> index(dimensions.size());
  for (std::size_t axis = last + 1; axis-- > 0; first /= dimensions[axis].length)
    index[axis] = first % dimensions[axis].length;
  for (std::size_t row = 0; row < sums.size();) {
    std::uint64_t outer = 0;
    for (std::size_t axis = 0; axis < last; ++axis) outer += term(axis, index[axis]);
    const std::size_t end = std::min(sums.size(), row + dimensions[last].length - index[last]);
    for (std::uint64_t at = std::exchange(index[last], 0); row < end; ++row, ++at)
      sums[row] = static_cast<std::int64_t>(outer + term(last, at));
    for (std::size_t axis = last; axis-- > 0 && ++index[axis] == dimensions[axis].length;)
      index[axis] = 0;
  }
}

/// A selected column. An array is read through a window of its cells.
struct Use {
  ColumnRequest request;
  const GridColumn* column;
  std::optional<DatasetReader> reader = std::nullopt;
  std::size_t width = 1;  ///< The values that it gives for each row.
  bool is_in_grid_order = false;
  bool has_list_in_window = false;
  std::uint64_t window_cells = 0;
};

/// One thread's memory for a Use.
struct Window {
  DatasetReader::Scratch scratch;
  std::span<const char> bytes;
  std::uint64_t first = 0, cells = 0;
  std::vector<std::int64_t> places;
  std::vector<char> gathered;
  ValueBuffer buffer;
};

/// `Bytes` is the size of a value, or 0 for any.
template <std::size_t Bytes>
void gather(const Use& use, std::size_t first_item, std::size_t items, Window& window) {
  const std::size_t bytes = Bytes > 0 ? Bytes : use.reader->row_bytes();
  const std::uint64_t element = use.request.element == kWholeRow ? 0 : use.request.element;
  for (std::size_t row = 0; row < window.places.size(); ++row) {
    for (std::size_t item = first_item; item < first_item + items; ++item) {
      const std::uint64_t cell = window.places[row] + (element + item) * use.column->list_stride;
      if (cell - window.first >= window.cells) [[unlikely]] {
        window.first = cell / use.window_cells * use.window_cells;
        window.cells = std::min(use.window_cells, use.reader->shape().rows - window.first);
        window.bytes = use.reader->read(window.first, window.cells, window.scratch);
      }
      std::memcpy(&window.gathered[(row * use.width + item) * bytes],
                  &window.bytes[(cell - window.first) * bytes], bytes);
    }
  }
}

class GridSource final : public Source {
 public:
  GridSource(std::shared_ptr<runtime::Hdf5Handle> file, const std::string& file_name, Grid grid,
             const InputSettings& settings)
      : file_(std::move(file)), grid_(std::move(grid)), fill_unwritten_(settings.fill_unwritten) {
    name = file_name;
    for (const GridColumn& column : grid_.columns) columns.push_back(column.stored.info);
  }

  void sample_column(std::size_t column) override {
    sample_text(file_->get(), grid_.columns[column].stored, columns[column]);
  }

  SourceSize select(std::span<const ColumnRequest> requests) override {
    StorageFindings findings;
    findings.accepts_unwritten = fill_unwritten_;
    uses_.clear();
    std::size_t widest = 1;
    for (const ColumnRequest& request : requests) {
      Use& use = uses_.emplace_back(Use{request, &grid_.columns[request.column]});
      const StoredColumn& stored = use.column->stored;
      use.width = width_of(request);
      widest = std::max(widest, use.width);
      if (use.column->kind == GridColumn::Kind::question) hash_coordinates(*use.column, findings);
      if (use.column->kind != GridColumn::Kind::array) continue;
      use.reader.emplace(file_->get(), stored.dataset, dataset_subject(name, stored.dataset.path),
                         &findings);
    }
    linked_files = std::move(findings.files);
    warnings = std::move(findings.warnings);
    batch_rows_ = batch_rows_for(widest);
    SourceSize size = {.rows = grid_.cells, .batch_rows = batch_rows_};
    for (Use& use : uses_) {
      size.row_bytes += use.width * kBytesInListValue + sizeof(std::int64_t);
      if (!use.reader) continue;
      choose_window(use);
      size.fixed_bytes += use.reader->decoding_bytes() + use.window_cells * use.reader->row_bytes();
    }
    return size;
  }

  void read(const ReadOptions& options, const BatchConsumer& consume) override {
    std::vector<std::vector<Window>> windows(options.threads);
    const Use& first = uses_[0];
    const std::uint64_t aligned =
        first.reader && first.is_in_grid_order ? first.reader->chunk_rows() / first.width : 1;
    read_row_ranges(grid_.cells, batch_rows_, std::max<std::uint64_t>(aligned, 1), options, consume,
                    [&](ColumnBatch& batch, int worker) {
                      windows[worker].resize(uses_.size());
                      for (std::size_t at = 0; at < uses_.size(); ++at)
                        batch.columns.push_back(values_of(uses_[at], batch, windows[worker][at]));
                    });
  }

 private:
  /// A question is known by its coordinates, so that it is the same one in another file.
  void hash_coordinates(const GridColumn& question, StorageFindings& findings) {
    coordinate_hashes_.assign(grid_.dimensions.size(), {});
    for (std::size_t axis = 0; axis < grid_.dimensions.size(); ++axis) {
      const Dimension& dimension = grid_.dimensions[axis];
      for (const GridColumn& column : grid_.columns) {
        const StoredColumn& stored = column.stored;
        if (question.strides[axis] == 0 || stored.info.name != dimension.name ||
            stored.dimensions.size() != 1 || !stored.info.obstacle.empty() ||
            dimension.length > kMostHashedLabels)
          continue;
        for (const std::string& label :
             read_labels(file_->get(), stored, dimension.length, &findings))
          coordinate_hashes_[axis].push_back(hash_of_text(0, dimension.name + '=' + label) >> 8);
      }
    }
  }

  void choose_window(Use& use) const {
    const GridColumn& column = *use.column;
    std::uint64_t step = use.width, inner = 0;
    bool is_transposed = false;
    use.is_in_grid_order = column.list_stride == (use.request.element == kWholeRow ? 1 : 0);
    for (std::size_t axis = grid_.dimensions.size(); axis-- > 0;) {
      use.is_in_grid_order &= column.strides[axis] == step;
      step *= grid_.dimensions[axis].length;
      is_transposed |= column.strides[axis] != 0 && column.strides[axis] < inner;
      inner = std::max(inner, column.strides[axis]);
    }
    // Whole lists must lie in one window, or else each item is gathered by itself.
    const std::uint64_t block = std::max<std::uint64_t>(column.list_stride * use.width, 1);
    const std::uint64_t wanted = std::max(kValuesInWindow, batch_rows_ * use.width);
    use.has_list_in_window = block <= wanted;
    use.window_cells = use.has_list_in_window ? wanted / block * block : batch_rows_;
    // Strings last only as long as their window.
    if (is_transposed || column.stored.encoding == Encoding::variable_text)
      use.window_cells = use.reader->shape().rows;
  }

  Values values_of(const Use& use, const ColumnBatch& batch, Window& window) const {
    const GridColumn& column = *use.column;
    const auto decoded = [&](std::span<const char> bytes) {
      return decode_values(column.stored, 0, use.request.is_outcome, bytes, use.reader->row_bytes(),
                           window.buffer);
    };
    if (use.is_in_grid_order) {
      return decoded(
          use.reader->read(batch.first_row * use.width, batch.rows * use.width, window.scratch));
    }
    window.places.resize(batch.rows);
    if (column.kind == GridColumn::Kind::question) {
      sum_over_axes(grid_.dimensions, batch.first_row, window.places,
                    [&](std::size_t axis, std::uint64_t index) -> std::uint64_t {
                      if (column.strides[axis] == 0) return 0;
                      if (!coordinate_hashes_[axis].empty()) return coordinate_hashes_[axis][index];
                      return scrambled(index * H5S_MAX_RANK + axis) >> 8;
                    });
      return window.places;
    }
    sum_over_axes(
        grid_.dimensions, batch.first_row, window.places,
        [&](std::size_t axis, std::uint64_t index) { return index * column.strides[axis]; });
    if (!use.reader) return window.places;
    const std::size_t bytes = use.reader->row_bytes();
    window.gathered.resize(batch.rows * use.width * bytes);
    const auto take = bytes == 1   ? gather<1>
                      : bytes == 4 ? gather<4>
                      : bytes == 8 ? gather<8>
                                   : gather<0>;
    const std::size_t items = use.has_list_in_window ? use.width : 1;
    for (std::size_t item = 0; item < use.width; item += items) take(use, item, items, window);
    return decoded(window.gathered);
  }

  std::shared_ptr<runtime::Hdf5Handle> file_;
  Grid grid_;
  bool fill_unwritten_;
  std::vector<Use> uses_;
  std::vector<std::vector<std::uint64_t>> coordinate_hashes_;  ///< [axis][index], where known.
  std::size_t batch_rows_ = kBatchRows;
};

}  // namespace

std::unique_ptr<Source> open_grid_source(std::shared_ptr<runtime::Hdf5Handle> file,
                                         const std::string& file_name, Grid grid,
                                         const InputSettings& settings) {
  return std::make_unique<GridSource>(std::move(file), file_name, std::move(grid), settings);
}

}  // namespace calsweep::input
