// The words and the table with which the page opens. They need no script.
#pragma once

#include <string>

#include "calsweep/analyze.hpp"
#include "results/report/ranked_texts.hpp"
#include "results/summary/verdict_text.hpp"
#include "results/whole_archive.hpp"

namespace calsweep::results::report {

/// As in "90 resolved forecasts in 30 clusters; 4 unresolved".
std::string counts_text(const SliceRow& whole, bool clustered);
/// A sentence and a space, or nothing.
std::string weights_text(const Plan& plan);
/// Each as "NAME: what it selects".
std::vector<std::string> populations_defined(const Plan& plan);

/// Plain text: population, counts, rule, closure, rounding, resampling unit and lock.
std::string caption_text(const WholeArchive& archive, const Plan& plan, const RunRecord& record,
                         bool locked);

std::string verdict_html(const VerdictText& verdict);
/// The primary rule's ECE.
std::string summary_html(const WholeArchive& archive, const Plan& plan);

std::string primary_table_html(const WholeArchive& archive, const Plan& plan, bool clustered);

/// Gaps come before thin samples, and wider slices before narrower ones.
class FindingList {
 public:
  void add(const SliceName& name, const FindingRow& finding);
  [[nodiscard]] std::string html() const;

 private:
  RankedTexts items_{60'000};
  std::size_t count_ = 0;
};

}  // namespace calsweep::results::report
