#include "results/report/sweep_picture.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <map>

#include "results/report/canvas.hpp"
#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

constexpr double kLeft = 86, kRight = 586, kStepWidth = (kRight - kLeft) / SweepMap::kSteps;
constexpr std::string_view kSparsePaint = "url(#sweep-sparse)", kEmptyPaint = "url(#sweep-empty)";
constexpr std::string_view kOutline = R"(fill="none" stroke="#555" stroke-width="0.7")";

std::string filled(std::string_view paint) { return fmt::format(R"(fill="{}")", paint); }

/// Draws each part beneath the last.
class SweepDrawer {
 public:
  explicit SweepDrawer(const SweepMap& map) : map_(map) {
    canvas.hatching("sweep-sparse", "#fff", 4, 1.7);
    canvas.hatching("sweep-empty", "#6b727b", 4, 0.8);
  }

  void draw_legend() {
    constexpr double kSwatch = 30, kTop = 22;
    canvas.text(kLeft, 15, "start", "Gap: event rate less forecast");
    for (int shade = -SweepMap::kShades; shade <= SweepMap::kShades; ++shade) {
      const double x = kLeft + kSwatch * (shade + SweepMap::kShades);
      canvas.rectangle({x, kTop, x + kSwatch, kTop + 10},
                       filled(kGapColours[shade + SweepMap::kShades]));
      if (shade % 2 != 0) continue;
      const std::string size = fmt::format("{:.2g}", std::abs(shade) * map_.shade_width);
      canvas.text(x + kSwatch / 2, kTop + 23, "middle",
                  (shade < 0   ? "−"
                   : shade > 0 ? "+"
                               : "") +
                      size);
    }
    canvas.rectangle({400, kTop, 430, kTop + 10}, filled(kGapColours[SweepMap::kShades + 2]));
    canvas.rectangle({400, kTop, 430, kTop + 10}, filled(kSparsePaint));
    canvas.text(435, kTop + 9, "start", "sparse");
    canvas.rectangle({490, kTop, 520, kTop + 10}, filled(kEmptyPaint));
    canvas.text(525, kTop + 9, "start", "empty");
    y = kTop + 32;
  }

  void draw_panel(const SweepMap::Panel& panel) {
    constexpr double kMostRowHeight = 14, kSeriesHeight = 200, kLabelHeight = 13;
    const auto rows = static_cast<double>(panel.rows.size());
    const double row_height =
        panel.is_series ? std::min(kMostRowHeight / 2, kSeriesHeight / rows) : kMostRowHeight;
    const double top =
        start_part(panel.is_series ? panel.title + ", by its number of bins" : panel.title);
    draw_rows(panel.rows, top, row_height);
    y = top + rows * row_height;
    canvas.rectangle({kLeft, top, kRight, y}, kOutline);
    const auto primary = std::ranges::find(panel.rows, true, &SweepMap::Row::is_primary);
    const auto middle_of = [&](auto row) {
      return top + (static_cast<double>(row - panel.rows.begin()) + 0.5) * row_height;
    };
    const double roundness = panel.rows.size() > 100 ? 50 : panel.rows.size() > 20 ? 10 : 5;
    double labelled = -kLabelHeight;
    for (auto row = panel.rows.begin(); row != panel.rows.end(); ++row) {
      const double middle = middle_of(row);
      if (panel.is_series && row == primary) {
        canvas.add(R"(<path d="M{} {:.1f}l-7-4v8zM{} {:.1f}l7-4v8z"/>)", kLeft - 1, middle,
                   kRight + 1, middle);
        canvas.text(kLeft - 10, middle + 4, "end", fmt::format("primary, {}", row->bins));
        continue;
      }
      const bool is_round = row == panel.rows.begin() || std::fmod(row->bins, roundness) == 0;
      const bool is_crowded =
          middle - labelled < kLabelHeight ||
          (primary != panel.rows.end() && std::abs(middle - middle_of(primary)) < kLabelHeight);
      if (panel.is_series && (!is_round || is_crowded)) continue;
      labelled = middle;
      const std::string name = row->rule.size() > 14 ? row->rule.substr(0, 12) + "…" : row->rule;
      canvas.text(kLeft - 5, middle + 4, "end", panel.is_series ? fmt::to_string(row->bins) : name);
    }
  }

