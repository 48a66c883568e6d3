#include "results/report/report.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "analyses/findings/finding.hpp"
#include "results/report/axis_range.hpp"
#include "results/report/markup.hpp"
#include "results/report/ranked_texts.hpp"

namespace calsweep::results::report {
namespace {

using analyses::RepeatedGap;
using analyses::SparseBins;
using testing::HasSubstr;
using testing::Not;

struct Page {
  Report report{{}};
  Summary summary{0.95};
};

template <class Row>
void add_rows(Page& page, const std::string& group, const std::vector<Row>& rows) {
  const TablePiece piece = {Rows<Row>{{{.group = group}, rows}}};
  page.report.add(piece);
  page.summary.add(piece);
}

/// A primary rule with a good, an empty and a sparse bin, and one other rule.
void add_slice(Page& page, const std::string& group) {
  const std::string primary = "edges:0.2/0.6:left";
  add_rows<BinRow>(
      page, group,
      {{.rule = primary,
        .primary = 1,
        .lower = 0,
        .upper = 0.2,
        .interval = "[0, 0.2)",
        .count = 1234,
        .mean_probability = 0.1,
        .event_rate = 0.25,
        .rate_low = 0.22,
        .rate_high = 0.28,
        .support = "ok"},
       {.rule = primary, .primary = 1, .lower = 0.2, .upper = 0.6, .interval = "[0.2, 0.6)"},
       {.rule = primary,
        .primary = 1,
        .lower = 0.6,
        .upper = 1,
        .interval = "[0.6, 1]",
        .count = 5,
        .mean_probability = 0.8,
        .event_rate = 1,
        .rate_low = 0.5655,
        .rate_high = 1,
        .support = "sparse"},
       {.rule = "width:1", .upper = 1, .interval = "[0, 1]", .count = 1239, .support = "ok"}});
  add_rows<RuleRow>(
      page, group,
      {{.rule = primary, .primary = 1, .ece = 0.1502}, {.rule = "width:1", .ece = 0.9}});
  add_rows<SliceRow>(page, group, {{.resolved = 1239, .unresolved = 7, .clusters = 400}});
}

void add_finding(Page& page, const std::string& group, const FindingKind& kind) {
  add_rows<FindingRow>(page, group, {{.kind = kind, .evidence = group, .next_step = ""}});
}

ReportFiles finish(const Page& page, const std::string& cluster = "question") {
  RunRecord record;
  record.cluster = cluster;
  return page.report.finish(
      record, {.locked = true, .summary = page.summary, .json = R"({"a": "</script>"})"});
}

TEST(Report, DrawsEachBinWhereItsFiguresSay) {
  Page page;
  add_slice(page, "all");
  const std::string svg = finish(page).svg;
  // The axes run from (78, 546), and 1 is 500 long.
  EXPECT_THAT(svg, HasSubstr(R"(d="M128.0 436.0V406.0M478.0 263.2V46.0")"));
  EXPECT_THAT(svg, HasSubstr(R"(d="M128.0 421.0h.01" fill="none" stroke="#14457b")"));
  EXPECT_THAT(svg, HasSubstr(R"(d="M478.0 46.0h.01" fill="none" stroke="#fff")"));
  EXPECT_THAT(svg,
              HasSubstr(R"x(x="178.0" y="34.0" width="200.0" height="524.0" fill="url(#empty)")x"));
  EXPECT_THAT(svg, HasSubstr(">1,234</text>"));
  EXPECT_THAT(svg, HasSubstr(">5</text>"));
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
}

TEST(Report, OpensWithoutAScript) {
  Page page;
  add_slice(page, "all");
  std::string html = finish(page).html;
  html.erase(html.find("<script"));
  for (const char* part : {"<b>0.150</b>", "[0.2, 0.6)<td>0<td>", "0.220 to 0.280", "<svg",
                           "1,239 resolved forecasts in 400 clusters; 7 unresolved",
                           "edges:0.2/0.6:left (3 bins), closed on the left", "9 decimals",
                           "Resampled by question", "The plan was locked"}) {
    EXPECT_THAT(html, HasSubstr(part));
  }
}

TEST(Report, LabelsStayText) {
  const std::string label = "<b>R&D</b>\"\\\x1b\xff{title}</script>";
  Page page;
  add_slice(page, "all");
  add_slice(page, label);
  add_finding(page, label, SparseBins::kKind);
  const auto [html, svg, sweep_svg] = finish(page, label);
  for (const std::string& file : {html, svg}) {
    EXPECT_THAT(file, HasSubstr(R"(&lt;b&gt;R&amp;D&lt;/b&gt;&quot;\\x1b\xff{title})"));
    EXPECT_THAT(file, Not(HasSubstr("<b>R")));
  }
  EXPECT_THAT(html, HasSubstr(R"("\u003cb>R&D\u003c/b>\"\\\\x1b\\xff{title}\u003c/script>")"));
  EXPECT_THAT(html, HasSubstr(R"({"a": "\u003c/script>"})"));
}

TEST(Report, StaysSmallWithManySlicesAndShowsGapsFirst) {
  Page page;
  add_slice(page, "all");
  for (int group = 0; group < 20'000; ++group) {
    const std::string name = fmt::format("model={:0200}", group);
    add_slice(page, name);
    add_finding(page, name, group == 19'999 ? RepeatedGap::kKind : SparseBins::kKind);
  }
  const std::string html = finish(page).html;
  EXPECT_LT(html.size(), 5'000'000U);
  EXPECT_NE(html.find(R"("slices":20001)"), std::string::npos);
  EXPECT_NE(html.find("findings.csv has another"), std::string::npos);
  EXPECT_LT(html.find("A gap that repeats"), html.find("Too little data"));
}

TEST(RankedTexts, KeepsTheSameRunInAnyOrder) {
  std::vector<std::size_t> order = {0, 1, 2, 3};
  const std::vector<std::string> texts = {"aa", "bb", "ccc", "d"};
  do {
    RankedTexts kept(5);
    for (const std::size_t rank : order) kept.offer({rank}, [&] { return texts[rank]; });
    EXPECT_THAT(kept.texts(), testing::ElementsAre(testing::Pair(testing::_, "aa"),
                                                   testing::Pair(testing::_, "bb")));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Figures, KeepTwoDigitsNearZeroAndOne) {
  for (const auto& [value, text] : {std::pair(0.12345, "0.123"),
                                    {0.000041, "0.000041"},
                                    {0.0099, "0.0099"},
                                    {0.9998, "0.99980"},
                                    {1, "1.000"},
                                    {-1e-17, "0.000"}}) {
    EXPECT_EQ(figure_text(value), text);
    EXPECT_EQ(typeset_figure(value), text);
  }
  EXPECT_EQ(typeset_figure(0.02, true), "+0.020");
  EXPECT_EQ(typeset_figure(-6.4e-9), "−6.4e-9");
  EXPECT_EQ(typeset_figure(NAN), "–");
}

TEST(Axes, AreCutOnlyWhenEveryMarkIsNearOneEnd) {
  const auto range_of = [](double mean, double band_end,
                           const std::vector<HistogramRow>& bars = {}) {
    const std::vector<BinRow> bins = {{.rule = "",
                                       .interval = "",
                                       .count = 9,
                                       .mean_probability = mean,
                                       .event_rate = mean,
                                       .band_high = band_end},
                                      {}};
    const AxisRange range = fitted_range(bins, bars);
    return std::pair(range.low, range.high);
  };
  EXPECT_EQ(range_of(0.0001, 0.00003), std::pair(0.0, 0.0002));
  EXPECT_EQ(range_of(0.0001, 0.03), std::pair(0.0, 0.05));
  EXPECT_EQ(range_of(0.996, 0.999), std::pair(0.995, 1.0));
  EXPECT_EQ(range_of(0.0001, 0.3), std::pair(0.0, 1.0));
  EXPECT_EQ(range_of(0.0001, 0.0002, {{.lower = 0.7, .upper = 0.71, .unresolved = 1}}),
            std::pair(0.0, 1.0));
}

}  // namespace
}  // namespace calsweep::results::report
