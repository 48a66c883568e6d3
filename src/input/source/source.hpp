// One table in any format, as batches of the values that it stores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/error.hpp"
#include "input/source/class_rows.hpp"
#include "input/source/column.hpp"
#include "input/source/file_names.hpp"
#include "input/source/read_options.hpp"
#include "input/source/settings.hpp"
#include "runtime/turns.hpp"

namespace calsweep::input {

/// As an element: all of them, row after row in one run. The column must have `has_whole_rows`.
inline constexpr std::size_t kWholeRow = SIZE_MAX;

struct ColumnRequest {
  std::size_t column = 0;
  std::size_t element = 0;  ///< Of a matrix.
  bool is_outcome = false;  ///< Then 0 and 1 are values, even if the file calls them fill.
};

/// Consecutive rows of the selected columns.
struct ColumnBatch {
  std::size_t rows = 0;
  std::vector<Values> columns;
  std::uint64_t first_row = 0;
  std::span<const std::uint64_t> lines;          ///< In a text file: where each row starts, from 1.
  std::span<const std::uint64_t> skipped_lines;  ///< Ragged rows that were left out.
  double share = 0;                              ///< Of the source's whole work.
  std::size_t copy = 0;  ///< Numbers the batches that reshaping makes of the same stored rows.
  const ClassRows* classes = nullptr;
  /// If reading is `in_order`: waits until all earlier rows have been consumed, and returns false
  /// if that failed.
  std::function<bool()> await_turn = [] { return true; };

  /// A line of a text file, or else a row from 0.
  [[nodiscard]] std::uint64_t place(std::size_t row) const {
    return lines.empty() ? first_row + row : lines[row];
  }
};

using BatchConsumer = std::function<void(const ColumnBatch& batch, int worker)>;

/// No batch has more rows, so that its values stay in the cache while they are decoded.
inline constexpr std::size_t kBatchRows = std::size_t{1} << 16;

/// What a reader and a stage hold for each value of a whole row.
inline constexpr std::size_t kBytesInListValue = 32;
/// For whole rows of up to so many values.
inline std::size_t batch_rows_for(std::size_t widest) {
  return std::max<std::size_t>(kBatchRows / widest, 1);
}

struct SourceSize {
  std::uint64_t rows = 0;                   ///< An estimate for a text file.
  std::size_t row_bytes = 0;                ///< What a worker holds for each row of a batch,
  std::size_t fixed_bytes = 0;              ///< and besides.
  std::uint64_t most_workers = UINT64_MAX;  ///< Fewer than the threads if chunks are few.
  std::size_t batch_rows = kBatchRows;      ///< Fewer if rows are wide.
};

class Source {
 public:
  virtual ~Source() = default;

  /// Reads the whole file for columns that its first rows lack, as in JSON Lines they may.
  virtual void find_every_column() {}
  /// Learns a text column's kind and date order from its first values, unless opening did.
  virtual void sample_column(std::size_t) {}
  /// Checks that the columns can be read, and makes them the ones that `read` gives.
  virtual SourceSize select(std::span<const ColumnRequest> requests) = 0;
  /// Calls `consume` as `Archive::read` does. Where a batch ends does not depend on the threads.
  virtual void read(const ReadOptions& options, const BatchConsumer& consume) = 0;

  /// The values that the request gives for each row.
  [[nodiscard]] std::size_t width_of(const ColumnRequest& request) const {
    return request.element == kWholeRow ? columns[request.column].width : 1;
  }

  std::string name;               ///< The file's, for messages.
  std::string table;              ///< The path inside an HDF5 file.
  std::uint64_t header_line = 0;  ///< Where a CSV file names its columns.
  bool is_text = false;
  std::vector<ColumnInfo> columns;
  /// Other files that hold the selected columns.
  std::vector<std::filesystem::path> linked_files;
  std::vector<ImportedFile> imported_files;  ///< Of an archive that `import` made.
  std::vector<std::string> warnings;
};

/// Keeps a source's batches in order, if the options ask for that.
class BatchOrder {
 public:
  BatchOrder(const ReadOptions& options, std::uint64_t first)
      : is_kept_(options.in_order), turns_(first) {}

  /// `work()` fills and consumes the batch. Turns number the rows or the blocks.
  void take(std::uint64_t turn, std::uint64_t next, ColumnBatch& batch,
            const std::function<void()>& work);

 private:
  bool is_kept_;
  runtime::Turns turns_;
};

/// Divides this part's share of `rows` into batches of at most `batch_rows`, and has `fill` set the
/// columns of each. A worker takes a stripe at a time, which is a multiple of `aligned_rows`.
void read_row_ranges(std::uint64_t rows, std::size_t batch_rows, std::uint64_t aligned_rows,
                     const ReadOptions& options, const BatchConsumer& consume,
                     const std::function<void(ColumnBatch& batch, int worker)>& fill);

/// Throws unless the requested columns have one length, and returns it.
std::uint64_t common_length(const Source& source, std::span<const ColumnRequest> requests,
                            const std::function<std::uint64_t(std::size_t column)>& length_of);

/// Adds those of the source's warnings that are new. Opening, selecting and reading may each warn.
void take_warnings(const Source& source, std::vector<std::string>& warnings);

/// "line 14" or "row 13 (index 12)".
std::string place_text(bool is_text, std::uint64_t place);

}  // namespace calsweep::input