  void draw_agreement() {
    constexpr double kHalf = 30;
    const double top = start_part("Share of the rules whose interval there misses the forecast");
    const double middle = top + kHalf;
    for (const int sign : {1, -1}) {
      const auto& shares = sign > 0 ? map_.above : map_.below;
      std::string outline = fmt::format("M{} {:.1f}", kLeft, middle);
      for (int step = 0; step < SweepMap::kSteps; ++step) {
        if (shares[step] == (step > 0 ? shares[step - 1] : 0)) continue;
        outline += fmt::format("H{:.1f}V{:.1f}", kLeft + step * kStepWidth,
                               middle - sign * kHalf * shares[step]);
      }
      canvas.add(R"(<path d="{}H{}V{:.1f}z" fill="{}"/>)", outline, kRight, middle,
                 kGapColours[SweepMap::kShades + 3 * sign]);
    }
    canvas.path(fmt::format("M{} {:.1f}H{}", kLeft, middle, kRight), "#555", 0.7);
    y = middle + kHalf;
    canvas.rectangle({kLeft, top, kRight, y}, kOutline);
    canvas.text(kLeft - 5, top + 8, "end", "all above");
    canvas.text(kLeft - 5, middle + 4, "end", "none");
    canvas.text(kLeft - 5, y, "end", "all below");
  }

  void draw_axis() {
    std::string ticks;
    for (const auto [value, is_labelled] : map_.axis.marks()) {
      const double x = kLeft + (kRight - kLeft) * map_.axis.place(value);
      ticks += upright_line(x, y, y + 4);
      if (!is_labelled) continue;
      const bool at_margin = x > kRight - 1 && map_.axis.decimals > 2;
      canvas.text(at_margin ? kWidth - 2 : x, y + 16, at_margin ? "end" : "middle",
                  map_.axis.label(value));
    }
    canvas.path(ticks, "#555", 1);
    y += 32;
    canvas.text((kLeft + kRight) / 2, y, "middle",
                map_.axis.in_log_odds ? "Forecast probability, on a log-odds axis"
                                      : "Forecast probability");
  }

  Canvas canvas;
  double y = 0;

 private:
  /// Returns the top of its frame.
  double start_part(std::string_view title) {
    canvas.text(kLeft, y + 17, "start", title);
    return y + 22;
  }

  /// Each run is a short, thick line.
  void draw_rows(std::span<const SweepMap::Row> rows, double top, double row_height) {
    std::map<std::string_view, std::string> lines;  // By paint. Hatching sorts after the colours.
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double middle = top + (static_cast<double>(row) + 0.5) * row_height;
      const std::string height = fmt::format(" {:.2f}h", middle);
      for (const SweepMap::Run& run : rows[row].runs) {
        const auto add = [&](std::string_view paint) {
          fmt::format_to(std::back_inserter(lines[paint]), FMT_COMPILE("M{}{}{}"),
                         kLeft + run.first * kStepWidth, height,
                         (run.end - run.first) * kStepWidth);
        };
        add(run.support == SweepMap::Support::empty ? kEmptyPaint
                                                    : kGapColours[run.shade + SweepMap::kShades]);
        if (run.support == SweepMap::Support::sparse) add(kSparsePaint);
      }
    }
    for (const auto& [paint, steps] : lines) {
      // Without smoothing, no seams show between the cells.
      canvas.path(steps, paint, row_height * 1.01, R"(shape-rendering="crispEdges")");
    }
  }

  const SweepMap& map_;
};

}  // namespace

SweepPicture::SweepPicture(const SweepMap& map, double confidence) {
  SweepDrawer drawer(map);
  drawer.draw_legend();
  drawer.draw_panel(map.panels[0]);
  drawer.draw_agreement();
  for (const SweepMap::Panel& panel : std::span(map.panels).subspan(1)) drawer.draw_panel(panel);
  drawer.draw_axis();
  drawing_ = fmt::format(R"(<g font-size="11.5">{}</g>)", drawer.canvas.svg);
  height_ = std::ceil(drawer.y + 8);
  caption_ = fmt::format(
      "Each row is one of {}, and each cell a bin. A gap that keeps its colour from top to bottom "
      "does not hang on the bins, but may still be noise. So the strip under the primary rule "
      "counts "
      "the bins that are not sparse and whose {:.6g}% interval misses their forecast. All rules "
      "read "
      "the same forecasts: their agreement is no new evidence, and luck alone fills some of the "
      "strip. None replaces the primary rule.",
      count_of(map.rules, "rule"), 100 * confidence);
  if (map.rules_drawn < map.rules)
    caption_ += fmt::format(" There is room for {} of the rows; bins.csv has all.",
                            count_text(map.rules_drawn));
  if (map.axis.is_cut() && !map.axis.in_log_odds)
    caption_ += " The axis is cut, and no bin with forecasts lies outside.";
}

std::string SweepPicture::inline_svg() const {
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="The gap of every bin of every rule; )"
      R"(bins.csv gives the figures" {}>{}</svg>)",
      kWidth, height_, kTypeface, drawing_);
}

std::string SweepPicture::svg_file(std::string_view opening) const {
  return captioned_svg("The gap of every bin of every rule", drawing_, height_,
                       fmt::format("{} {}", opening, caption_));
}

}  // namespace calsweep::results::report
