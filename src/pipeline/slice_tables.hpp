// Hands finished slices to the caller as pieces of tables.
#pragma once

#include <set>
#include <span>

#include "analyses/findings/findings.hpp"
#include "analyses/reliability/figures.hpp"
#include "core/table_piece.hpp"
#include "pipeline/job.hpp"

namespace calsweep::pipeline {

class SliceTables {
 public:
  SliceTables(const engine::StoredRows& rows, Job& job, const Plan& plan, const RowSink& sink,
              engine::Workspace& work);

  /// Sends their tables of reliability, and notes their findings. On ranks but 0, none of these
  /// does anything.
  void add(std::span<const engine::ResampledSlice> slices);
  /// The same for the comparisons of the catalog's slices from `first` on.
  void add(std::size_t first, Rows<ComparisonRow> comparisons) {
    for (const auto& slice : comparisons) findings_.add(first++, slice.rows);
    send(std::move(comparisons));
  }
  void send_findings() { send_whole(findings_.finish()); }
  [[nodiscard]] bool awaits_open_rows(std::size_t slice) const {
    return awaiting_open_rows_.contains(slice);
  }
  /// A piece of a table, or all of one.
  void send(AnyRows rows) const { send({std::move(rows), widths_}); }
  void send_whole(AnyRows rows) const { send({std::move(rows), std::nullopt}); }

 private:
  void send(const TablePiece& piece) const;
  void check_assumptions(const engine::ResampledSlice& whole, const analyses::Verdict& verdict);
  void send_replicates(const engine::ResampledSlice& slice, const SliceRow& scores) const;

  const slicing::SliceCatalog& catalog_;
  const engine::DaySums& days_;
  Job& job_;
  const Plan& plan_;
  const RowSink& sink_;
  engine::Workspace& work_;
  TextWidths widths_;
  analyses::Findings findings_;
  std::set<std::size_t> awaiting_open_rows_;
};

}  // namespace calsweep::pipeline
