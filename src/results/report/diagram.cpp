#include "results/report/diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "results/report/canvas.hpp"
#include "results/report/count_labels.hpp"
#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

// Each mark differs in shape or shade too, for readers who see no colour.
constexpr std::string_view kBand = "#c5d8ec";
constexpr std::string_view kUnresolved = "#e69f00";

constexpr Box kFrame{66, 34, 590, 558};
constexpr double kInset = 12;  ///< From the frame to the axes' ends, so that marks are whole.
constexpr double kScale = kFrame.right - kFrame.left - 2 * kInset;

struct Axes : AxisRange {
  [[nodiscard]] double scale() const { return kScale / length(); }
  [[nodiscard]] double x_of(double probability) const {
    return kFrame.left + kInset + kScale * place(probability);
  }
  [[nodiscard]] double y_of(double rate) const {
    return kFrame.bottom - kInset - kScale * place(rate);
  }
  /// Its bars are a hundredth wide, and one alone shows nothing. Nor do they of the tails.
  [[nodiscard]] bool fit_histogram() const { return length() > 0.015 && !in_log_odds; }
};

constexpr std::string_view kHatched = R"x(fill="url(#empty)")x";
constexpr std::string_view kDashed = R"(stroke-dasharray="5 4")";

void draw_legend(Canvas& canvas, double confidence, bool has_intervals) {
  constexpr double kMiddle = 16;
  double x = kFrame.left + 5;
  const auto caption = [&](const std::string& label) {
    canvas.text(x + 10, kMiddle + 4, "start", label);
    x += 31 + 5.2 * static_cast<double>(label.size());
  };
  canvas.add(R"(<g font-size="11.5">)");
  canvas.dots(dot(x, kMiddle), kInk, 4.5, false);
  caption("bin, with count");
  canvas.dots(dot(x, kMiddle), kInk, 4.5, true);
  caption("sparse bin");
  if (has_intervals) {
    canvas.path(upright_line(x + 2, kMiddle - 8, kMiddle + 8), kInk, 1.6);
    caption(fmt::format("{:.6g}% interval", 100 * confidence));
    canvas.path(upright_line(x, kMiddle - 8, kMiddle + 8), kBand, 10);
    caption("band for all bins");
  }
  canvas.rectangle({x - 6, kMiddle - 8, x + 6, kMiddle + 8}, kHatched);
  caption("empty");
  canvas.add("</g>\n");
}

void draw_empty_ranges(Canvas& canvas, const Axes& axes, const std::vector<BinRow>& bins) {
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin].count > 0) continue;
    const double left = axes.x_of(axes.clamped(bins[bin].lower));
    while (bin + 1 < bins.size() && bins[bin + 1].count == 0) ++bin;
    const double right = axes.x_of(axes.clamped(bins[bin].upper));
    if (right - left >= 0.5) canvas.rectangle({left, kFrame.top, right, kFrame.bottom}, kHatched);
  }
}

void draw_ticks(Canvas& canvas, const Axes& axes) {
  const bool long_labels = axes.decimals > 3;  // No room beside the frame, or past its corner.
  std::string ticks;
  for (const auto [value, is_labelled] : axes.marks()) {
    const double x = axes.x_of(value);
    const double y = axes.y_of(value);
    ticks += fmt::format("M{} {:.1f}h-4M{:.1f} {}v4", kFrame.left, y, x, kFrame.bottom);
    if (!is_labelled) continue;
    const std::string label = axes.label(value);
    if (long_labels) {
      canvas.upright_text(kFrame.left - 9,
                          std::max(y, kFrame.top + 3.5 * static_cast<double>(label.size())), label);
    } else {
      canvas.text(kFrame.left - 8, y + 4.5, "end", label);
    }
    const bool at_margin = long_labels && axes.place(value) > 0.99 && axes.high < 1;
    canvas.text(at_margin ? kWidth - 2 : x, kFrame.bottom + 18, at_margin ? "end" : "middle",
                label);
  }
  canvas.path(ticks, "#555", 1);
}

