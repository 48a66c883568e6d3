// Hands finished slices to the caller as pieces of tables.
#pragma once

#include <set>
#include <span>

#include "analyses/findings/findings.hpp"
#include "analyses/reliability/figures.hpp"
#include "core/table_piece.hpp"
#include "pipeline/job.hpp"

namespace calsweep::pipeline {

/// What the rounds found for one slice.
struct SliceOverClusters {
  analyses::Variances variances;
  SliceRow row;  ///< Only its e-value, its edge and its scores over classes.
  std::vector<EdgeRow> edges;
  analyses::Timeline timeline;
};

class SliceTables {
 public:
  SliceTables(const engine::StoredRows& rows, Job& job, const Plan& plan, const RowSink& sink,
              engine::Workspace& work);

  /// Sends their tables of reliability, and notes their findings. On ranks but 0, none of these
  /// does anything.
  void add(std::span<const engine::ResampledSlice> slices, std::span<SliceOverClusters> found);
  /// The same for the comparisons or the skill of the catalog's slices from `first` on.
  template <class Row>
  void add(std::size_t first, Rows<Row> table) {
    for (const auto& slice : table) findings_.add(first++, std::span(slice.rows));
    send(std::move(table));
  }
  void add(std::vector<SubgroupRow> subgroups);
  void send_findings() { send_whole(findings_.finish()); }
  [[nodiscard]] bool awaits_open_rows(std::size_t slice) const {
    return awaiting_open_rows_.contains(slice);
  }
  /// A piece of a table, or all of one.
  void send(AnyRows rows) const { send({std::move(rows), widths_}); }
  void send_whole(AnyRows rows) const { send({std::move(rows), std::nullopt}); }

 private:
  void send(const TablePiece& piece) const;
  void send_replicates(const engine::ResampledSlice& slice, const SliceRow& scores) const;
  void send_rule_replicates(const engine::ResampledSlice& slice) const;
  /// Calls `add_rows(replicate, rows)` for each replicate, and sends the rows in pieces.
  template <class Row, class AddRows>
  void send_by_replicate(const engine::ResampledSlice& slice, const AddRows& add_rows) const;

  const slicing::SliceCatalog& catalog_;
  Job& job_;
  const Plan& plan_;
  const RowSink& sink_;
  engine::Workspace& work_;
  TextWidths widths_;
  analyses::Findings findings_;
  analyses::Verdict whole_verdict_;
  double common_weight_ = 1;
  std::set<std::size_t> awaiting_open_rows_;
};

}  // namespace calsweep::pipeline
