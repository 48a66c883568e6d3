// The slice all/all/all, with which the terminal's text and the report open.
#pragma once

#include <algorithm>
#include <vector>

#include "core/result_rows.hpp"

namespace calsweep::results {

/// The primary rule's rows come first.
inline auto end_of_primary(const std::vector<BinRow>& bins) {
  return std::ranges::find(bins, 0, &BinRow::primary);
}

struct WholeArchive {
  void add(const std::vector<SliceRow>& rows) { slice = rows.front(); }
  void add(const std::vector<RuleRow>& rows) { rules = rows; }
  void add(const std::vector<BinRow>& rows) { bins.assign(rows.begin(), end_of_primary(rows)); }
  void add(const std::vector<HistogramRow>& rows) { histogram = rows; }
  void add(const auto& /*rows of other tables*/) {}

  [[nodiscard]] const RuleRow& primary() const { return rules.front(); }

  SliceRow slice;
  std::vector<RuleRow> rules = {RuleRow()};  ///< The primary first.
  std::vector<BinRow> bins;                  ///< Of the primary rule.
  std::vector<HistogramRow> histogram;
};

}  // namespace calsweep::results
