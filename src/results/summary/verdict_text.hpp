// The verdict in words, with which the terminal's text and the report open.
#pragma once

#include <string>
#include <vector>

#include "calsweep/analyze.hpp"

namespace calsweep::results {

struct Summary;

struct VerdictText {
  std::string headline;
  std::vector<std::string> doubts;  ///< Assumptions that failed, each with its next step.
  std::vector<std::string> allowances;
  std::string figures;
  std::string slices;              ///< What the narrower slices show. It introduces `worst`.
  std::vector<std::string> worst;  ///< The first of those that are miscalibrated.
};

inline constexpr std::size_t kEveryWorst = 8;

VerdictText verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record,
                         std::size_t most_worst = kEveryWorst);

}  // namespace calsweep::results
