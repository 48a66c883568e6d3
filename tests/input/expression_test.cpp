#include <gmock/gmock.h>

#include <cstdlib>
#include <random>

#include "calsweep/error.hpp"
#include "chunk_builder.hpp"
#include "input/expressions/selection.hpp"

namespace calsweep {
namespace {

using namespace input;
using testing::HasSubstr;
using testing::ThrowsMessage;

Cells four_rows() {
  return {
      {"probability", {"0.55", "0.2", "0.9", ""}},
      {"market", {"0.5", "0.3", "", "0.1"}},
      {"model", {"base", "7", "007", ""}},
      {"judge", {"base", "007", "007", "base"}},
      {"traded", {"true", "0", "Yes", ""}},
      {"time", {"2025-03-31T23:59:59Z", "2025-04-01", "", "2025-06-01"}},
      {"close date", {"2025-04-01", "2025-04-03", "2025-04-03", ""}},
      {"größe[1]", {"1", "2", "-3", "4"}},
  };
}

/// A letter for each row: yes, no, or ? for a missing value.
std::string verdicts(const std::string& source, const Cells& cells = four_rows(),
                     const InputPlan& input = {}) {
  ExtraColumns extra;
  const std::vector<ListedColumn> columns = {
      {"model", ColumnKind::text}, {"market", ColumnKind::number}, {"opened", ColumnKind::time}};
  const Selection selection(parse_expression(source, input, columns), extra);
  std::string letters;
  for (const Truth truth : selection.apply(chunk_of(cells, extra)).rows) {
    letters += "n?y"[static_cast<int>(truth)];
  }
  return letters;
}

void expect_refusal(const std::string& source, const std::string& message) {
  EXPECT_THAT([&] { verdicts(source); }, ThrowsMessage<InputError>(HasSubstr(message))) << source;
}

TEST(Expression, DifferencesOfDecimalsAreExact) {
  EXPECT_EQ(verdicts("abs(probability - market) > 0.05"), "ny??");
  EXPECT_EQ(verdicts("abs(probability - market) >= 0.05"), "yy??");
  EXPECT_EQ(verdicts("0.1 + probability == market"), "ny??");
}

TEST(Expression, NoStepIsRounded) {
  for (const char* truth :
       {"2/3 < 0.666666667", "-2 / 3 * 3 == -2", "0.000000001 / 2 == 5e-10", "1 + 2 * 3 == 7",
        "abs(-1e-30) > 1e-31", "1e9 * 1e9 / 4e17 == 2.5", "8 / 4 / 2 - 1 - 1 == -1",
        "1e-12 in (1, 1e-12)", "min(3, 1, 2) + max(-1, -2) == 0", "max(-1e-20, -1) < 0",
        "missing(1 / 0)", "missing(1e200 * 1e200)"}) {
    EXPECT_EQ(verdicts(truth), "yyyy") << truth;
  }
}

TEST(Expression, AMissingValueSelectsNothingUnlessItCannotMatter) {
  EXPECT_EQ(verdicts("not market > 0.4"), "ny?y");
  EXPECT_EQ(verdicts("market > 0.4 or probability > 0.8"), "yny?");
  EXPECT_EQ(verdicts("market > 0.4 AND probability < 0.8"), "ynnn");
  EXPECT_EQ(verdicts("missing(market) or missing(model)"), "nnyy");
  EXPECT_EQ(verdicts("missing(market)", {{"market", {"NA", "0"}}}), "yn");
}

TEST(Expression, LabelsAreTheirText) {
  EXPECT_EQ(verdicts("model != \"base\""), "nyy?");
  EXPECT_EQ(verdicts("model in ('7', 'base')"), "yyn?");
  EXPECT_EQ(verdicts("model not in ['007']"), "yyn?");
  EXPECT_EQ(verdicts("text(model) = judge"), "yny?");
  EXPECT_EQ(verdicts("judge != model"), "nyn?");
  EXPECT_EQ(verdicts("traded and not traded == false"), "yny?");
  EXPECT_EQ(verdicts(R"(a == 'it\'s \\')", {{"a", {"it's \\", "its"}}}), "yn");
}

TEST(Expression, ReadsDatesListsChainsAndUnusualNames) {
  EXPECT_EQ(verdicts("time >= 2025-04-01"), "ny?y");
  EXPECT_EQ(verdicts("time < 2025-04-01T02:00+02:00"), "yn?n");
  EXPECT_EQ(verdicts("`close date` == '2025-04-03'"), "nyy?");
  EXPECT_EQ(verdicts("(`close date` - time) / 86400 == 2"), "ny??");
  EXPECT_EQ(verdicts("opened < b", {{"opened", {"2025-01-09"}}, {"b", {"2025-01-10"}}}), "y");
  EXPECT_EQ(verdicts("0.2 < PROBABILITY <= 0.9 != market"), "yn??");
  EXPECT_EQ(verdicts("größe[1] in (-3, 1)"), "ynyn");
}

TEST(Expression, PercentsKeepTheScaleOfTheFile) {
  InputPlan input;
  input.percent = true;
  EXPECT_EQ(verdicts("probability > 50", four_rows(), input), "yny?");
}

TEST(Expression, CrossesTheBlocksOfALongChunk) {
  Cells cells;
  for (int row = 0; row < 1001; ++row) cells["x"].push_back(std::to_string(row));
  EXPECT_EQ(verdicts("x >= 700", cells), std::string(700, 'n') + std::string(301, 'y'));
}

TEST(Expression, ErrorsPointAtTheCharacter) {
  expect_refusal("größe > 1 and Outcome == 1",
                 "character 15: A population may not use the outcome column");
  expect_refusal("größe > > 1", "\n  größe > > 1\n          ^");
  expect_refusal("`/data/outcome[0]` == 1", "outcome column");
  expect_refusal("market > 1 && traded", "the words and, or, not");
  expect_refusal("model == “base”", "character 10");
  expect_refusal("model == 'base", "never closed");
  expect_refusal("time > 2025-04", "date in full");
  expect_refusal("time > 4/21/2025", "date in full");
  expect_refusal("time > 2025-02-30", "no such date");
  expect_refusal("market > 0,5", "character 11");
  expect_refusal("market > '0.5'", "no quotes around a number");
  expect_refusal("market in (1, 'a')", "one kind");
  expect_refusal("probability - market", "condition is needed");
  expect_refusal("log(market) > 1", "The functions are");
  expect_refusal("model", "holds \"base\"");
  expect_refusal("", "Expected a column");
}

TEST(Expression, HasLimits) {
  const auto nested = [](int depth) {
    return std::string(depth, '(') + "market > 0" + std::string(depth, ')');
  };
  EXPECT_EQ(verdicts(nested(kMaxExpressionNesting)), "yy?y");
  expect_refusal(nested(kMaxExpressionNesting + 1), "limit of 32");
  expect_refusal(std::string(10000, '-') + "1 > 0", "limit of 32");
  std::string longest = "0 < 1e19";
  while (longest.size() + 5 <= kMaxExpressionBytes) longest += "+1e19";
  EXPECT_EQ(verdicts(longest), "yyyy");
  expect_refusal(longest + "+1e19", "at most 16384 bytes");
}

// Set CALSWEEP_FUZZ_ROUNDS for a long run, best in a build with sanitizers.
TEST(Expression, AnyTextIsRefusedOrEvaluated) {
  const std::vector<std::string> seeds = {
      "abs ( probability - market ) > 0.05 and model != 'base'",
      "not ( time >= 2025-04-01T09:30Z or `a b` in ( 1 , - 2e3 ) )",
      "0 < min ( a , 1e19 * b , 1 / c ) <= - .5 != x[1]",
      "missing ( date ( a ) ) or text ( b ) == c or d == true or e not in [ \"2025-01-01\" ]"};
  std::vector<std::vector<std::string>> seed_words(seeds.size());
  for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
    std::istringstream words(seeds[seed]);
    for (std::string word; words >> word;) seed_words[seed].push_back(word + ' ');
  }
  const char* const asked = std::getenv("CALSWEEP_FUZZ_ROUNDS");
  const long rounds = asked != nullptr ? std::stol(asked) : 20'000;
  std::mt19937 random(1);
  long evaluated = 0;
  for (long round = 0; round < rounds; ++round) {
    std::vector<std::string> words = seed_words[random() % seeds.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const auto& donor = seed_words[random() % seeds.size()];
      std::string& word = words[random() % words.size()];
      const auto edit = random() % 8;
      if (edit < 5) word.clear();
      if (edit > 0 && edit < 7) word += donor[random() % donor.size()];
      if (edit == 7) word.insert(random() % (word.size() + 1), 1, static_cast<char>(random()));
    }
    std::string source;
    for (const std::string& word : words) source += word;
    try {
      ExtraColumns extra;
      const Selection selection(parse_expression(source, {}), extra);
      Cells cells = {{"probability", {"0", "1", ""}}};
      for (const auto& name : extra.times) cells[name] = {"9999-12-31", "", "1901-01-01"};
      for (const auto& name : extra.decimals) cells[name] = {"1e19", "-1e19", "0"};
      for (const auto& name : extra.labels) cells[name] = {"1", "", "0"};
      for (const Truth truth : selection.apply(chunk_of(cells, extra)).rows) {
        ASSERT_LE(truth, Truth::yes) << source;
      }
      ++evaluated;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::EndsWith("^")) << source;
    }
  }
  EXPECT_GT(evaluated, rounds / 50);
}

}  // namespace
}  // namespace calsweep
