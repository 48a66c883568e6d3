// The few rows of the result tables that the terminal shows.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "calsweep/analyze.hpp"
#include "calsweep/table.hpp"
#include "plan/lock.hpp"
#include "plan/settings.hpp"

namespace calsweep::results {

/// A copy of one row. A column that the table lacks is NaN or empty.
class SummaryRow {
 public:
  SummaryRow() = default;
  SummaryRow(const Table& table, std::size_t row);

  [[nodiscard]] double number(std::string_view column) const;
  [[nodiscard]] std::string_view text(std::string_view column) const;

 private:
  std::vector<std::pair<std::string, std::variant<double, std::string>>> cells_;
};

/// The first rows of some kind, and how many there were.
struct Excerpt {
  std::vector<SummaryRow> rows;
  std::size_t total = 0;
};

/// The slices that differ from all/all/all in one name only, and their primary rules.
struct Overview {
  Excerpt slices;
  Excerpt rules;
};

/// Its size does not grow with the number of slices.
struct Summary {
  void add(const Table& rows);

  SummaryRow whole;  ///< This and the next three are of the slice all/all/all.
  Excerpt bins;
  Excerpt rules;
  Excerpt comparisons;
  Excerpt recalibration;  ///< Of the other slices, only Brier scores.
  std::size_t recalibration_rows = 0;
  Overview populations;
  Overview groups;
  Overview periods;
  std::size_t slices = 0;
  /// By kind: gaps in any slice, and the other kinds in all/all/all.
  std::map<std::string, Excerpt, std::less<>> findings;
};

std::string summary_text(const Summary& summary, const plan::Job& job,
                         const std::optional<plan::Lock>& lock, const RunRecord& record);

/// What can be said of all forecasts together. Empty if they have a repeated gap.
std::string verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record);

/// The findings, or what the data supports if there is no gap.
std::string findings_text(const Summary& summary, const Plan& plan, const RunRecord& record);

/// The slice's names that are not "all", or "all forecasts".
std::string slice_text(const SummaryRow& row);

}  // namespace calsweep::results
