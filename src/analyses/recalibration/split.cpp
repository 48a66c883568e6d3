#include "analyses/recalibration/split.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/shared/random.hpp"

namespace calsweep::analyses {
namespace {

/// Counts in the narrowest spans of a power of two that keep them few, whatever the order.
class TimeHistogram {
 public:
  struct Span {
    std::uint64_t count = 0;
    input::Time earliest = std::numeric_limits<input::Time>::max();
  };

  void add(input::Time time) {
    add(spans_, {1, time});
    while (spans_.size() > kMaxSpans) {
      ++shift_;
      for (const auto& [key, span] : std::exchange(spans_, {})) add(spans_, span);
    }
  }

  [[nodiscard]] const std::map<input::Time, Span>& spans() const { return spans_; }

 private:
  static constexpr std::size_t kMaxSpans = 1024;

  void add(std::map<input::Time, Span>& spans, const Span& more) const {
    Span& span = spans[more.earliest >> shift_];
    span = {span.count + more.count, std::min(span.earliest, more.earliest)};
  }

  std::map<input::Time, Span> spans_;
  int shift_ = 0;
};

}  // namespace

Split::Split(ClusterScan& scan, bool has_times, std::uint64_t seed) : seed_(seed) {
  if (!has_times) return;
  TimeHistogram histogram;
  std::uint64_t clusters = 0;
  std::uint64_t timed = 0;
  scan.for_each([&](const ScannedCluster& cluster) {
    ++clusters;
    if (cluster.time == input::kNoTime) return;
    ++timed;
    histogram.add(cluster.time);
  });
  std::uint64_t before = 0;
  std::uint64_t best = clusters / 10;
  for (const auto& [key, span] : histogram.spans()) {
    const std::uint64_t smaller_side = std::min(before, timed - before);
    if (smaller_side > best) {
      best = smaller_side;
      first_held_out_ = span.earliest;
    }
    before += span.count;
  }
}

bool Split::holds_out(const ScannedCluster& cluster) const {
  if (first_held_out_) return cluster.time >= *first_held_out_;
  return (kernels::random_bits(seed_, kernels::RandomUse::recalibration, cluster.id, 0).high & 1) !=
         0;
}

std::uint64_t Split::lot_of(const ScannedCluster& cluster) const {
  return kernels::random_bits(seed_, kernels::RandomUse::recalibration, cluster.id, 0).low;
}

std::optional<std::string> Split::held_out_from() const {
  if (!first_held_out_) return std::nullopt;
  const std::chrono::microseconds time(*first_held_out_);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}{}Z", fmt::gmtime(static_cast<std::time_t>(seconds.count())),
                     time == seconds ? "" : fmt::format(".{:06}", (time - seconds).count()));
}

}  // namespace calsweep::analyses