void draw_frame(Canvas& canvas, const Axes& axes, const std::vector<BinRow>& bins) {
  std::string edges;
  const auto add_edge = [&](double edge) {
    if (bins.size() > 40 || edge != axes.clamped(edge)) return;
    edges += upright_line(axes.x_of(edge), kFrame.top, kFrame.bottom);
  };
  add_edge(0);
  for (const BinRow& bin : bins) add_edge(bin.upper);
  canvas.path(edges, "#e2e5e9", 0.8);
  draw_ticks(canvas, axes);
  canvas.path(fmt::format("M{} {}L{} {}", kFrame.left + kInset, kFrame.bottom - kInset,
                          kFrame.right - kInset, kFrame.top + kInset),
              "#666", 1, kDashed);
  canvas.rectangle(kFrame, R"(fill="none" stroke="#555")");
  canvas.upright_text(20, kFrame.middle_y(), "Observed event rate");
}

void draw_counts(Canvas& canvas, const std::vector<LabelledMark>& marks,
                 const CountLayout& layout) {
  std::string leaders;
  canvas.add(R"(<g class="counts" font-size="{}">)", layout.font_size);
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const std::optional<CountLabel>& label = layout.labels[index];
    if (!label) continue;
    const Box& box = label->box;
    if (layout.upright) {
      canvas.upright_text(box.right, box.middle_y(), marks[index].label());
    } else {
      canvas.text(box.middle_x(), box.bottom, "middle", marks[index].label());
    }
    if (const Box& mark = marks[index].box; marks[index].bins > 1) {
      const bool above = box.top < mark.top;
      leaders += fmt::format("M{:.1f} {:.1f}v{}H{:.1f}v{}", mark.left,
                             above ? mark.top + 2 : mark.bottom - 2, above ? -3 : 3, mark.right,
                             above ? 3 : -3);
    }
    if (const auto& line = label->leader) {
      leaders += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", line->left, line->top, line->right,
                             line->bottom);
    }
  }
  canvas.add("</g>\n");
  canvas.path(leaders, "#777", 0.5);
}

/// Bands go on `under`, beneath the diagonal. Returns how many counts found no room.
std::size_t draw_bins(Canvas& under, Canvas& over, const Axes& axes,
                      const std::vector<BinRow>& bins) {
  const double pitch = kScale / static_cast<double>(bins.size());
  const double band_width = std::clamp(0.62 * pitch, 1.0, 13.0);
  const double radius = std::clamp(0.44 * pitch, 1.6, 4.5);
  std::string bands, intervals, solid, hollow;
  std::vector<LabelledMark> marks;
  std::set<std::array<long, 4>> drawn;  // Among thousands of bins, those that differ by a pixel.
  for (const BinRow& bin : bins) {
    if (!bin.has_point()) continue;
    const double x = axes.x_of(bin.mean_probability);
    const double y = axes.y_of(bin.event_rate);
    // Among many bins, counts may lie on the pale bands.
    const bool crowded = bins.size() > 40;
    const double top = std::fmin(y - radius, axes.y_of(crowded ? bin.rate_high : bin.band_high));
    const double bottom = std::fmax(y + radius, axes.y_of(crowded ? bin.rate_low : bin.band_low));
    const double reach = std::max(band_width / 2, radius);
    marks.push_back({{x - reach, top, x + reach, bottom}, y, bin.count});
    const std::array pixels = {std::lround(x), std::lround(y), std::lround(top),
                               std::lround(bottom)};
    if (!drawn.insert(pixels).second) continue;
    bands += upright_line(x, axes.y_of(bin.band_low), axes.y_of(bin.band_high));
    intervals += upright_line(x, axes.y_of(bin.rate_low), axes.y_of(bin.rate_high));
    (bin.support == "ok" ? solid : hollow) += dot(x, y);
  }
  under.path(bands, kBand, band_width);
  over.path(intervals, kInk, std::clamp(0.17 * pitch, 0.3, 1.6),
            bins.size() > 500 ? R"(opacity="0.25")" : "");
  over.dots(hollow, kInk, radius, true);
  over.dots(solid, kInk, radius, false);
  marks = merge_crowded(marks);
  const CountLayout layout = lay_out_counts(marks, kFrame);
  draw_counts(over, marks, layout);
  std::size_t unlabelled = 0;
  for (std::size_t at = 0; at < marks.size(); ++at)
    unlabelled += layout.labels[at] ? 0 : marks[at].bins;
  return unlabelled;
}

