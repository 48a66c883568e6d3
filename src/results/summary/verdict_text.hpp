// The verdict in words, with which the terminal's text and the report open.
#pragma once

#include <string>
#include <vector>

#include "results/summary/answers.hpp"

namespace calsweep::results {

struct VerdictText {
  std::string headline, figures;
  std::vector<Answer> doubts = {};  ///< Assumptions that failed, each with its next step.
  std::vector<Answer> allowances = {};
};

VerdictText verdict_text(const Summary& summary, const Plan& plan, const RunRecord& record);

}  // namespace calsweep::results
