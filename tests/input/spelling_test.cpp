#include <gtest/gtest.h>

#include "core/cell_text.hpp"
#include "core/decimal.hpp"
#include "input/source/time_text.hpp"

namespace calsweep {
namespace {

using namespace input;

constexpr Time kApril21 = 1'745'193'600'000'000;
constexpr Time kHour = 3'600'000'000;

TEST(TimeText, ReadsTheUsualDates) {
  for (const char* text : {"2025-04-21", "2025/4/21", "2025.04.21", "21.04.2025", "21/04/2025",
                           "4/21/2025", "4/21/25", "21-Apr-25", "21 April 2025", "Apr. 21, 2025",
                           "Monday, April 21st, 2025", " 2025-04-21Z ", "2025-04-20T24:00"}) {
    EXPECT_EQ(parse_time(text), kApril21) << text;
  }
  EXPECT_EQ(parse_time("2025-04"), kApril21 - 20 * 24 * kHour);
  EXPECT_EQ(parse_time("1969-12-31 23:59:59.25"), -750'000);
}

TEST(TimeText, ReadsClocksAndZones) {
  for (const char* text :
       {"2025-04-21T21:30:00Z", "2025-04-21 21:30", "2025-04-21T21:30:00.000000000+00:00",
        "2025-04-22T03:00:00+05:30", "2025-04-21 16:30:00 -0500", "2025-04-21 23:30:00+02",
        "20250421T213000Z", "4/21/2025 9:30:00 PM", "Mon, 21 Apr 2025 21:30:00 GMT",
        "2025-04-21 21:30:00 UTC"}) {
    EXPECT_EQ(parse_time(text), kApril21 + 43 * kHour / 2) << text;
  }
  EXPECT_EQ(parse_time("4/21/2025 12:00 AM"), kApril21);
}

TEST(TimeText, RefusesWhatIsNoTime) {
  for (const char* text : {"", "2025", "20250421", "1745193600", "2025.04", "0.25", "2025-02-30",
                           "2025-13-01", "2025-04-21 25:00", "2025-04-21 10:00 IST", "soon"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(TimeText, NeverGuessesTheOrder) {
  EXPECT_EQ(parse_time("03/04/2025"), std::nullopt);
  EXPECT_EQ(parse_time("03/04/2025", DateOrder::dmy), parse_time("2025-04-03"));
  EXPECT_EQ(parse_time("03/04/2025", DateOrder::mdy), parse_time("2025-03-04"));
  EXPECT_EQ(parse_time("21/04/2025", DateOrder::mdy), std::nullopt);
  EXPECT_EQ(parse_time("03.04.2025", DateOrder::mdy), parse_time("2025-03-04"));
  EXPECT_EQ(proven_order("21/04/2025"), DateOrder::dmy);
  EXPECT_EQ(proven_order("2025-04-21"), DateOrder::unknown);
}

TEST(DecimalText, ReadsTheUsualNumbers) {
  for (const char* text : {"0.25", ".25", "+2.5e-1", "25%", "25,0 %", "0,25", " 0.250 "}) {
    EXPECT_EQ(parse_decimal(text), 250'000'000) << text;
  }
  EXPECT_EQ(parse_decimal("-1,234.5"), -1'234'500'000'000);
  EXPECT_EQ(parse_decimal("9007199254740993"), Decimal{9'007'199'254'740'993} * kTicksInOne);
  for (const char* text : {"", "nan", "inf", "1e999", "--1", "0x10", "1,2,3", "1.2.3", "1 2"}) {
    EXPECT_EQ(parse_decimal(text), std::nullopt) << text;
  }
}

TEST(DecimalText, TakesThousandsOnlyWithAKnownMark) {
  EXPECT_EQ(parse_decimal("1,250"), std::nullopt);
  EXPECT_EQ(parse_decimal("1,250", DecimalMark::comma), 1'250'000'000);
  EXPECT_EQ(parse_decimal("1,250", DecimalMark::point), 1'250'000'000'000);
  EXPECT_EQ(proven_mark("1,250"), DecimalMark::unknown);
  EXPECT_EQ(proven_mark("0,250"), DecimalMark::comma);
  EXPECT_EQ(proven_mark("1,250,000"), DecimalMark::point);
}

TEST(DecimalText, RecoversTheDecimalBehindAFloat) {
  EXPECT_EQ(to_decimal(0.3F), 300'000'000);
  EXPECT_EQ(to_decimal(0.1 + 0.2), 300'000'000);
  EXPECT_EQ(to_decimal(-70.3F), -70'300'000'000);
  EXPECT_EQ(to_decimal(0.300048828125, Precision::half), 300'000'000);
  EXPECT_EQ(to_decimal(2.0 / 3), 666'666'667);
}

}  // namespace
}  // namespace calsweep
