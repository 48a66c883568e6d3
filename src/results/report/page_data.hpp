// The part of the tables that the page's script draws from.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/table_piece.hpp"
#include "results/report/ranked_texts.hpp"

namespace calsweep::results::report {

/// When not all fits, it keeps the whole archive first; then populations, groups and periods in
/// turn; then their combinations. The primary rule has room of its own, so a sweep never displaces
/// it.
class PageData {
 public:
  void add(const TablePiece& piece);

  /// {"parts": {PART: {"columns": [...], "slices": N, "rows": N}},
  ///  "pieces": [[PART, PLACE, [POPULATION, GROUP, PERIOD], [ROW...]]]}
  /// The two counts include what was left out. PLACE is the slice's place in its table. A text
  /// that repeats the one above it is written as 0.
  [[nodiscard]] std::string json() const;

 private:
  struct Part {
    std::vector<std::string> columns;
    std::array<std::size_t, 8> slices_of_kind{};
    std::size_t slices = 0;
    std::size_t rows = 0;
  };

  template <class Row>
  void offer(const std::string& part_name, const SliceName& name, std::span<const Row> rows,
             RankedTexts& room);

  std::map<std::string, Part> parts_;
  RankedTexts primaries_{1'600'000};
  RankedTexts rules_{500'000};
  RankedTexts sweeps_{1'300'000};
  RankedTexts comparisons_{250'000};
  RankedTexts recalibrations_{100'000};
  RankedTexts maps_{60'000};
  RankedTexts decisions_{150'000};
  RankedTexts subgroups_{40'000};
  RankedTexts edges_and_times_{250'000};
};

}  // namespace calsweep::results::report
