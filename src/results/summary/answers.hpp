// What a run found, in the words of both the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "calsweep/analyze.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {

struct Answer {
  std::string_view label;  ///< The page chooses its picture by this.
  std::string text;
  std::string detail = {};  ///< Further sentences, for where there is room.
  SliceName slice = {};
  bool is_routine = false;
  std::string briefly = {};  ///< If given, it replaces `text` where there is no room for detail.

  [[nodiscard]] std::string in_full() const { return detail.empty() ? text : text + " " + detail; }
};

/// All but the first sentence is detail.
Answer in_two_parts(std::string_view label, const std::string& text);

/// One for each question that the plan asks, and one on change over time.
std::vector<Answer> answers_of(const Summary& summary, const Plan& plan);

/// Other findings worth a look. Then a step each for a gap that repeats, a gap in one period, and
/// too little data.
std::vector<Answer> next_steps(const Summary& summary, const Plan& plan, const RunRecord& record);

/// A heading, and up to `most` slices that matter most, good and bad. Then populations, each with
/// its complement and under the whole archive. Empty if there is one slice.
Lines leading_slices(const Summary& summary, const Plan& plan, std::size_t most);

/// As in "Of 9 narrower slices: 1 miscalibrated, 8 no gap shown."
std::string slice_counts(const Summary& summary);

/// A side's label, without the name of its column.
inline std::string side_label(const std::string& side) {
  return shortened(side.substr(side.find('=') + 1));
}

inline constexpr std::string_view kNoWordOfProfit =
    "Calibration and edges show nothing about fees, execution or profit.";

}  // namespace calsweep::results
