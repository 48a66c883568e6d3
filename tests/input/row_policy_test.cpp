// How a row is read, shown on arrays in memory.
#include <hwy/targets.h>

#include <cmath>
#include <random>

#include "core/decimal.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/columns.hpp"
#include "read_back.hpp"

namespace calsweep {
namespace {

using namespace input;
using Doubles = std::vector<double>;
using Floats = std::vector<float>;
using Integers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

const InputPlan kSkip = with(&InputPlan::invalid, "skip");
const InputPlan kPercent = with(&InputPlan::percent, true);
const ExtraColumns kLabel = {{"question"}, {}, {}};
const ExtraColumns kWithTime = {{}, {"question"}, {}};

template <class P, class O>
ReadBack read(const P& probabilities, const O& outcomes, const InputPlan& plan = {}) {
  const Forecasts arrays = {{"probability", probabilities}, {"outcome", outcomes}};
  return read_back(Archive(arrays, plan, {}));
}

template <class P>
std::vector<Tick> ticks(const P& probabilities, const InputPlan& plan = {}) {
  return read(probabilities, Doubles(probabilities.size()), plan).ticks();
}

template <class Q>
ReadBack read_third(const Q& values, const ExtraColumns& extra, InputPlan plan = {}) {
  const Doubles zeros(values.size());
  const Forecasts arrays = {{"probability", zeros}, {"outcome", zeros}, {" Question", values}};
  if (!extra.times.empty()) plan.cluster = "none";
  return read_back(Archive(arrays, plan, extra));
}

TEST(Probability, IsTheDecimalBehindAFloat32) {
  const auto exact = ElementsAre(300'000'000, 600'000'000, 123'456'000);
  EXPECT_THAT(ticks(Floats{0.3F, 0.6F, 0.123456F}), exact);
  EXPECT_THAT(ticks(Doubles{0.3F, 0.6F, 0.123456F}), exact);
  EXPECT_THAT(ticks(Doubles{0.1 + 0.2, 0.6, 0.123456}), exact);
  EXPECT_THAT(ticks(Texts{"30%", ".6", "0.12345600128173828"}), exact);
  EXPECT_THAT(ticks(Floats{30, 60, 12.3456F}, kPercent), exact);
  EXPECT_THAT(ticks(Floats{0.1234567F}), ElementsAre(123'456'702));
}

TEST(Probability, RangeIsCheckedAfterRounding) {
  const Doubles values = {-1e-12, 1 + 1e-12, -1e-9, 1 + 1e-9, INFINITY, NAN};
  const ReadBack read_all = read(values, Doubles(6), kSkip);
  EXPECT_THAT(read_all.keys(), ElementsAre(no(0), no(kTicksInOne), kInvalidKey, kInvalidKey,
                                           kInvalidKey, kMissingKey));
  EXPECT_EQ(read_all.report.rounded_values, 2);
}

TEST(Probability, DecimalsRoundHalfToEven) {
  const auto rounded =
      read(Floats{0.25F, 0.35F, 0.251F, 0.5F}, Doubles(4), with(&InputPlan::decimals, 1));
  EXPECT_THAT(rounded.ticks(), ElementsAre(200'000'000, 400'000'000, 300'000'000, 500'000'000));
  EXPECT_EQ(rounded.report.rounded_values, 3);
}

TEST(Probability, EveryInstructionSetAgreesWithTheScalarRule) {
  std::mt19937_64 random(1);
  Doubles values;
  for (int count = 0; count < 7001; ++count) {
    const double value = std::uniform_real_distribution()(random);
    values.insert(values.end(), {value, static_cast<float>(value),
                                 static_cast<float>(std::rint(value * 1e6) / 1e6)});
  }
  std::vector<Tick> expected;
  for (const double value : values) expected.push_back(to_decimal(value).value_or(-1));
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(ticks(values), expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Probability, ScaleIsNeverGuessed) {
  EXPECT_THAT(refusal_of([] {
                ticks(Integers{0, 1, 70, 90});
              }),
              AllOf(HasSubstr("row 3"), HasSubstr("70 is no probability"), HasSubstr("--percent")));
  EXPECT_THAT(ticks(Integers{0, 1, 40}, kPercent), ElementsAre(0, 10'000'000, 400'000'000));
  EXPECT_THAT(refusal_of([] { ticks(Doubles{0.7}, kPercent); }), HasSubstr("--scale unit"));
}

TEST(Outcome, TakesTheUsualLabels) {
  EXPECT_THAT(read(Doubles(8), Texts{"TRUE", " no", "1.0", "0", "NA", "", "-1", "#N/A"}).keys(),
              ElementsAre(yes(0), no(0), yes(0), no(0), unresolved(0), unresolved(0), unresolved(0),
                          unresolved(0)));
  EXPECT_THAT(read(Doubles(2), Texts{"Lost", "won"}, with(&InputPlan::outcomes, "won,lost")).keys(),
              ElementsAre(no(0), yes(0)));
  EXPECT_THAT(refusal_of([] { ticks(Doubles(1), with(&InputPlan::outcomes, "1,1.0")); }),
              HasSubstr("two different labels"));
}

TEST(Outcome, RefusalCountsThemAndNamesTheFirst) {
  EXPECT_THAT(
      refusal_of([] {
        read(Doubles(4), Doubles{1, 0.5, 0, 0.5});
      }),
      AllOf(HasSubstr("row 2"), HasSubstr("2 outcomes of 0.5"), HasSubstr("--invalid skip")));
}

TEST(Outcome, MinusOneAndOneAloneAreAmbiguous) {
  const Integers outcomes = {1, -1};
  EXPECT_THAT(refusal_of([&] { read(Doubles(2), outcomes); }),
              AllOf(HasSubstr("--outcomes 1,-1"), HasSubstr("--outcomes 1,0")));
  EXPECT_THAT(read(Doubles(2), outcomes, with(&InputPlan::outcomes, "1,-1")).keys(),
              ElementsAre(yes(0), no(0)));
  EXPECT_THAT(read(Doubles(2), outcomes, with(&InputPlan::outcomes, "1,0")).keys(),
              ElementsAre(yes(0), unresolved(0)));
}

TEST(Ledger, CountsARowAsTheFirstThatFits) {
  EXPECT_THAT(read(Doubles{NAN, NAN, 2, 0}, Doubles{0.5, NAN, NAN, NAN}, kSkip).keys(),
              ElementsAre(kInvalidKey, kMissingKey, kInvalidKey, unresolved(0)));
}

TEST(Label, IsItsText) {
  Integers numbers = {0, -7, INT64_MAX};
  for (std::int64_t power = 1; power < 1e12; power *= 10) {
    numbers.insert(numbers.end(), {power, 10 * power - 1, 987'654'321'012 % (10 * power)});
  }
  Texts texts;
  for (const std::int64_t number : numbers) texts.push_back(std::to_string(number));
  const ReadBack from_numbers = read_third(numbers, kLabel);
  EXPECT_EQ(from_numbers.rows, read_third(texts, kLabel).rows);
  EXPECT_EQ(from_numbers.rows[1].cluster, hash_label("-7"));
  // Stored results can be repeated only as long as this holds.
  EXPECT_EQ(hash_label("q1"), 0xBB3DB58D2C6BAB0D);
  EXPECT_EQ(read_third(Doubles{7, 0.5}, kLabel).rows, read_third(Texts{"7", "0.5"}, kLabel).rows);
  EXPECT_THAT(read_third(Floats{0.7F}, kLabel).labels(), ElementsAre("0.7"));
  EXPECT_NE(hash_label("007"), hash_label("7"));
  EXPECT_EQ(hash_label(""), 0x2D06'8005'38D3'94C2);  // XXH3's published value.
}

TEST(Label, ManyAreCodedApart) {
  Texts texts;
  for (int row = 0; row < 3000; ++row) texts.push_back(std::to_string(row * 7 % 1000));
  EXPECT_EQ(read_third(texts, kLabel).labels(), texts);
}

TEST(Label, RowWithNoClusterIsInvalid) {
  EXPECT_THAT(refusal_of([] {
                read_third(Texts{"a", ""}, {});
              }),
              AllOf(HasSubstr("row 2"), HasSubstr("no cluster label")));
  EXPECT_THAT(read_third(Doubles{1, NAN}, {}, kSkip).keys(), ElementsAre(no(0), kInvalidKey));
}

TEST(Label, GapIsTextUnlessNamed) {
  const ReadBack as_text = read_third(Texts{"NA", "none"}, kLabel);
  EXPECT_THAT(as_text.labels(), ElementsAre("NA", "none"));
  EXPECT_THAT(as_text.report.warnings.at(0), HasSubstr("--missing-label 'NA'"));
  const ReadBack as_gap =
      read_third(Texts{"NA", "a"}, kLabel, with(&InputPlan::missing_label, "NA", kSkip));
  EXPECT_THAT(as_gap.labels(), ElementsAre("", "a"));
  EXPECT_THAT(as_gap.keys(), ElementsAre(kInvalidKey, no(0)));
}

TEST(Labels, IntegersOfAnyLengthHashAsTheirText) {
  Integers ids;
  for (std::int64_t power = 1; power < 100'000'000'000; power *= 10) {
    for (std::int64_t step = -300; step < 300; ++step) ids.push_back(power + step * step * step);
    ids.push_back(power - 1);
  }
  std::vector<std::uint64_t> hashes(ids.size());
  hash_labels(std::span<const std::int64_t>(ids), {}, hashes);
  for (std::size_t at = 0; at < ids.size(); ++at)
    ASSERT_EQ(hashes[at], hash_label(std::to_string(ids[at]))) << ids[at];
}

TEST(Labels, RunsOfEqualIntegersHashAsTheirText) {
  Integers ids;
  for (const std::int64_t id : {7L, 123'456L, kNoInteger, 123'457L, -5L, 5'000'123'456L}) {
    for (const int length : {1, 31, 64, 100}) {
      ids.insert(ids.end(), length, id);
      ids.push_back(4321);
    }
  }
  std::vector<std::uint64_t> hashes(ids.size());
  hash_labels(std::span<const std::int64_t>(ids), {}, hashes);
  for (std::size_t at = 0; at < ids.size(); ++at)
    ASSERT_EQ(hashes[at], hash_label(label_of(ids[at], {}))) << at;
}

TEST(Time, IntegersReadTogetherAreReadAsEachAlone) {
  const std::vector<Integers> runs = {{1'745'193'600, kNoInteger, 1'600'000'001},
                                      {1'745'193'600, 2'025'042'109, 2'200'000'000},
                                      {-1'001, 5, 1'745'193'600'000'000'999},
                                      {-7, 20'250'421, 1'745'193'600},
                                      {kNoInteger, kNoInteger}};
  for (const char* unit : {"", "s", "ms", "ns", "excel", "yyyymmdd"}) {
    const InputSettings settings(with(&InputPlan::time_unit, unit));
    for (const Integers& run : runs) {
      std::vector<Time> times;
      const TimeForms forms = decode_times(std::span(run), {}, settings, times);
      const ColumnInfo column;
      TimeReader read_time(column, settings);
      std::map<TimeForm, std::size_t> rows_of_form;
      for (std::size_t row = 0; row < run.size(); ++row) {
        EXPECT_EQ(times[row], read_time(run[row]).value_or(kNoTime)) << unit << run[row];
        ++rows_of_form[read_time.form()];
      }
      EXPECT_EQ(forms.plain_numbers, rows_of_form[TimeForm::plain_number]) << unit << run[0];
      EXPECT_EQ(forms.early_numbers.size(), rows_of_form[TimeForm::early_number]) << unit << run[0];
      EXPECT_EQ(forms.packed_numbers.size(), rows_of_form[TimeForm::packed_number])
          << unit << run[0];
    }
  }
}

TEST(Time, NumbersAreUnixSecondsUnlessAUnitIsNamed) {
  const auto april21 = ElementsAre(1'745'193'600'000'000);
  const auto in = [](const char* unit) { return with(&InputPlan::time_unit, unit); };
  EXPECT_THAT(read_third(Doubles{1'745'193'600}, kWithTime).times(), april21);
  EXPECT_THAT(read_third(Integers{1'745'193'600'000}, kWithTime, in("ms")).times(), april21);
  EXPECT_THAT(read_third(Texts{"20250421"}, kWithTime, in("yyyymmdd")).times(), april21);
  EXPECT_THAT(read_third(Integers{45768}, kWithTime, in("excel")).times(), april21);
  EXPECT_THAT(refusal_of([] { read_third(Integers{1'745'193'600'000}, kWithTime); }),
              HasSubstr("--time-unit ms"));
  EXPECT_THAT(refusal_of([] { read_third(Integers{20250421}, kWithTime); }),
              HasSubstr("--time-unit yyyymmdd"));
}

TEST(Parts, TogetherGiveWhatOneGives) {
  const Doubles probabilities = {0.1 + 0.2, 0.5, 0.5, 0.5, 2.0 / 3};
  const auto in_parts = [&](const Integers& outcomes) {
    const Forecasts arrays = {{"probability", probabilities}, {"outcome", outcomes}};
    return read_in_parts(Archive(arrays, {}, {}), 3);
  };
  const Integers sound = {0, 1, 1, -1, -1};
  EXPECT_EQ(in_parts(sound).rows, read(probabilities, sound).rows);
  EXPECT_EQ(in_parts(sound).report.rounded_values, 2);
  for (const Integers& outcomes : {Integers{1, 1, 1, -1, -1}, Integers{0, 2, 1, 2, 3}}) {
    const std::string whole = refusal_of([&] { read(probabilities, outcomes); });
    EXPECT_NE(whole, "accepted");
    EXPECT_EQ(refusal_of([&] { in_parts(outcomes); }), whole);
  }
}

TEST(Columns, AreListedWithTheirKinds) {
  const Texts dates = {"2025-04-21"};
  const Texts words = {"a"};
  const Doubles numbers = {1};
  const auto listed = list_columns(Forecasts{{"Time", dates}, {"m", words}, {"x", numbers}}, {});
  EXPECT_EQ(kind_of(listed, " time"), ColumnKind::time);
  EXPECT_EQ(kind_of(listed, "m"), ColumnKind::text);
  EXPECT_EQ(kind_of(listed, "x[1]"), ColumnKind::number);
  EXPECT_EQ(kind_of(listed, "y"), std::nullopt);
}

}  // namespace
}  // namespace calsweep
