// Sorting and binning with Thrust. This one source is compiled for CUDA and for OpenMP.
//
// A System gives: Array<T>, memory where its algorithms run; policy(); sort(keys, size);
// sort_by_key(keys, values, size); sum(...), which is `sum_tallies`; stage(span, array), a pointer
// there to the span's values; and fetch(array, size), a host span.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <utility>

#include "kernels/backend.hpp"

namespace calsweep::kernels {

namespace thrust_steps {

struct PositionOfKey {
  CALSWEEP_HOST_DEVICE std::uint32_t operator()(std::uint32_t key) const { return tick_of(key); }
};
struct TallyOfKey {
  CALSWEEP_HOST_DEVICE Tally operator()(std::uint32_t key) const {
    return {(key & 3U) == 0 ? 1U : 0U, key & 1U, key >> 1 & 1U};
  }
};
struct AddTallies {
  CALSWEEP_HOST_DEVICE Tally operator()(const Tally& a, const Tally& b) const {
    return {a.no + b.no, a.yes + b.yes, a.unresolved + b.unresolved};
  }
};
struct SamePosition {
  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t a, std::uint32_t b) const { return a == b; }
};
template <class System>
struct SumPiece {
  const std::uint32_t* positions;
  const Tally* tallies;
  Tick page_start;
  CALSWEEP_HOST_DEVICE Segment operator()(IndexRange piece) const {
    return System::sum(positions + piece.first, tallies + piece.first, piece.size, page_start);
  }
};

}  // namespace thrust_steps

template <class System>
class ThrustSorter final : public Sorter {
 public:
  template <class... Arguments>
  explicit ThrustSorter(Arguments... arguments) : system_(arguments...) {}

  void clear_tallies() override { tallies_.size = 0; }

  void add_keys(std::span<std::uint32_t> keys) override {
    if (keys.empty()) return;
    std::uint32_t* sorted = system_.stage(keys, staged_keys_);
    system_.sort(sorted, keys.size());
    reduce(thrust::make_transform_iterator(sorted, thrust_steps::PositionOfKey{}),
           thrust::make_transform_iterator(sorted, thrust_steps::TallyOfKey{}), keys.size(),
           added_);
    merge_added();
  }

  void add_tallies(std::span<std::uint32_t> positions, std::span<Tally> tallies) override {
    if (positions.empty()) return;
    std::uint32_t* keys = system_.stage(positions, staged_keys_);
    Tally* values = system_.stage(tallies, staged_tallies_);
    system_.sort_by_key(keys, values, positions.size());
    reduce(keys, values, positions.size(), added_);
    merge_added();
  }

  Reduced<std::uint32_t, Tally> tallies() override {
    return {system_.fetch(tallies_.positions, tallies_.size),
            system_.fetch(tallies_.values, tallies_.size)};
  }

  void bin(std::span<std::uint32_t> cuts, Tick page_start,
           std::vector<Segment>& segments) override {
    if (tallies_.size == 0) return;
    const std::uint32_t* positions = tallies_.positions.data();
    const std::uint32_t* staged_cuts = system_.stage(cuts, staged_keys_);
    thrust::lower_bound(system_.policy(), positions, positions + tallies_.size, staged_cuts,
                        staged_cuts + cuts.size(), system_.room(bounds_, cuts.size()));
    const std::span<const std::uint32_t> bounds = system_.fetch(bounds_, cuts.size());

    // Long segments are summed in pieces, so that a GPU's threads have equal work.
    pieces_.clear();
    continues_.clear();
    for (std::size_t cut = 0; cut < bounds.size(); ++cut) {
      const auto end =
          static_cast<std::uint32_t>(cut + 1 < bounds.size() ? bounds[cut + 1] : tallies_.size);
      for (std::uint32_t first = bounds[cut]; first < end; first += System::kPieceTallies) {
        pieces_.push_back({first, std::min(end - first, System::kPieceTallies)});
        continues_.push_back(first != bounds[cut]);
      }
    }
    const IndexRange* pieces = system_.stage(std::span<IndexRange>(pieces_), staged_pieces_);
    thrust::transform(
        system_.policy(), pieces, pieces + pieces_.size(), system_.room(sums_, pieces_.size()),
        thrust_steps::SumPiece<System>{positions, tallies_.values.data(), page_start});
    const std::span<const Segment> sums = system_.fetch(sums_, pieces_.size());
    for (std::size_t piece = 0; piece < sums.size(); ++piece) {
      if (continues_[piece]) {
        segments.back().append(sums[piece]);
      } else {
        segments.push_back(sums[piece]);
      }
    }
  }

  Reduced<std::uint64_t, std::uint32_t> collapse(std::span<std::uint64_t> keys) override {
    if (keys.empty()) return {};
    std::uint64_t* sorted = system_.stage(keys, staged_wide_keys_);
    system_.sort(sorted, keys.size());
    std::uint64_t* distinct = system_.room(distinct_keys_, keys.size());
    const auto ends = thrust::reduce_by_key(system_.policy(), sorted, sorted + keys.size(),
                                            thrust::constant_iterator<std::uint32_t>(1), distinct,
                                            system_.room(key_counts_, keys.size()));
    const auto size = static_cast<std::size_t>(ends.first - distinct);
    return {system_.fetch(distinct_keys_, size), system_.fetch(key_counts_, size)};
  }

 private:
  template <class T>
  using Array = typename System::template Array<T>;

  struct Tallies {
    Array<std::uint32_t> positions;
    Array<Tally> values;
    std::size_t size = 0;
  };

  template <class Positions, class Values>
  void reduce(Positions positions, Values values, std::size_t size, Tallies& into) {
    std::uint32_t* distinct = system_.room(into.positions, size);
    const auto ends = thrust::reduce_by_key(
        system_.policy(), positions, positions + size, values, distinct,
        system_.room(into.values, size), thrust_steps::SamePosition{}, thrust_steps::AddTallies{});
    into.size = static_cast<std::size_t>(ends.first - distinct);
  }

  void merge_added() {
    if (tallies_.size == 0) {
      std::swap(tallies_, added_);
      return;
    }
    const std::size_t size = tallies_.size + added_.size;
    std::uint32_t* positions = system_.room(merged_.positions, size);
    Tally* values = system_.room(merged_.values, size);
    thrust::merge_by_key(system_.policy(), tallies_.positions.data(),
                         tallies_.positions.data() + tallies_.size, added_.positions.data(),
                         added_.positions.data() + added_.size, tallies_.values.data(),
                         added_.values.data(), positions, values);
    reduce(positions, values, size, tallies_);
  }

  System system_;
  Tallies tallies_, added_, merged_;
  Array<std::uint32_t> staged_keys_, bounds_, key_counts_;
  Array<std::uint64_t> staged_wide_keys_, distinct_keys_;
  Array<Tally> staged_tallies_;
  Array<IndexRange> staged_pieces_;
  Array<Segment> sums_;
  std::vector<IndexRange> pieces_;
  std::vector<bool> continues_;
};

}  // namespace calsweep::kernels
