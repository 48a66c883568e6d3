// Consecutive slices that are worked on together, and which of them each atom is in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "slicing/slices.hpp"

namespace calsweep::engine {

class SliceBatch {
 public:
  SliceBatch(std::span<const slicing::Slice> slices, std::size_t atoms)
      : slices_(slices), starts_(atoms + 2) {
    for (const slicing::Slice& slice : slices_) {
      for (const slicing::AtomId atom : slice.atoms) ++starts_[atom + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(starts_.back());
    for (std::uint32_t index = 0; index < size(); ++index) {
      for (const slicing::AtomId atom : slices_[index].atoms) members_[starts_[atom + 1]++] = index;
    }
  }

  [[nodiscard]] std::size_t size() const { return slices_.size(); }
  [[nodiscard]] const slicing::Slice& operator[](std::size_t index) const { return slices_[index]; }

  [[nodiscard]] std::span<const std::uint32_t> slices_of(slicing::AtomId atom) const {
    return {members_.data() + starts_[atom], members_.data() + starts_[atom + 1]};
  }

 private:
  std::span<const slicing::Slice> slices_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> members_;
};

}  // namespace calsweep::engine
