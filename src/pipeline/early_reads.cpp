#include "pipeline/early_reads.hpp"

#include <tuple>

#include "slicing/as_of.hpp"

namespace calsweep::pipeline {
namespace {

/// Its warnings are left to the main read.
void read_whole(input::Archive& archive, const engine::Host& host,
                const input::ChunkConsumer& consume) {
  input::ReadOptions options = host.read_options();
  options.takes_checksums = false;
  const input::ReadReport report = archive.read(options, consume);
  // Merging throws what a read in one part would.
  if (host.team.size() > 1) std::ignore = archive.merge(host.team.gather(report.partial));
}

}  // namespace

Time find_as_of(input::Archive& archive, const engine::Host& host) {
  host.reporter.phase("find the date of the outcomes");
  std::vector<slicing::DueQuestions> of_threads(host.budget.threads);
  read_whole(archive, host,
             [&](const input::RowChunk& chunk, int worker) { of_threads[worker].add(chunk); });
  slicing::DueQuestions of_rank, all;
  for (const slicing::DueQuestions& own : of_threads) of_rank.add(own.seen());
  for (const auto& seen : host.team.gather_values(of_rank.seen())) all.add(seen);
  return all.as_of();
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
