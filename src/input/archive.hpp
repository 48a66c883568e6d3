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
#include "input/checksum.hpp"
#include "input/decode/labels.hpp"
#include "input/decode/row_chunk.hpp"
#include "input/formats/origin.hpp"
#include "input/reshape/reshaper.hpp"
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
  /// Throws InputError.
  Archive(const Origins& origins, const InputPlan& plan, ExtraColumns extra);

  /// The column that holds the clusters, or the empty text if rows are independent.
  [[nodiscard]] const std::string& cluster_column() const { return cluster_; }
  /// Exact where the format says; else an estimate.
  [[nodiscard]] std::uint64_t expected_rows() const { return size_.rows; }
  /// The most memory that `read` holds at once with these options, its chunks included.
  [[nodiscard]] std::size_t read_bytes(const ReadOptions& options) const;

  /// Reads the columns of --questions that are in use, and returns the memory that they need until
  /// the archive is closed. If that is more than `most_bytes`, they are not kept.
  std::uint64_t hold_questions(std::uint64_t most_bytes) {
    return reshaper_.hold_questions(most_bytes);
  }

  /// Hands over every row once, or throws InputError.
  ReadReport read(const ReadOptions& options, const ChunkConsumer& consume);

  /// From every part's `partial`, the report or the refusal that a read in one part would give.
  /// Until it returns, the rows that the parts handed over are not known to be sound.
  [[nodiscard]] ReadReport merge(std::span<const std::string> partials) const;

  /// What a checkpoint knows the inputs of a report by. A file's name and its place among the
  /// others count only if the rows depend on them.
  [[nodiscard]] std::vector<std::string> identities(std::span<const InputRecord> inputs) const;

 private:
  void refuse_copies(std::span<const InputRecord> inputs) const;
  SourceSize open_at(std::size_t at);
  void read_rows(const ReadOptions& options, const ChunkConsumer& consume, Audit& audit);
  [[nodiscard]] Audit empty_audit() const;
  [[nodiscard]] ReadReport conclude(const Audit& audit) const;

  Reshaper reshaper_;
  const InputSettings& settings_;
  ExtraColumns extra_;
  std::string cluster_;
  std::vector<ColumnUse> uses_;

  std::vector<AuditedFile> files_;
  std::vector<std::uint64_t> rows_;
  SourceSize size_;
  FileWatch watch_;
  bool has_files_ = false;
  std::vector<InputRecord> inputs_;
  std::vector<std::string> warnings_;

  std::unique_ptr<Source> source_;  ///< Only one is open at a time, as there may be thousands.
  std::size_t open_index_ = 0;
  std::vector<ColumnRequest> requests_;
};

/// The columns that every table has, without reading the rows.
std::vector<ListedColumn> list_columns(const Origins& origins, const InputPlan& plan);

}  // namespace calsweep::input
