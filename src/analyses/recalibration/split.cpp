#include "analyses/recalibration/split.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "engine/clusters/cluster_times.hpp"
#include "slicing/calendar.hpp"

namespace calsweep::analyses {
namespace {

/// Counts clusters in the narrowest steps of a power of two that keep the steps few, whatever the
/// order in which they come.
class TimeHistogram {
 public:
  struct Step {
    std::uint64_t clusters = 0;
    Time earliest = std::numeric_limits<Time>::max();
  };
  struct Packed {
    std::vector<Step> steps;
    int shift = 0;
    std::uint64_t untimed = 0;

    void members(auto& visit) { visit(steps, shift, untimed); }
  };

  void add(Step more) {
    if (more.earliest == kNoTime) {
      untimed_ += more.clusters;
      return;
    }
    put(more);
    while (steps_.size() > kMostSteps) widen();
  }

  void add(const Packed& other) {
    while (shift_ < other.shift) widen();
    for (const Step step : other.steps) add(step);
    untimed_ += other.untimed;
  }

  [[nodiscard]] Packed packed() const {
    Packed packed = {{}, shift_, untimed_};
    for (const auto& [number, step] : steps_) packed.steps.push_back(step);
    return packed;
  }

 private:
  static constexpr std::size_t kMostSteps = 1024;

  void put(Step more) {
    Step& step = steps_[more.earliest >> shift_];
    step = {step.clusters + more.clusters, std::min(step.earliest, more.earliest)};
  }

  void widen() {
    ++shift_;
    for (const auto& [number, step] : std::exchange(steps_, {})) put(step);
  }

  std::map<Time, Step> steps_;
  int shift_ = 0;
  std::uint64_t untimed_ = 0;
};

TimeHistogram::Packed cluster_times(const engine::StoredRows& rows, engine::Workspace& work) {
  const engine::Batch batch(rows, std::span(rows.catalog.slices).first(1), work);
  engine::Round round(batch, work);
  std::vector<TimeHistogram> histograms(work.sizes.workers);
  round.steps.add(engine::FetchClusterTimes())
      .hand_to([&](std::span<const engine::ClusterTime> times, int worker) {
        for (const engine::ClusterTime own : times)
          histograms[worker].add({rows.clustered ? 1 : own.rows, own.earliest()});
      });
  round.run("collapse clusters");
  TimeHistogram own, all;
  for (const TimeHistogram& histogram : histograms) own.add(histogram.packed());
  for (const TimeHistogram::Packed& of_rank : work.team.gather_values(own.packed()))
    all.add(of_rank);
  return all.packed();
}

/// So that the groups have about as many clusters each.
std::vector<Time> group_starts(std::span<const TimeHistogram::Step> steps, Time first_held_out) {
  steps = {std::ranges::find(steps, first_held_out, &TimeHistogram::Step::earliest), steps.end()};
  std::uint64_t all = 0, so_far = 0;
  for (const TimeHistogram::Step step : steps) all += step.clusters;
  std::vector<Time> starts;
  for (const TimeHistogram::Step step : steps) {
    so_far += step.clusters;
    starts.resize((so_far * Split::kGroups + all - 1) / all, step.earliest);
  }
  return starts;
}

}  // namespace

ChosenSplit choose_split(const engine::StoredRows& rows, engine::Workspace& work) {
  ChosenSplit split = {{.independent_rows = !rows.clustered}};
  if (!rows.by_cluster.format().time && !rows.by_cluster.format().deadline) return split;
  const TimeHistogram::Packed times = cluster_times(rows, work);
  std::uint64_t timed = 0;
  for (const TimeHistogram::Step step : times.steps) timed += step.clusters;
  std::uint64_t before = 0;
  std::uint64_t best = (timed + times.untimed) / 10;
  for (const TimeHistogram::Step step : times.steps) {
    if (const std::uint64_t smaller_side = std::min(before, timed - before); smaller_side > best) {
      best = smaller_side;
      split.first_held_out = step.earliest;
    }
    before += step.clusters;
  }
  if (split.by_time()) split.starts = group_starts(times.steps, split.first_held_out);
  return split;
}

std::string held_out_from(const Split& split) {
  return split.by_time() ? slicing::time_text(split.first_held_out) : "";
}

Split ChosenSplit::placed_in(engine::Round& round) const {
  round.needs.all_rows |= by_time();
  Split placed = *this;
  placed.group_starts = round.inputs()(starts);
  return placed;
}

}  // namespace calsweep::analyses
