// The words and the table with which the page opens. They need no script.
#pragma once

#include <string>

#include "calsweep/analyze.hpp"
#include "results/summary/summary.hpp"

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

/// What the terminal says. The script adds a picture to each answer.
std::string answers_html(const Summary& summary, const Plan& plan, const RunRecord& record);
/// Each kind once, with its slices folded under it.
std::string findings_html(const Summary& summary);
/// The primary rule's ECE.
std::string summary_html(const WholeArchive& archive, const Plan& plan);

std::string primary_table_html(const WholeArchive& archive, const Plan& plan, bool clustered);

}  // namespace calsweep::results::report
