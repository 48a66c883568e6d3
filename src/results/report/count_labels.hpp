// Where each bin's count goes, so that it covers no mark and no other count.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace calsweep::results::report {

/// In SVG's coordinates, where y runs down.
struct Box {
  double left, top, right, bottom;

  [[nodiscard]] double middle_x() const { return (left + right) / 2; }
  [[nodiscard]] double middle_y() const { return (top + bottom) / 2; }
  [[nodiscard]] bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

struct LabelledMark {
  Box box;  ///< What no label may cover.
  double point_y;
  std::int64_t count;
  std::size_t bins = 1;

  /// "1,234", or "5 bins: 1,234"
  [[nodiscard]] std::string label() const;
};

/// Marks that all but coincide become one, with the sum of their counts.
std::vector<LabelledMark> merge_crowded(const std::vector<LabelledMark>& marks);

struct CountLabel {
  Box box;
  std::optional<Box> leader;  ///< A line from (left, top) to (right, bottom), if the label is far.
};

struct CountLayout {
  double font_size;
  bool upright;                                   ///< Turned to read from below.
  std::vector<std::optional<CountLabel>> labels;  ///< One for each mark; none if there is no room.
};

/// The marks run from left to right. Labels lie level, next to their marks, if all fit so. Else
/// they stand upright above or below, as near as they can. They stay inside `frame`, a square, and
/// off its rising diagonal.
CountLayout lay_out_counts(const std::vector<LabelledMark>& marks, const Box& frame);

}  // namespace calsweep::results::report
