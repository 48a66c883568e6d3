// What the picture of a sweep shows, and the axes of the rules for the tails.
#include "results/report/sweep_map.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "results/report/sweep_picture.hpp"

namespace calsweep::results::report {
namespace {

/// Bins below 0.2 are empty, those from there to 0.4 sparse, and those above 0.8 have a gap of 0.1.
void add_rule(const std::string& kind, int count, std::vector<BinRow>& bins) {
  const bool is_primary = bins.empty();
  for (int at = 0; at < count; ++at) {
    BinRow& bin = bins.emplace_back();
    bin.rule = fmt::format("{}:{}", kind, count);
    bin.primary = is_primary ? 1 : 0;
    bin.bin = at + 1;
    bin.lower = 1.0 * at / count;
    bin.upper = (at + 1.0) / count;
    const double middle = (bin.lower + bin.upper) / 2;
    if (middle < 0.2) continue;
    bin.count = 100;
    bin.support = middle < 0.4 ? "sparse" : "ok";
    bin.mean_probability = middle;
    bin.gap = middle > 0.8 ? -0.1 : middle < 0.4 ? 0.3 : 0;
    bin.event_rate = middle + bin.gap;
    bin.rate_low = bin.event_rate - 0.05;
    bin.rate_high = bin.event_rate + 0.05;
  }
}

TEST(SweepMaps, KeepThePrimaryFirstAndMarkSupportAndAgreement) {
  std::vector<BinRow> bins;
  for (const int count : {10, 20, 5, 100}) add_rule("width", count, bins);
  add_rule("quantile", 5, bins);
  const SweepMap map(bins);
  std::vector<std::string> rows;
  for (const SweepMap::Panel& panel : map.panels) {
    for (const SweepMap::Row& row : panel.rows)
      rows.push_back(fmt::format("{}/{}{}", panel.title, row.rule, row.is_primary ? "*" : ""));
  }
  EXPECT_THAT(rows, testing::ElementsAre("Primary rule/width:10*", "width:K/width:5",
                                         "width:K/width:10*", "width:K/width:20",
                                         "width:K/width:100", "Other rules/quantile:5"));
  EXPECT_EQ(map.shade_width, 0.05);
  using enum SweepMap::Support;
  using testing::FieldsAre;
  EXPECT_THAT(map.panels[1].rows[3].runs,
              testing::ElementsAre(FieldsAre(0, 200, 0, empty), FieldsAre(200, 400, 4, sparse),
                                   FieldsAre(400, 800, 0, ok), FieldsAre(800, 1000, -2, ok)));
  EXPECT_EQ(map.below[900], 1);
  EXPECT_EQ(map.below[700], 0);
  EXPECT_THAT(map.above, testing::Each(0)) << "a sparse bin's gap does not count";
}

TEST(SweepMaps, StaySmallAndSayWhatIsLeftOut) {
  std::vector<BinRow> bins;
  for (int count = 900; count < 1100; ++count) add_rule("width", count, bins);
  for (BinRow& bin : bins) bin.gap = bin.bin % 2 == 0 ? 0.1 : -0.1;
  const SweepPicture picture(SweepMap(bins), 0.95);
  EXPECT_LT(picture.inline_svg().size(), 1'300'000U);
  EXPECT_THAT(picture.caption(), testing::HasSubstr("There is room for 50 of the rows"));
}

TEST(Axes, AreInLogOddsUnderARuleForTheTails) {
  std::vector<BinRow> bins(2);
  bins[0].rule = "decades";
  bins[0].mean_probability = 3e-5;
  bins[0].event_rate = 0;
  bins[1].lower = 0.5;
  bins[1].event_rate = 0.99;
  const AxisRange axis = fitted_range(bins, {});
  ASSERT_TRUE(axis.in_log_odds);
  EXPECT_DOUBLE_EQ(axis.low, 1e-5);
  EXPECT_DOUBLE_EQ(axis.high, 0.99);
  EXPECT_NEAR(axis.place(0.5), std::log(99'999) / std::log(99'999 * 99), 1e-12);
  EXPECT_THAT(axis.place(0), testing::AllOf(testing::Lt(0), testing::Gt(-0.02)));
  EXPECT_THAT(axis.place(1), testing::AllOf(testing::Gt(1), testing::Lt(1.02)));
  bins[0].rule = "quantile:2";
  EXPECT_FALSE(fitted_range(bins, {}).in_log_odds);
}

}  // namespace
}  // namespace calsweep::results::report
