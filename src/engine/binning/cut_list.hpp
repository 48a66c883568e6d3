// Where a page's tallies must be cut so that every rule and statistic can be read from segments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/rule.hpp"
#include "kernels/shared/segment.hpp"

namespace calsweep::engine {

/// The zero-based rank of the edge j / K among n resolved forecasts.
constexpr std::uint64_t quantile_rank(std::uint64_t n, std::uint32_t j, std::uint32_t k,
                                      bool left_closed) {
  return ((n - 1) * j + (left_closed ? k - 1 : 0)) / k;
}

/// One slice's tallies in one page.
struct PageTallies {
  std::span<const std::uint32_t> positions;
  std::span<const kernels::Tally> tallies;
  Tick page_start = 0;
  std::uint64_t resolved_before = 0;   ///< In the slice's earlier pages.
  std::uint64_t resolved_through = 0;  ///< In those and this one.
  std::uint64_t resolved = 0;          ///< In the whole slice.
};

/// Each edge is cut on both sides, which serves either closure and counts the forecasts on it.
class CutList {
 public:
  explicit CutList(std::span<const Rule* const> rules);

  /// A slice with no more distinct probabilities than this is cut at every one.
  [[nodiscard]] std::uint32_t most_single_ticks() const { return most_single_ticks_; }
  /// Roughly the most segments that a slice gets.
  [[nodiscard]] std::uint64_t most_segments() const;

  /// Appends positions in no order.
  void add_cuts(const PageTallies& page, std::vector<std::uint32_t>& cuts) const;

 private:
  struct Fraction {
    std::uint32_t j, k;
  };

  void add_rank_cuts(const PageTallies& page, bool left_closed,
                     std::vector<std::uint32_t>& cuts) const;

  std::vector<Tick> ticks_;
  std::vector<Fraction> fractions_[2];  ///< Right-closed, then left-closed.
  std::uint32_t most_single_ticks_;
  bool isotonic_edges_ = false;
};

}  // namespace calsweep::engine
