// The reliability diagram of the whole archive, as SVG that needs no style sheet.
#pragma once

#include <string>
#include <string_view>

#include "results/report/axis_range.hpp"
#include "results/whole_archive.hpp"

namespace calsweep::results::report {

class Diagram {
 public:
  Diagram(const WholeArchive& archive, double confidence);

  /// What is not drawn, and why. It ends the caption, and is empty or starts with a space.
  [[nodiscard]] const std::string& remark() const { return remark_; }

  /// For a page, which sets the caption itself.
  [[nodiscard]] std::string inline_svg() const;
  /// A file, with the caption beneath.
  [[nodiscard]] std::string svg_file(std::string_view caption) const;

 private:
  AxisRange range_;
  std::string drawing_;
  std::string remark_;
  double height_ = 0;
};

}  // namespace calsweep::results::report
