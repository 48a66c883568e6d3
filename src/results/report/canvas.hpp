// The few SVG elements of which the pictures are made.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "results/report/count_labels.hpp"

namespace calsweep::results::report {

inline constexpr double kWidth = 600;
inline constexpr std::string_view kInk = "#14457b";
inline constexpr std::string_view kTypeface =
    R"(font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="13" fill="#1a1d21")";

/// A file that needs no style sheet, with the caption beneath the drawing.
std::string captioned_svg(std::string_view title, std::string_view drawing, double height,
                          std::string_view caption);

class Canvas {
 public:
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(svg), format, std::forward<Values>(values)...);
  }
  /// Defines the paint `url(#id)`.
  void hatching(std::string_view id, std::string_view colour, double pitch = 6, double width = 1) {
    add(R"x(<defs><pattern id="{0}" width="{2}" height="{2}" patternUnits="userSpaceOnUse" )x"
        R"x(patternTransform="rotate(-45)"><path d="M{3} 0V{2}" stroke="{1}" stroke-width="{4}"/>)x"
        "</pattern></defs>",
        id, colour, pitch, pitch / 2, width);
  }
  void text(double x, double y, std::string_view anchor, std::string_view content) {
    add(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, content);
  }
  void upright_text(double x, double y, std::string_view content) {
    add(R"x(<text transform="translate({:.1f} {:.1f})rotate(-90)" text-anchor="middle">{}</text>)x",
        x, y, content);
  }
  void rectangle(const Box& box, std::string_view paint) {
    add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", box.left, box.top,
        box.right - box.left, box.bottom - box.top, paint);
  }
  void path(std::string_view steps, std::string_view colour, double width,
            std::string_view more = "") {
    if (steps.empty()) return;
    add("<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{:.3g}\" {}/>\n", steps, colour,
        width, more);
  }
  /// Lines of no length with round ends: far smaller than an element for each of many points.
  void dots(std::string_view steps, std::string_view colour, double radius, bool hollow) {
    constexpr std::string_view kRound = R"(stroke-linecap="round")";
    path(steps, colour, 2 * radius, kRound);
    if (hollow) path(steps, "#fff", 1.3 * radius, kRound);
  }

  std::string svg;
};

inline std::string upright_line(double x, double from, double to) {
  return std::isnan(from) ? "" : fmt::format("M{:.1f} {:.1f}V{:.1f}", x, from, to);
}

inline std::string dot(double x, double y) { return fmt::format("M{:.1f} {:.1f}h.01", x, y); }

}  // namespace calsweep::results::report
