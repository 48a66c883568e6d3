// The kernels' parts, each against its definition.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "backends.hpp"
#include "entry_list.hpp"
#include "kernels/cpu/radix_sort.hpp"
#include "kernels/cpu/rate_schedule.hpp"
#include "kernels/shared/hull.hpp"
#include "kernels/shared/sum_tallies.hpp"
#include "runtime/packing.hpp"

namespace calsweep::test {
namespace {

using namespace kernels;
using namespace runtime;

// The known answers of the Random123 library.
TEST(Random, PhiloxGivesItsPublishedAnswers) {
  EXPECT_EQ(philox<7>(0, 0, 0, 0).low, 0x0D89'3F64'5F6F'B709);
  EXPECT_EQ(philox(0, 0, 0, 0).low, 0xE169'C58D'6627'E8D5);
  EXPECT_EQ(philox(0, 0, 0, 0).high, 0x9B00'DBD8'BC57'AC4C);
  const RandomBits bits =
      philox(0x299F'31D0'A409'3822, 0x85A3'08D3'243F'6A88, 0x1319'8A2E, 0x0370'7344);
  EXPECT_EQ(bits.low, 0x94FD'CCEB'D16C'FE09);
  EXPECT_EQ(bits.high, 0x2412'6EA1'5001'E420);
}

// Stored results can be repeated only as long as these hold.
TEST(Random, SeedsKeepTheirMeaning) {
  // The nibbles of the first answer above.
  EXPECT_EQ(cluster_weights(0, 0, 0).low, 0x0211'0310'1313'1101);
  EXPECT_NEAR(unit_noise(7, 2, 3), 0.680061, 1e-6);
  const auto draws = [](double rows) {
    const Stratum stratum(5, rows, rows);
    return std::array{stratum.draw(7, 100), stratum.draw(7, 101), stratum.draw(7, 102)};
  };
  EXPECT_THAT(draws(3), testing::ElementsAre(2, 2, 2));
  EXPECT_THAT(draws(1000), testing::ElementsAre(1021, 1024, 1004));
}

TEST(Random, ClusterWeightsHaveAMeanAndVarianceOfOneInEachHalfOfATile) {
  std::array<int, 5> both = {};
  for (const int shift : {0, 4}) {
    std::array<int, 5> powers = {};
    for (std::uint64_t nibble = 0; nibble < 16; ++nibble) {
      const int deviation = static_cast<int>(weights_of_nibbles(nibble << shift) >> shift) - 1;
      for (int power = 1; power <= 4; ++power)
        powers[power] += static_cast<int>(std::pow(deviation, power));
    }
    EXPECT_EQ(powers[1], 0);
    EXPECT_EQ(powers[2], 16);
    std::ranges::transform(both, powers, both.begin(), std::plus());
  }
  EXPECT_EQ(both[3], 32 * 9 / 8);
  EXPECT_EQ(both[4], 32 * 4);
}

TEST(Random, OneWeightIsThatOfItsWholeDraw) {
  for (std::uint32_t word = 0; word < 2 * kWordsInTile; ++word) {
    const RandomBits words = cluster_weights(3, 11, word / 2);
    for (std::uint32_t at = 0; at < kWordWeights; ++at) {
      const std::uint64_t weights = (word % 2 == 0 ? words.low : words.high) >> (at / 8 * 4);
      EXPECT_EQ(cluster_weight(3, 11, word / kWordsInTile * kTile + replicate_in_tile(word, at)),
                weights >> (at % 8 * 8) & 0xF);
    }
  }
}

TEST(Random, AnyTwoReplicatesOfATileAreIndependent) {
  constexpr int kClusters = 25'600;
  std::vector<std::array<std::uint8_t, kTile>> nibbles(kClusters);
  for (std::size_t cluster = 0; cluster < kClusters; ++cluster) {
    for (std::uint32_t at = 0; at < kTile; ++at) {
      const RandomBits bits = cluster_nibbles(5, cluster, at / 32);
      nibbles[cluster][at] = (at % 32 < 16 ? bits.low : bits.high) >> (at % 16 * 4) & 0xF;
    }
  }
  double worst = 0;
  for (std::uint32_t first = 0; first < kTile; ++first) {
    for (std::uint32_t second = 0; second < first; ++second) {
      std::array<int, 256> counts = {};
      for (const auto& own : nibbles) ++counts[16 * own[first] + own[second]];
      double chi_square = 0;
      for (const int count : counts) chi_square += (count - 100) * (count - 100) / 100.0;
      worst = std::max(worst, chi_square);
    }
  }
  EXPECT_LT(worst, 255 + 6 * std::sqrt(2 * 255));
}

TEST(Random, StrataHaveTheMomentsOfAPoissonCountAndStayInBounds) {
  constexpr int kDraws = 1000 * kTile;
  // Rows, or with weights the rows that they are worth; and what one of those adds.
  for (const auto& [worth, each] : {std::pair(1.0, 1.0),
                                    {2.0, 1.0},
                                    {16.0, 1.0},
                                    {17.0, 1.0},
                                    {1e4, 1.0},
                                    {3e9, 1.0},
                                    {1.9, 1e5},
                                    {16.5, 1e3},
                                    {40.3, 1e4}}) {
    const Stratum stratum(2, worth * each, worth);
    std::array<double, 4> powers = {};
    double least = INFINITY, greatest = 0;
    for (int replicate = 0; replicate < kDraws; ++replicate) {
      const double total = stratum.draw(1, replicate);
      least = std::min(least, total);
      greatest = std::max(greatest, total);
      for (int power = 1; power < 4; ++power)
        powers[power] += std::pow((total / each - worth) / std::sqrt(worth), power) / kDraws;
    }
    SCOPED_TRACE(worth);
    EXPECT_NEAR(powers[1], 0, 0.01);
    EXPECT_NEAR(powers[2], 1, 0.015);
    EXPECT_NEAR(powers[3], 1 / std::sqrt(std::floor(worth)), 0.15 / std::sqrt(worth) + 0.03);
    EXPECT_GE(least, 0);
    EXPECT_LE(greatest, kMaxWeight * worth * each);
  }
  EXPECT_GE(Stratum(0, 17, 17).total_of_field(0), 0);
}

TEST(RateSchedules, HoldOneCutForEachRuleAndGiveEachSpanItsOwnStart) {
  constexpr std::uint32_t kCuts = 61;
  SweepPlan plan;
  const std::array<std::uint32_t, 4> widths = {1, 4, 6, 30};
  for (const std::uint32_t width : widths) {
    for (std::uint32_t from = 0; from + 1 < kCuts; from += width)
      plan.spans.push_back({.from = from, .to = from + width});
  }
  Panel panel;
  panel.cuts.size = kCuts;
  panel.spans.size = static_cast<std::uint32_t>(plan.spans.size());
  const RateSchedule schedule(plan, panel);
  EXPECT_LE(schedule.slots, widths.size());
  std::vector<std::uint32_t> held(schedule.slots);
  std::uint32_t step = 0;
  for (std::uint32_t cut = 0; cut < kCuts; ++cut) {
    for (; step < schedule.cuts[cut].end_step; ++step) {
      const Span& span = plan.spans[schedule.steps[step].span];
      EXPECT_EQ(span.to, cut);
      EXPECT_EQ(span.from, held[schedule.steps[step].from_slot]);
    }
    if (schedule.cuts[cut].slot != RateSchedule::kNoSlot) held[schedule.cuts[cut].slot] = cut;
  }
  EXPECT_EQ(step, plan.spans.size());
}

TEST(RadixSorter, IsStableAndReadsOnlyTheLowBits) {
  std::mt19937_64 random(1);
  RadixSorter sort;
  for (const std::size_t size : {1, 100, 5000}) {
    for (const int bits : {1, 9, 25, 63}) {
      std::vector<std::uint64_t> keys(size), places(size);
      for (std::uint64_t& key : keys) key = random() | 0x3'FE00;
      std::iota(places.begin(), places.end(), 0);
      std::vector<std::uint64_t> expected = places, sorted = keys;
      std::ranges::stable_sort(expected, {},
                               [&](std::size_t at) { return keys[at] << (64 - bits); });
      sort(sorted.data(), places.data(), size, bits);
      EXPECT_EQ(places, expected) << size << " keys of " << bits << " bits";
      EXPECT_TRUE(
          std::ranges::equal(sorted, expected, {}, {}, [&](std::size_t at) { return keys[at]; }));
    }
  }
}

TEST(PortableMath, AgreesWithTheLibrary) {
  for (int step = -4000; step <= 4000; ++step) {
    const double x = step / 97.0;
    EXPECT_NEAR(portable_exp(x), std::exp(x), 1e-14 * std::exp(x));
    EXPECT_NEAR(portable_log(std::exp(x)), x, 1e-14);
  }
}

TEST(Tallies, SumAlikeInStretchesAndOneByOne) {
  constexpr std::uint32_t kSize = OutcomeList::kMostTallies;
  std::mt19937_64 random(1);
  for (const Tick first : {Tick{0}, Tick{900'000'000}, kTicksInOne + 1 - kSize}) {
    for (const std::uint64_t most : {std::uint64_t{2}, std::uint64_t{1} << (kMassBits - 8)}) {
      std::vector<std::uint32_t> positions;
      std::vector<Tally> masses;
      Segment expected;
      for (std::uint32_t at = 0; at < kSize; ++at) {
        positions.push_back(first + at);
        masses.push_back({random() % most, random() % most, random() % 2});
        expected.append(segment_of(positions.back(), masses.back()));
      }
      const Tallies<std::uint32_t> tallies = {{0, 30},       kSize,         positions.data(),
                                              masses.data(), masses.data(), nullptr};
      EXPECT_EQ(pack(segment_of(tallies, {0, kSize})), pack(expected)) << first << ", " << most;
    }
  }
}

TEST(Hulls, OfStripsJoinIntoTheHullOfAll) {
  constexpr std::uint32_t kStrip = 7, kStrips = 300;
  std::mt19937 random(1);
  std::vector<Tally> tallies;
  for (std::uint32_t at = 0; at < kStrip * kStrips; ++at) {
    tallies.push_back({random() % 3, random() % (2 + at / 500), 1});
  }
  const auto sums_at_corners = [](const Hull& hull) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> sums;
    for (const HullPoint& corner : std::span(hull.corners, hull.size)) {
      sums.emplace_back(corner.count, corner.events);
    }
    return sums;
  };
  std::vector<HullPoint> room(hull_room(tallies.size(), kStrips));
  const auto expected = sums_at_corners(lower_hull(tallies.data(), kStrip * kStrips, room.data()));
  Hull joined = lower_hull(tallies.data(), kStrip, room.data());
  for (std::size_t strip = 1; strip < kStrips; ++strip) {
    joined.append(
        lower_hull(&tallies[strip * kStrip], kStrip, &room[hull_room(strip * kStrip, strip)]));
  }
  EXPECT_EQ(sums_at_corners(joined), expected);
  EXPECT_EQ(joined.corners[joined.size - 1].index, tallies.size());
}

TEST(Tails, KeepTheLargestValuesWhateverTheirTiesAndSigns) {
  constexpr std::uint32_t kNeeded = 150;
  std::mt19937 random(1);
  for (const int distinct : {1, 2, 40, 1 << 30}) {
    for (const double sign : {1.0, -1.0}) {
      std::vector<double> held(Tail::room(kNeeded)), all;
      TailKeeper keeper = {{}, held.data(), kNeeded, 0};
      for (int tile = 0; tile < 50; ++tile) {
        std::array<double, kTile> values;
        for (double& value : values) {
          const int tenths = static_cast<int>(random() % distinct) - distinct / 2;
          value = 0.1 * tenths;
        }
        values[tile] = NAN;
        keeper.add(values.data(), sign);
        for (const double value : values) {
          if (!std::isnan(value)) all.push_back(sign * value);
        }
      }
      held.resize(keeper.tail.size);
      for (std::vector<double>* list : {&held, &all}) {
        ASSERT_GE(list->size(), kNeeded);
        std::ranges::sort(*list, std::greater());
        list->resize(kNeeded);
      }
      EXPECT_EQ(held, all) << distinct << " values times " << sign;
    }
  }
}

class Terms : public EveryBackend {};

TEST_P(Terms, GiveTheWeightedSumsOfAnyCounts) {
  constexpr std::uint32_t kTotals = 7;
  constexpr Wave kWave = {3, 3};
  std::mt19937 random(1);
  EntryList entries = {kTotals};
  std::vector<std::int64_t> expected(kWave.tiles * kTotals * kTile);
  for (std::uint64_t cluster = 0; cluster < 9001; ++cluster) {
    const auto any = static_cast<std::uint32_t>(random());
    const std::uint32_t rows[kTotals] = {1,
                                         any % 70,
                                         32768,
                                         any >> 12,
                                         cluster == 7 ? ~0U : 0,
                                         any % 9,
                                         cluster % 100 == 0 ? any >> 15 : 0};
    entries.hashes.push_back(~cluster);
    for (std::uint32_t total = 0; total < kTotals; ++total) entries.add(total, rows[total]);
    for (std::uint32_t at = 0; at < kWave.tiles * kTile; ++at) {
      const RandomBits words =
          cluster_weights(9, ~cluster, (kWave.first_tile + at / kTile) * 4 + at % 64 / 16);
      const std::uint64_t weights = (at % 16 < 8 ? words.low : words.high) >> (at % kTile / 64 * 4);
      for (std::uint32_t total = 0; total < kTotals; ++total) {
        expected[(at / kTile * kTotals + total) * kTile + at % kTile] +=
            rows[total] * static_cast<std::int64_t>(weights >> (at % 8 * 8) & 0xF);
      }
    }
  }
  // With so little memory, the terms also go to disk and back.
  on_each(
      [&](const Backend& backend) {
        const auto resampler =
            backend.resampler(9, {.wave = 1 << 20}, std::filesystem::temp_directory_path());
        entries.give_to(*resampler, backend);
        SweepPlan plan;
        plan.totals = kTotals;
        resampler->start(plan, 1);
        resampler->make_totals(kWave, [](double) {});
        EXPECT_GT(resampler->spilled_bytes(), 0U);
        EXPECT_TRUE(std::ranges::equal(resampler->fetch_totals(), expected));
      },
      4 << 20);
}

INSTANTIATE_TEST_SUITE_P(On, Terms, EveryBackend::names(), EveryBackend::name_of);

}  // namespace
}  // namespace calsweep::test
