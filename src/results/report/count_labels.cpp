#include "results/report/count_labels.hpp"

#include <algorithm>
#include <cmath>

#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

constexpr std::size_t kMostLabels = 150;
constexpr double kGap = 3;
constexpr double kFar = 200;  ///< From a point to the end of its band.

/// Digits have the first width in Helvetica, Arial and Liberation Sans, and these marks about half.
double label_length(const std::string& label, double font_size) {
  const auto narrow = static_cast<double>(std::ranges::count_if(label, [](char mark) {
    return std::string_view(", :i").find(mark) != std::string_view::npos;
  }));
  return font_size * (0.556 * static_cast<double>(label.size()) - 0.278 * narrow);
}

/// Whether a line passes through a box.
bool crosses(const Box& line, const Box& box) {
  const double top = std::max(box.top, std::min(line.top, line.bottom));
  const double bottom = std::min(box.bottom, std::max(line.top, line.bottom));
  if (top >= bottom) return false;
  const double lean = (line.right - line.left) / (line.bottom - line.top);
  const double enters = line.left + lean * (top - line.top);
  const double leaves = line.left + lean * (bottom - line.top);
  return std::min(enters, leaves) < box.right && std::max(enters, leaves) > box.left;
}

class Space {
 public:
  Space(const std::vector<LabelledMark>& marks, const Box& frame)
      : marks_(marks), frame_(frame), lines_{{frame.left, frame.bottom, frame.right, frame.top}} {}

  /// Takes the place if it is free.
  bool claim(const CountLabel& label) {
    const Box& box = label.box;
    const Box padded{box.left - 1, box.top - 1.5, box.right + 1, box.bottom + 1.5};
    const auto in_the_way = [&](const Box& other) {
      return padded.overlaps(other) || (label.leader && crosses(*label.leader, other));
    };
    if (padded.left < frame_.left || padded.right > frame_.right || padded.top < frame_.top ||
        padded.bottom > frame_.bottom || std::ranges::any_of(labels_, in_the_way) ||
        std::ranges::any_of(marks_, [&](const auto& mark) { return padded.overlaps(mark.box); }) ||
        std::ranges::any_of(lines_, [&](const Box& line) { return crosses(line, padded); })) {
      return false;
    }
    labels_.push_back(box);
    if (label.leader) lines_.push_back(*label.leader);
    return true;
  }

  /// The side of the mark that faces away from the diagonal, or near it, the side with more room.
  [[nodiscard]] bool prefers_above(const LabelledMark& mark) const {
    const double diagonal = frame_.bottom - (mark.box.middle_x() - frame_.left);
    const bool straddles = mark.box.top < diagonal && diagonal < mark.box.bottom;
    return straddles || mark.point_y < diagonal;
  }

 private:
  const std::vector<LabelledMark>& marks_;
  Box frame_;
  std::vector<Box> labels_;
  std::vector<Box> lines_;
};

std::optional<CountLabel> place_level(const LabelledMark& mark, double font_size, Space& space) {
  const double width = label_length(mark.label(), font_size);
  const double height = 0.75 * font_size;
  const Box& at = mark.box;
  const double centred = at.middle_x() - width / 2;
  const double above = at.top - kGap - 1 - height;
  const double below = at.bottom + kGap + 1;
  const double beside = mark.point_y - height / 2;
  std::vector<std::pair<double, double>> corners = {
      {centred, above}, {at.right - width, above}, {centred, below}, {at.left, below}};
  if (!space.prefers_above(mark)) std::rotate(corners.begin(), corners.begin() + 2, corners.end());
  corners.insert(corners.end(), {{at.left, above},
                                 {at.right - width, below},
                                 {at.right + kGap, beside},
                                 {at.left - kGap - width, beside}});
  if (mark.point_y - above > kFar) corners.insert(corners.begin(), {at.right + kGap, beside});
  for (const auto& [left, top] : corners) {
    const CountLabel label{{left, top, left + width, top + height}, std::nullopt};
    if (space.claim(label)) return label;
  }
  return std::nullopt;
}

std::optional<CountLabel> place_upright(const LabelledMark& mark, double font_size, Space& space) {
  constexpr int kSteps = 24;
  constexpr double kStepOut = 6;
  constexpr double kStepAside = 2.5;
  const double length = label_length(mark.label(), font_size);
  const double half = 0.375 * font_size;
  const bool first_above = space.prefers_above(mark);
  for (int steps = 0; steps <= kSteps; ++steps) {
    for (int aside = 0; aside <= steps; aside = aside > 0 ? -aside : 1 - aside) {
      const double out = kGap + kStepOut * (steps - std::abs(aside));
      const double x = mark.box.middle_x() + kStepAside * aside;
      if (std::abs(kStepAside * aside) > out) continue;
      for (const bool above : {first_above, !first_above}) {
        const double from = above ? mark.box.top : mark.box.bottom;
        const double to = above ? from - out : from + out;
        const double top = above ? to - length : to;
        CountLabel label{{x - half, top, x + half, top + length}, std::nullopt};
        if (out > kGap) label.leader = Box{mark.box.middle_x(), from, x, to + (above ? 2 : -2)};
        if (space.claim(label)) return label;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string LabelledMark::label() const {
  return (bins > 1 ? count_of(bins, "bin") + ": " : "") + count_text(count);
}

std::vector<LabelledMark> merge_crowded(const std::vector<LabelledMark>& marks) {
  if (marks.size() > kMostLabels) return marks;
  const double nearest = marks.size() > 40 ? 3.5 : 6;
  std::vector<LabelledMark> merged;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const LabelledMark& mark = marks[index];
    if (index == 0 || std::hypot(mark.box.middle_x() - marks[index - 1].box.middle_x(),
                                 (mark.point_y - marks[index - 1].point_y) / 8) >= nearest) {
      merged.push_back(mark);
      continue;
    }
    LabelledMark& last = merged.back();
    last.box = {last.box.left, std::min(last.box.top, mark.box.top), mark.box.right,
                std::max(last.box.bottom, mark.box.bottom)};
    last.count += mark.count;
    ++last.bins;
  }
  return merged;
}

CountLayout lay_out_counts(const std::vector<LabelledMark>& marks, const Box& frame) {
  constexpr int kAttempts = 6;
  CountLayout layout{0, false, std::vector<std::optional<CountLabel>>(marks.size())};
  if (marks.size() > kMostLabels) return layout;
  for (const auto& [font_size, upright] :
       {std::pair{11.5, false}, {10, false}, {10, true}, {8.5, true}, {7.5, true}}) {
    if (font_size > 9 && marks.size() > 50) continue;
    layout.font_size = font_size;
    layout.upright = upright;
    // The two corners have the least room, so they choose first; and then those that found none.
    std::vector<std::size_t> order(marks.size());
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
      order[turn] = turn % 2 == 0 ? turn / 2 : order.size() - 1 - turn / 2;
    }
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Space space(marks, frame);
      for (const std::size_t at : order) {
        layout.labels[at] = (upright ? place_upright : place_level)(marks[at], font_size, space);
      }
      const auto unplaced = [&](std::size_t at) { return !layout.labels[at]; };
      if (std::stable_partition(order.begin(), order.end(), unplaced) == order.begin())
        return layout;
    }
  }
  return layout;
}

}  // namespace calsweep::results::report
