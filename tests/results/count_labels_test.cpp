#include "results/report/count_labels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace calsweep::results::report {
namespace {

constexpr Box kFrame{0, 0, 524, 524};

/// Evenly spread marks that wander about the diagonal.
std::vector<LabelledMark> marks_of(int count, std::int64_t forecasts) {
  std::mt19937 random(count);
  std::vector<LabelledMark> marks;
  for (int mark = 0; mark < count; ++mark) {
    const double x = 12 + 500 * (mark + 0.5) / count;
    const double y = std::clamp(524 - x + static_cast<double>(random() % 41) - 20, 27.0, 497.0);
    marks.push_back({{x - 2, y - 15, x + 2, y + 15}, y, forecasts});
  }
  return marks;
}

TEST(CountLabels, EveryCountGetsAPlaceOfItsOwn) {
  for (const int count : {1, 2, 10, 20, 50, 100}) {
    const auto marks = marks_of(count, 12345);
    std::vector<Box> taken;
    taken.reserve(2 * marks.size());
    for (const LabelledMark& mark : marks) taken.push_back(mark.box);
    const CountLayout layout = lay_out_counts(marks, kFrame);
    if (count <= 10) {
      EXPECT_FALSE(layout.upright);
    }
    for (const auto& label : layout.labels) {
      if (!label) FAIL() << "no room among " << count;
      const Box box = label->box;
      EXPECT_TRUE(box.left >= 0 && box.top >= 0 && box.right <= 524 && box.bottom <= 524);
      for (const Box& other : taken) ASSERT_FALSE(box.overlaps(other)) << count;
      taken.push_back(box);
    }
    EXPECT_EQ(taken.size(), 2 * marks.size());
  }
}

TEST(CountLabels, MarksThatCoincideShareTheirSum) {
  const auto merged = merge_crowded({{{10, 500, 14, 510}, 505, 700},
                                     {{11, 498, 15, 508}, 503, 800},
                                     {{12, 100, 16, 110}, 105, 9},
                                     {{40, 100, 44, 110}, 105, 5}});
  ASSERT_EQ(merged.size(), 3U);
  EXPECT_EQ(merged[0].label(), "2 bins: 1,500");
  EXPECT_EQ(merged[1].label(), "9");
}

TEST(CountLabels, ThousandsOfBinsGetNone) {
  const CountLayout layout = lay_out_counts(marks_of(2000, 7), kFrame);
  ASSERT_EQ(layout.labels.size(), 2000U);
  for (const auto& label : layout.labels) EXPECT_FALSE(label);
}

}  // namespace
}  // namespace calsweep::results::report
