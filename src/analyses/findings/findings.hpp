// What to look at next. docs/study.md describes the tests.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "analyses/findings/finding.hpp"
#include "analyses/reliability/figures.hpp"
#include "analyses/verdict/verdict.hpp"
#include "calsweep/plan.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/evidence.hpp"
#include "slicing/slices.hpp"

namespace calsweep::analyses {

/// With clusters, gaps are tested only if there are this many replicates.
inline constexpr std::size_t kFindingReplicates = 50;

class Findings {
 public:
  /// The catalog must outlive this.
  Findings(const Plan& plan, const slicing::SliceCatalog& catalog);
  ~Findings();

  /// Takes the slices in the catalog's order. One with no resolved rows may be left out.
  void add(std::size_t slice, const SliceFigures& figures, const engine::SliceEvidence& evidence,
           Shock shock);
  /// Before the slice's evidence.
  void add(std::size_t slice, const Verdict& verdict, const SliceRow& row);
  void add(std::size_t slice, Finding finding);
  /// A slice's rows in the table of comparisons.
  void add(std::size_t slice, std::span<const ComparisonRow> comparisons);
  void add(std::size_t slice, std::span<const SkillRow> skill);

  /// The whole table.
  Rows<FindingRow> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace calsweep::analyses
