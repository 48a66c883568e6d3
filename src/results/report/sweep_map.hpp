// A slice's sweep, arranged for a picture: a row for each rule, and across it each bin's gap.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "results/report/axis_range.hpp"

namespace calsweep::results::report {

struct SweepMap {
  /// The axis has so many steps. A step shows the bin at its middle.
  static constexpr int kSteps = 1000;
  /// Shades on each side of the one for a gap near 0.
  static constexpr int kShades = 4;

  enum class Support { ok, sparse, empty };
  /// Neighbouring steps that look alike.
  struct Run {
    int first, end;
    int shade;  ///< From -kShades to kShades.
    Support support;
  };
  struct Row {
    std::string rule;
    std::int64_t bins;
    bool is_primary;
    std::vector<Run> runs;
  };
  /// The primary rule alone, then each kind of rule by its number of bins, then the other rules.
  struct Panel {
    std::string title;
    bool is_series;
    std::vector<Row> rows;
  };

  /// `bins` are all of one slice's, the primary rule's first.
  explicit SweepMap(std::span<const BinRow> bins);

  AxisRange axis;
  double shade_width = 0;  ///< In gap. The outermost shades have no end.
  std::vector<Panel> panels;
  std::size_t rules = 0, rules_drawn = 0;
  /// By step: the share of the rules with intervals whose bin there is not sparse, and has an
  /// interval wholly above its mean forecast; and the same for below.
  std::array<double, kSteps> above = {}, below = {};
};

}  // namespace calsweep::results::report
