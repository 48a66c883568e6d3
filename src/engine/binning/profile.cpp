#include "engine/binning/profile.hpp"

#include <algorithm>

namespace calsweep::engine {
namespace {

kernels::OutcomeSums difference(const kernels::OutcomeSums& more,
                                const kernels::OutcomeSums& less) {
  return {more.ticks - less.ticks, more.squares - less.squares, more.log_loss - less.log_loss,
          more.count - less.count};
}

}  // namespace

Profile::Profile(std::vector<kernels::Segment> segments, Ledger ledger)
    : segments_(std::move(segments)), ledger_(ledger) {
  before_.reserve(segments_.size() + 1);
  for (const kernels::Segment& segment : segments_) {
    whole_.append(segment);
    if (segment.unresolved > 0) {
      unresolved_starts_.push_back(segment.start);
      unresolved_before_.push_back(whole_.unresolved);
    }
    if (segment.distinct > 0) {
      firsts_.push_back(segment.first);
      before_.push_back({whole_.no, whole_.yes});
    }
  }
  std::erase_if(segments_, [](const kernels::Segment& segment) { return segment.distinct == 0; });
}

Sums Profile::sums(std::uint32_t from, std::uint32_t to) const {
  return {difference(before_[to].no, before_[from].no),
          difference(before_[to].yes, before_[from].yes)};
}

std::uint32_t Profile::segments_below(Tick tick) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(firsts_, tick) - firsts_.begin());
}

std::uint64_t Profile::unresolved_below(Tick tick) const {
  return unresolved_before_[std::ranges::lower_bound(unresolved_starts_, tick) -
                            unresolved_starts_.begin()];
}

Tick Profile::tick_at_rank(std::uint64_t rank) const {
  return firsts_[std::ranges::upper_bound(before_, rank, {}, &Sums::count) - before_.begin() - 1];
}

}  // namespace calsweep::engine
