// A captioned diagram of every slice, from the tables as they stream past.
#pragma once

#include <array>
#include <map>
#include <string>

#include "calsweep/plan.hpp"
#include "core/table_piece.hpp"
#include "results/files/result_folder.hpp"
#include "results/whole_archive.hpp"

namespace calsweep::results::report {

/// A slice's histogram is its last table, and the full population comes before the others.
class SliceDiagrams {
 public:
  SliceDiagrams(const Plan& plan, ResultFolder& folder) : plan_(plan), folder_(folder) {}

  void add(const TablePiece& piece);

 private:
  [[nodiscard]] std::string caption(const SliceName& name, const WholeArchive& slice) const;

  const Plan& plan_;
  ResultFolder& folder_;
  std::map<std::array<std::string, 3>, WholeArchive> unfinished_;
  std::map<std::pair<std::string, std::string>, std::int64_t>
      resolved_in_full_;  ///< By group and period.
  std::size_t written_ = 0;
};

}  // namespace calsweep::results::report
