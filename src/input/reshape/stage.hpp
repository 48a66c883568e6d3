// One step of reshaping: a source that adds columns to another, and may repeat its rows.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "input/source/source.hpp"

namespace calsweep::input {

/// A column that a stage makes. Its times are `Time`s.
ColumnInfo described(std::string name, ColumnKind kind);

/// By itself it adds nothing.
class Stage : public Source {
 public:
  /// One copy of a batch.
  struct Copy {
    std::span<const Values> added;  ///< A run for each added column. The wanted ones are read.
    /// The rows that the copy and its runs have, if they are not simply all.
    std::optional<std::span<const std::size_t>> kept = std::nullopt;
    const ClassRows* classes = nullptr;
  };
  using Emit = std::function<void(const Copy&)>;

  explicit Stage(std::unique_ptr<Source> inner);

  /// Leaves out the columns of this name. Returns whether there were any.
  bool hide(std::string_view column);

  void sample_column(std::size_t column) final;
  SourceSize select(std::span<const ColumnRequest> requests) final;
  void read(const ReadOptions& options, const BatchConsumer& consume) final;

 protected:
  struct Needs {
    std::vector<ColumnRequest> inputs = {};  ///< Of the inner source.
    std::size_t row_bytes = 0;
    std::size_t copies = 1;  ///< Of each row; an estimate will do.
    /// Above 0 if a copy may have more rows than its batch, up to `most_rows()`.
    std::size_t repeated_row_bytes = 0;
  };
  /// One thread's work on a batch that has rows. Its columns are `Needs::inputs`.
  using Worker = std::function<void(const ColumnBatch& inputs, const Emit& emit)>;

  /// `wanted` numbers the added columns from 0. With no needs, rows pass through untouched.
  virtual std::optional<Needs> prepare(std::span<const ColumnRequest> /*wanted*/) { return {}; }
  virtual void start_reading() {}
  [[nodiscard]] virtual Worker make_worker() const { return {}; }

  void add(ColumnInfo column);
  [[nodiscard]] std::size_t most_rows() const { return std::min(batch_rows_, chunk_rows_); }
  [[nodiscard]] Source& inner() const { return *inner_; }

 private:
  /// A column of the inner source or its batches, or an added one.
  struct Place {
    bool is_added = false;
    std::size_t at = 0;
  };
  class Copier;

  std::unique_ptr<Source> inner_;
  std::vector<Place> places_;  ///< Of `columns`.
  std::size_t added_ = 0;
  bool works_ = false;
  std::size_t batch_rows_ = kBatchRows, chunk_rows_ = kBatchRows;
  std::vector<Place> selected_;
  std::vector<std::size_t> inputs_;  ///< Their places in an inner batch.
};

}  // namespace calsweep::input
