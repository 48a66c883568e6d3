#include "plan/plan_file.hpp"

#include <gmock/gmock.h>

#include "calsweep/error.hpp"
#include "plan/meaning.hpp"
#include "scratch_plan.hpp"

namespace calsweep {
namespace {

using namespace plan;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class PlanFile : public ScratchPlan {
 protected:
  Plan read(const std::string& text) { return read_plan_file(written(text)).plan; }
  void expect_refusal(const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<InputError>(HasSubstr(message))) << text;
  }
};

TEST_F(PlanFile, ReadsEveryKindOfValue) {
  const Plan plan = read(R"(
    bins = "quantile:8"
    sweep = ["width:5", "width:6"]
    replicates = 10_000
    seed = "18446744073709551615"
    confidence = 0.9
    percent = true
    outcomes = [1, -1]
    by = "model, stage"
    population = ['a@1: min(x, y) > 0', 'b@1: z == "q"'])");
  EXPECT_EQ(plan.bins, "quantile:8");
  EXPECT_EQ(plan.sweep, "width:5,width:6");
  EXPECT_EQ(plan.replicates, 10000);
  EXPECT_EQ(plan.seed, UINT64_MAX);
  EXPECT_EQ(plan.confidence, 0.9);
  EXPECT_TRUE(plan.input.percent);
  EXPECT_EQ(plan.input.outcomes, "1,-1");
  EXPECT_THAT(plan.by, ElementsAre("model", "stage"));
  EXPECT_THAT(plan.population, ElementsAre("a@1: min(x, y) > 0", "b@1: z == \"q\""));
}

TEST_F(PlanFile, SaysWhatIsWrongAndWhere) {
  expect_refusal("\nreplicate = 5",
                 R"(line 2: There is no setting "replicate". The nearest is "replicates")");
  expect_refusal("min_support = 5", R"(The nearest is "min-support")");
  expect_refusal("seed = -1", "not negative");
  expect_refusal("replicates = 2.5", "whole number");
  expect_refusal("confidence = nan", "a number such as");
  expect_refusal("percent = 'yes'", "true or false");
  expect_refusal("bins = ['width:5', 'width:6']", "one value");
  expect_refusal("bins = width:10", "line 1, character 8");
  expect_refusal("[analyze]\nseed = 1", "no sections");
  expect_refusal(std::string(kMaxPlanBytes + 1, '#'), "1 MiB");
  EXPECT_THAT([&] { read_plan_file(file_.parent_path()); },
              ThrowsMessage<InputError>(HasSubstr("directory")));
}

TEST_F(PlanFile, MeaningIgnoresHowThePlanIsWritten) {
  const std::string digest = plan_sha256(read("seed = 1\nby = ['a', 'b']"));
  EXPECT_EQ(digest.size(), 64U);
  EXPECT_EQ(plan_sha256(read("\xEF\xBB\xBF# Why.\r\nby = 'a,b'\r\nseed = 1\r\nbins = 'width:10'\r\n"
                             "threads = 3\r\n")),
            digest);
  EXPECT_NE(plan_sha256(read("seed = 2\nby = ['a', 'b']")), digest);
}

TEST(MemorySize, ReadsUnitsAsPowersOf1024) {
  EXPECT_EQ(parse_memory_size("4G"), 4ULL << 30);
  EXPECT_EQ(parse_memory_size("1.5 GiB"), 3ULL << 29);
  EXPECT_EQ(parse_memory_size("512mb"), 512ULL << 20);
  EXPECT_EQ(parse_memory_size("1000"), 1000U);
  for (const char* wrong : {"G", "-1G", "0", "4X", "4GG", "1e30", "nan"}) {
    EXPECT_THROW(parse_memory_size(wrong), InputError) << wrong;
  }
}

}  // namespace
}  // namespace calsweep
