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
  /// Hands over one copy of a batch: a run for each added column, of which the wanted ones are
  /// read. With `kept`, the copy has those rows alone, and so have the runs.
  using Emit = std::function<void(std::span<const Values> added,
                                  std::optional<std::span<const std::size_t>> kept)>;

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
  };
  /// One thread's work on a batch that has rows. Its columns are `Needs::inputs`.
  using Worker = std::function<void(const ColumnBatch& inputs, const Emit& emit)>;

  /// `wanted` numbers the added columns from 0. With no needs, rows pass through untouched.
  virtual std::optional<Needs> prepare(std::span<const ColumnRequest> /*wanted*/) { return {}; }
  virtual void start_reading() {}
  [[nodiscard]] virtual Worker make_worker() const { return {}; }

  void add(ColumnInfo column);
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
  std::vector<Place> selected_;
  std::vector<std::size_t> inputs_;  ///< Their places in an inner batch.
};

}  // namespace calsweep::input
