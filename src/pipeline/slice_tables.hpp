// Hands finished slices to the caller as pieces of tables.
#pragma once

#include <span>

#include "analyses/findings/findings.hpp"
#include "analyses/reliability/figures.hpp"
#include "core/table_piece.hpp"
#include "engine/workspace.hpp"

namespace calsweep::pipeline {

class SliceTables {
 public:
  SliceTables(const slicing::SliceCatalog& catalog, const engine::RuleSet& rules, const Plan& plan,
              const RowSink& sink, engine::Workspace& work);

  void add(std::span<const engine::SliceWork> slices);
  void add_comparisons(std::size_t first_slice, std::span<const std::vector<ComparisonRow>> rows);
  void finish();

 private:
  void send_replicates(const engine::SliceWork& slice, const SliceRow& scores) const;

  const slicing::SliceCatalog& catalog_;
  const engine::RuleSet& rules_;
  const Plan& plan_;
  const RowSink& sink_;
  engine::Workspace& work_;
  TextWidths widths_;
  analyses::Findings findings_;
};

}  // namespace calsweep::pipeline
