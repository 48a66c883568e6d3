// The policy for reading a row: a batch of stored values in, a chunk of rows out.
#pragma once

#include <span>
#include <vector>

#include "input/decode/audit.hpp"
#include "input/decode/probabilities.hpp"
#include "input/decode/row_chunk.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// The probability, the outcome, the cluster unless its name is empty, and the extra columns.
std::vector<ColumnUse> column_uses(const InputPlan& plan, const std::string& cluster,
                                   const ExtraColumns& extra);

/// Finds each use's column, or throws InputError.
std::vector<ColumnRequest> column_requests(const Source& source, std::span<const ColumnUse> uses);

/// The memory that a decoder holds for each row of a batch.
std::size_t decoded_row_bytes(std::span<const ColumnUse> uses);

/// One worker's state.
class RowDecoder {
 public:
  RowDecoder(const InputSettings& settings, std::span<const ColumnUse> uses);

  /// Says where the next batches come from. They hold one column for each use.
  void start_file(const Source& source, std::size_t file, std::span<const ColumnRequest> requests);

  /// Null if the batch is empty, or holds a value for which the archive will be refused.
  RowChunk* decode(const ColumnBatch& batch);

  [[nodiscard]] const Audit& audit() const { return audit_; }

 private:
  void read_probabilities(const ColumnBatch& batch);
  void find_rounded_to_certain();
  void read_outcomes(const ColumnBatch& batch);
  void read_baselines(const ColumnBatch& batch, std::size_t use);
  void read_weights(const ColumnBatch& batch, std::size_t use);
  /// Notes the labels that look like gaps, and refuses one that is too long.
  void check_texts(const ColumnBatch& batch, std::size_t use);
  void read_clusters(const ColumnBatch& batch, std::size_t use);
  void read_labels(const ColumnBatch& batch, std::size_t use, LabelColumn& labels);
  void read_times(const ColumnBatch& batch, std::size_t use, std::vector<Time>& times);
  void read_decimals(const ColumnBatch& batch, std::size_t use, std::vector<Decimal>& decimals);

  /// Adds the rows to the fault, and clears them.
  void record(const ColumnBatch& batch, std::size_t use, std::vector<std::size_t>& rows,
              Fault& fault);
  void describe_wrong(const ColumnBatch& batch, std::size_t use);
  void record_wrong(const ColumnBatch& batch, std::size_t use);

  const InputSettings& settings_;
  std::span<const ColumnUse> uses_;
  ProbabilityReader probabilities_, baselines_;
  const Source* source_ = nullptr;
  std::size_t file_ = 0;
  std::vector<const ColumnInfo*> columns_;
  Audit audit_;
  bool refused_ = false;

  RowChunk chunk_;
  std::vector<OutcomeCode> codes_;
  std::vector<std::size_t> wrong_rows_;
};

}  // namespace calsweep::input
