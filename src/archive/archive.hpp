// Files or arrays in, chunks of decoded rows out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calsweep/analyze.hpp"
#include "calsweep/forecasts.hpp"
#include "calsweep/plan.hpp"
#include "kernels/forecast_key.hpp"

namespace calsweep {

/// Microseconds since 1970-01-01 UTC.
using Time = std::int64_t;
inline constexpr Time kNoTime = std::numeric_limits<Time>::min();

/// A number in units of 1e-9, rounded as a probability is. Its size is at most 1e19.
using Decimal = Int128;
inline constexpr Decimal kNoDecimal = -(Decimal{1} << 126);

/// Labels as codes into a list that holds for one chunk. A missing label is the empty text.
struct LabelColumn {
  std::vector<std::uint32_t> codes;
  std::vector<std::string> texts;
};

/// Columns to read beside the probability, the outcome and the cluster.
struct ExtraColumns {
  std::vector<std::string> labels;
  std::vector<std::string> times;
  std::vector<std::string> decimals;
  bool refuse_missing_time = false;  ///< In the first of `times`.
};

/// Consecutive rows. Missing and invalid rows are there too, with their keys.
struct RowChunk {
  std::vector<ForecastKey> keys;
  /// `hash_label` of each row's label; empty without clusters.
  std::vector<std::uint64_t> clusters;
  std::vector<LabelColumn> labels;  ///< These three are in the order of `ExtraColumns`.
  std::vector<std::vector<Time>> times;
  std::vector<std::vector<Decimal>> decimals;
};

/// XXH3-64 of the text, seed 0. Bootstrap weights are keyed by it, so it never changes.
std::uint64_t hash_label(std::string_view text);

struct ReadOptions {
  int threads = 1;
  std::size_t chunk_rows = std::size_t{1} << 17;  ///< No chunk has more rows.
  /// Called with the share of the input that has been read, from one thread at a time.
  std::function<void(double)> progress;
  /// Read only share `part` of `parts` disjoint shares of the rows; see `Archive::merge`.
  int part = 0;
  int parts = 1;
};

struct ReadReport {
  std::vector<InputRecord> inputs;
  std::uint64_t rounded_values = 0;  ///< Probabilities that the rounding policy changed.
  std::vector<std::string> warnings;
  /// Of a read in several parts, only this is filled in: bytes for `Archive::merge`. Every part's
  /// has the same size.
  std::string partial;
};

/// Takes a chunk, and may change it. Called from many threads at once and in any order; `worker`
/// is below `ReadOptions::threads`, and no two calls share one at the same time.
using ChunkConsumer = std::function<void(RowChunk& chunk, int worker)>;

/// Rows from anywhere. Opening checks all that can be checked without reading the rows.
class Archive {
 public:
  virtual ~Archive() = default;

  /// The column that holds the clusters, or the empty text if rows are independent.
  [[nodiscard]] virtual std::string cluster_column() const = 0;
  /// Exact where the format says; else an estimate.
  [[nodiscard]] virtual std::uint64_t expected_rows() const = 0;
  /// The most memory that `read` holds at once with these options, its chunks included.
  [[nodiscard]] virtual std::size_t read_bytes(const ReadOptions& options) const = 0;

  /// Hands over every row once, or throws InputError.
  virtual ReadReport read(const ReadOptions& options, const ChunkConsumer& consume) = 0;

  /// From every part's `partial`, the report or the refusal that a read in one part would give.
  /// Until it returns, the rows that the parts handed over are not known to be sound.
  [[nodiscard]] virtual ReadReport merge(std::span<const std::string> partials) const = 0;
};

std::unique_ptr<Archive> open_archive(std::span<const std::filesystem::path> files,
                                      const InputPlan& plan, const ExtraColumns& extra);
/// The arrays must outlive the archive.
std::unique_ptr<Archive> open_archive(const Forecasts& arrays, const InputPlan& plan,
                                      const ExtraColumns& extra);

/// What a column holds. A column of a text file is a number or a time if its first values all are.
/// Any column can be read as labels, and a number as a time.
enum class ColumnKind { text, number, time };

struct ListedColumn {
  std::string name;
  ColumnKind kind = ColumnKind::text;
};

/// The columns that every file has, without reading the rows.
std::vector<ListedColumn> list_columns(std::span<const std::filesystem::path> files,
                                       const InputPlan& plan);
std::vector<ListedColumn> list_columns(const Forecasts& arrays, const InputPlan& plan);

/// The kind of the column that a user means by `name`, as in "Time" or "proba[1]", if there is one.
std::optional<ColumnKind> kind_of(std::span<const ListedColumn> columns, std::string_view name);

}  // namespace calsweep