/// Resolved forecasts rise from the line and unresolved ones hang from it, on one scale. Returns
/// the y of its foot.
double draw_histogram(Canvas& canvas, const Axes& axes, const std::vector<HistogramRow>& bars,
                      double top) {
  constexpr double kHeight = 76;
  constexpr double kLeastForLabel = 13;
  double most = 1;
  double most_unresolved = 0;
  for (const HistogramRow& bar : bars) {
    most = std::max(most, static_cast<double>(bar.count));
    most_unresolved = std::max(most_unresolved, static_cast<double>(bar.unresolved));
  }
  const double unit =
      kHeight / std::max(most, 0.5 * (most + most_unresolved)) * (most_unresolved > 0 ? 0.8 : 1);
  const double base = top + most * unit;
  const auto length = [&](std::int64_t count) {
    return std::max(static_cast<double>(count) * unit, 1.0);
  };
  std::string rising, hanging;
  for (const HistogramRow& bar : bars) {
    const double x = axes.x_of((bar.lower + bar.upper) / 2);
    if (bar.count > 0) rising += upright_line(x, base - 0.5, base - 0.5 - length(bar.count));
    if (bar.unresolved > 0) hanging += upright_line(x, base + 1, base + 1 + length(bar.unresolved));
  }
  canvas.path(rising, "#4a5563", 0.0082 * axes.scale());
  canvas.path(hanging, kUnresolved, 0.0082 * axes.scale());
  canvas.add(R"(<g font-size="11">)");
  std::string axis = fmt::format("M{} {:.1f}H{}", kFrame.left, base, kFrame.right);
  const auto tick = [&](double y, double count) {
    axis += fmt::format("M{} {:.1f}H{}V{:.1f}", kFrame.left - 4, y, kFrame.left, base);
    const bool large = count >= 1e5;
    canvas.text(kFrame.left - 7, y + 4, "end",
                !large        ? count_text(std::llround(count))
                : count < 1e6 ? fmt::format("{:.0f}k", count / 1e3)
                              : fmt::format("{:.1f}M", count / 1e6));
  };
  const double depth = most_unresolved * unit;
  tick(top, most);
  if (base - top > kLeastForLabel) tick(base, 0);
  if (depth > kLeastForLabel) tick(base + depth, most_unresolved);
  canvas.path(axis, "#555", 1);
  canvas.text(axes.x_of(axes.low), top - 7, "start", "Resolved forecasts in each hundredth");
  const double foot = base + depth + (depth > 0 ? 15 : 0);
  if (depth > 0) canvas.text(axes.x_of(axes.low), foot, "start", "Unresolved, on the same scale");
  canvas.add("</g>\n");
  return foot;
}

std::string cut_remark(const Axes& axes, const std::vector<BinRow>& bins) {
  if (axes.in_log_odds)
    return " Both axes are in log-odds. 0, 1 and the ends of intervals beyond them are at the "
           "edge.";
  const auto outside = std::ranges::count_if(bins, [&](const BinRow& bin) {
    return bin.count == 0 && (bin.upper <= axes.low || bin.lower >= axes.high);
  });
  std::string remark =
      fmt::format(" Both axes are cut: they run from {} to {}. No point or interval lies outside",
                  axes.label(axes.low), axes.label(axes.high));
  remark += outside > 0
                ? fmt::format(", only {}, which the table keeps.", count_of(outside, "empty bin"))
                : ".";
  if (axes.fit_histogram()) return remark;
  return remark + fmt::format(" Every forecast is within 0.01 of {}, so there is no histogram.",
                              axes.low == 0 ? 0 : 1);
}

}  // namespace

Diagram::Diagram(const WholeArchive& archive, double confidence)
    : range_(fitted_range(archive.bins, archive.histogram)) {
  const Axes axes{range_};
  Canvas canvas;
  Canvas marks;
  canvas.hatching("empty", "#d3d6db");
  const bool has_intervals = std::ranges::any_of(
      archive.bins, [](const BinRow& bin) { return !std::isnan(bin.rate_low); });
  draw_legend(canvas, confidence, has_intervals);
  draw_empty_ranges(canvas, axes, archive.bins);
  const std::size_t unlabelled = draw_bins(canvas, marks, axes, archive.bins);
  draw_frame(canvas, axes, archive.bins);
  canvas.svg += marks.svg;
  canvas.text(kFrame.middle_x(), kFrame.bottom + 38, "middle", "Forecast probability");
  const double foot = axes.fit_histogram()
                          ? draw_histogram(canvas, axes, archive.histogram, kFrame.bottom + 66)
                          : kFrame.bottom + 38;
  height_ = std::ceil(foot + 10);
  drawing_ = std::move(canvas.svg);
  if (axes.is_cut()) remark_ = cut_remark(axes, archive.bins);
  if (!has_intervals && archive.primary().rule.starts_with("isotonic")) {
    remark_ += " Bins have no intervals, since their edges were chosen from the outcomes.";
  }
  if (unlabelled > 0) {
    remark_ += fmt::format(" There is no room for the counts of {}; bins.csv has them.",
                           count_of(unlabelled, "bin"));
  }
}

std::string Diagram::inline_svg() const {
  const Axes axes{range_};
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Reliability diagram; the table gives its )"
      R"(figures" data-origin="{} {}" data-scale="{}" data-range="{} {}" {}>{}</svg>)",
      kWidth, height_, axes.x_of(axes.low), axes.y_of(axes.low), axes.scale(), axes.low, axes.high,
      kTypeface, drawing_);
}

std::string Diagram::svg_file(std::string_view caption) const {
  return captioned_svg("Reliability diagram", drawing_, height_, caption);
}

}  // namespace calsweep::results::report
