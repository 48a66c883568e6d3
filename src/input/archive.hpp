// Files or arrays in, chunks of decoded rows out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/analyze.hpp"
#include "calsweep/plan.hpp"
#include "input/decode/labels.hpp"
#include "input/decode/row_chunk.hpp"
#include "input/formats/origin.hpp"
#include "input/source/column_kind.hpp"
#include "input/source/read_options.hpp"

namespace calsweep::input {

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

  /// Reads the columns of --questions that are in use, and returns the memory that they need until
  /// the archive is closed. If that is more than `most_bytes`, they are not kept.
  virtual std::uint64_t hold_questions(std::uint64_t most_bytes) = 0;

  /// Hands over every row once, or throws InputError.
  virtual ReadReport read(const ReadOptions& options, const ChunkConsumer& consume) = 0;

  /// From every part's `partial`, the report or the refusal that a read in one part would give.
  /// Until it returns, the rows that the parts handed over are not known to be sound.
  [[nodiscard]] virtual ReadReport merge(std::span<const std::string> partials) const = 0;
};

std::unique_ptr<Archive> open_archive(const Origins& origins, const InputPlan& plan,
                                      const ExtraColumns& extra);

/// The columns that every table has, without reading the rows.
std::vector<ListedColumn> list_columns(const Origins& origins, const InputPlan& plan);

}  // namespace calsweep::input
