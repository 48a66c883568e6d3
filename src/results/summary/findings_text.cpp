#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analyses/findings/findings.hpp"
#include "core/words.hpp"
#include "results/summary/layout.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kBriefFindings = 3;
constexpr std::string_view kBullet = "  - ";

/// Why no range of the primary rule was searched for a gap that repeats, if none was.
std::string untested_text(const Plan& plan, const RunRecord& record) {
  if (folded_name(plan.bins).starts_with("isotonic")) {
    return "Ranges of bins were not tested, since the primary rule's edges follow the outcomes.";
  }
  if (record.cluster != "none" && plan.replicates < std::int64_t{analyses::kFindingReplicates}) {
    return fmt::format(
        "Ranges of bins were not tested: with clusters that takes {} replicates or more.",
        analyses::kFindingReplicates);
  }
  return "";
}

}  // namespace

std::string findings_text(const Summary& summary, const plan::Instructions& instructions,
                          const RunRecord& record) {
  std::string text;
  std::vector<std::string> left_out;
  std::size_t room = instructions.verbose ? SIZE_MAX : kBriefFindings;
  for (const auto& [place, alike] : summary.findings) {
    const std::string_view kind = alike.kind.name;
    std::span<const NamedRow<FindingRow>> rows = alike.rows;
    if (!alike.kind.is_beside_verdict()) {
      rows = rows.first(std::min({rows.size(), room, instructions.verbose ? SIZE_MAX : 1}));
      room -= rows.size();
    }
    if (const std::size_t more = alike.total - rows.size(); more > 0) {
      left_out.push_back(fmt::format("{} {}", count_text(more), kind));
    }
    if (alike.kind.is_beside_verdict()) continue;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      text += paragraph_text(kBullet, fmt::format("{} ({}): {}", kind, rows[row].slice.text(", "),
                                                  rows[row].evidence));
      const std::string_view next_step = rows[row].next_step;
      if (row + 1 == rows.size() || rows[row + 1].next_step != next_step) {
        text += paragraph_text("    Next: ", next_step);
      }
    }
  }
  if (const std::string untested = untested_text(instructions.plan, record); !untested.empty()) {
    text += paragraph_text(kBullet, untested);
  }
  if (!left_out.empty()) {
    text += paragraph_text("  ", fmt::format("More in findings.csv{}: {}.",
                                             instructions.verbose ? "" : ", or with --verbose",
                                             fmt::join(left_out, ", ")));
  }
  return (text.empty() ? "\n" : "\nFindings\n") + text +
         "Calibration shows nothing about execution or profit.\n";
}

}  // namespace calsweep::results
