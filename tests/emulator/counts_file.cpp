#include "counts_file.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <string>

#include "fault.hpp"
#include "machine.hpp"

namespace calsweep::emulator {
namespace {

std::string fields_of(const Cost& cost) {
  return fmt::format(
      R"("warp_instructions": {}, "lane_instructions": {}, "global_atomics": {}, "longest_warp": {})",
      cost.warp_instructions, cost.lane_instructions, cost.global_atomics, cost.longest_warp);
}

void add_member(std::string& members, const std::string& name, const std::string& value) {
  members += fmt::format("{}\n    \"{}\": {}", members.empty() ? "" : ",", name, value);
}

void add_cost_member(std::string& members, const std::string& name, const Cost& cost) {
  if (cost.warp_instructions > 0) add_member(members, name, "{" + fields_of(cost) + "}");
}

}  // namespace

void write_counts(const Machine& state, const char* file) {
  std::string launches;
  std::string own_costs;
  std::string job_costs;
  Cost together;
  for (const auto& [function, kernel] : state.kernels) {
    add_member(launches, kernel.readable_name, std::to_string(kernel.launches));
    if (!kernel.is_own()) continue;
    add_cost_member(own_costs, kernel.readable_name, kernel.cost);
    add_cost_member(job_costs, kernel.readable_name, kernel.job_cost);
    together.add(kernel.cost);
  }
  const Counts& counts = state.counts;
  std::ofstream out(file);
  out << fmt::format(
      R"({{
  "format_version": 1,
  "driver_started": {},
  "cards_started": [{}],
  "launches": {},
  "waits": {},
  "uploaded_bytes": {},
  "downloaded_bytes": {},
  "peak_device_bytes": {},
  "peak_pinned_bytes": {},
  "emulating_seconds": {},
  {},
  "kernels": {{{}
  }},
  "own_kernels": {{{}
  }},
  "job_kernels": {{{}
  }}
}}
)",
      counts.driver_started, fmt::join(counts.cards_started, ", "), counts.launches, counts.waits,
      counts.uploaded_bytes, counts.downloaded_bytes, counts.peak_device_bytes,
      counts.peak_pinned_bytes, counts.emulating_seconds, fields_of(together), launches, own_costs,
      job_costs);
  if (!out.flush()) fault("cannot write CALSWEEP_EMULATOR_COUNTS, {}", file);
}

}  // namespace calsweep::emulator
