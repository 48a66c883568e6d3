// Hands finished slices to the caller as pieces of tables.
#pragma once

#include <span>

#include "analyses/findings/findings.hpp"
#include "analyses/reliability/figures.hpp"
#include "calsweep/analyze.hpp"
#include "pipeline/table_piece.hpp"

namespace calsweep::pipeline {

class SliceTables {
 public:
  SliceTables(const slicing::SliceCatalog& catalog, const engine::RuleSet& rules, const Plan& plan,
              const TableSink& sink, engine::Workspace& work)
      : catalog_(catalog),
        rules_(rules),
        plan_(plan),
        sink_(sink),
        work_(work),
        widths_(catalog, rules.reported),
        findings_(plan, catalog) {}

  void add(std::span<const engine::SliceWork> slices);
  void add_comparisons(std::size_t first_slice, std::span<const std::vector<ComparisonRow>> rows);
  void finish();

 private:
  template <class Row>
  void send(const std::vector<SliceRows<Row>>& parts) const {
    sink_(table_piece(parts, widths_, work_.budget.threads));
  }
  void send_replicates(const engine::SliceWork& slice, const SliceRow& scores) const;

  const slicing::SliceCatalog& catalog_;
  const engine::RuleSet& rules_;
  const Plan& plan_;
  const TableSink& sink_;
  engine::Workspace& work_;
  TextWidths widths_;
  analyses::Findings findings_;
};

}  // namespace calsweep::pipeline
