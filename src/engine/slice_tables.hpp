// Hands finished slices to the caller as pieces of tables.
#pragma once

#include <span>

#include "calsweep/analyze.hpp"
#include "engine/table_piece.hpp"
#include "stats/figures.hpp"
#include "study/findings.hpp"

namespace calsweep {

class SliceTables {
 public:
  SliceTables(const SliceCatalog& catalog, const RuleSet& rules, const Plan& plan,
              const TableSink& sink, Workspace& work)
      : catalog_(catalog),
        rules_(rules),
        plan_(plan),
        sink_(sink),
        work_(work),
        widths_(catalog, rules.reported),
        findings_(plan, catalog) {}

  void add(std::span<const SliceWork> slices);
  void add_comparisons(std::size_t first_slice, std::span<const std::vector<ComparisonRow>> rows);
  void finish();

 private:
  template <class Row>
  void send(const std::vector<SliceRows<Row>>& parts) const {
    sink_(table_piece(parts, widths_, work_.budget.threads));
  }
  void send_replicates(const SliceWork& slice, const SliceRow& scores) const;

  const SliceCatalog& catalog_;
  const RuleSet& rules_;
  const Plan& plan_;
  const TableSink& sink_;
  Workspace& work_;
  TextWidths widths_;
  Findings findings_;
};

}  // namespace calsweep
