// The gap of every bin of every rule in one picture, as SVG.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "results/report/sweep_map.hpp"

namespace calsweep::results::report {

/// From the most negative gap to the most positive. Orange and blue differ for colour-blind
/// readers.
inline constexpr std::array<std::string_view, 2 * SweepMap::kShades + 1> kGapColours = {
    "#8c3b04", "#d26a12", "#f3a455", "#fbd9ae", "#e3e3e1",
    "#c3dcee", "#7fb2d9", "#3a7dbb", "#14457b"};

class SweepPicture {
 public:
  SweepPicture(const SweepMap& map, double confidence);

  /// How to read it.
  [[nodiscard]] const std::string& caption() const { return caption_; }
  /// For a page, which sets the caption itself.
  [[nodiscard]] std::string inline_svg() const;
  /// `opening` says what was analysed.
  [[nodiscard]] std::string svg_file(std::string_view opening) const;

 private:
  std::string drawing_, caption_;
  double height_ = 0;
};

}  // namespace calsweep::results::report
