#include "pipeline/early_reads.hpp"

#include <algorithm>

namespace calsweep::pipeline {
namespace {

void read_whole(input::Archive& archive, const engine::Host& host,
                const input::ChunkConsumer& consume) {
  input::ReadReport report = archive.read(host.read_options(), consume);
  // Merging throws what a read in one part would.
  if (host.team.size() > 1) report = archive.merge(host.team.gather(report.partial));
  for (const std::string& warning : report.warnings) host.reporter.notice(warning);
}

}  // namespace

std::optional<Time> latest_time(input::Archive& archive, const engine::Host& host) {
  host.reporter.phase("find the latest time");
  std::vector<Time> latest(host.budget.threads, kNoTime);
  read_whole(archive, host, [&](const input::RowChunk& chunk, int worker) {
    latest[worker] = std::max(latest[worker], std::ranges::max(chunk.times[0]));
  });
  const Time time = std::ranges::max(host.team.gather_values(std::ranges::max(latest)));
  return time == kNoTime ? std::nullopt : std::optional(time);
}

void find_earliest_times(input::Archive& archive, slicing::FirstRows& first, engine::Host& host) {
  host.reporter.phase("find the first rows");
  runtime::Budget& budget = host.budget;
  // Nothing else is held yet. A table takes half as much again while it grows, and is then copied.
  const auto require = [&](const slicing::EarliestTimes& times, std::uint64_t copies) {
    budget.require_early(3 * times.bytes() * copies, "--first with so many questions");
  };
  std::vector<slicing::EarliestTimes> of_threads(budget.threads);
  read_whole(archive, host, [&](const input::RowChunk& chunk, int worker) {
    first.note(chunk, of_threads[worker]);
    require(of_threads[worker], of_threads.size());
  });
  for (slicing::EarliestTimes& times : of_threads) first.earliest.add(std::exchange(times, {}));
  require(first.earliest, host.team.size());
  if (host.team.size() > 1) {
    for (const auto& times : host.team.gather_values(std::exchange(first.earliest, {})))
      first.earliest.add(times);
  }
  budget.set_aside(first.earliest.bytes());
}

}  // namespace calsweep::pipeline
