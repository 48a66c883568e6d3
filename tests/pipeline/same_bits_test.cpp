// The tables depend on the rows' values, the plan and the seed, and on nothing else.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "pipeline/run_engine.hpp"
#include "pipeline/self_check.hpp"
#include "tests/engine/sample.hpp"
#include "tests/kernels/backends.hpp"

namespace calsweep::test {
namespace {

using namespace kernels;
using namespace pipeline;

/// By cluster and by row, with round and with continuous forecasts.
template <class Check>
void in_each_mode(std::size_t rows, const Check& check) {
  for (const double steps : {100.0, 1e9}) {
    for (const bool clustered : {true, false}) {
      SCOPED_TRACE(testing::Message() << steps << " steps, clustered " << clustered);
      Plan plan;
      plan.bins = "quantile:6";
      plan.sweep = "width:3..9,quantile:11:left,isotonic";
      plan.replicates = 643;
      plan.by = {"model"};
      plan.keep_replicates = true;
      (clustered ? plan.compare : plan.input.cluster) = clustered ? "model" : "none";
      const Sample sample = random_sample(rows, static_cast<std::int64_t>(rows / 9), steps, rows);
      check(sample, plan, analyze_sample(sample, plan));
    }
  }
}

/// The rows of `table` for which `keep` holds, without the columns `dropped`.
template <class Keep>
Results part_of(Table table, const Keep& keep, const std::vector<std::string>& dropped = {}) {
  std::vector<bool> kept;
  for (std::size_t row = 0; row < table.rows(); ++row) kept.push_back(keep(table, row));
  std::erase_if(table.columns,
                [&](auto& column) { return std::ranges::count(dropped, column.name); });
  for (Column& column : table.columns) {
    std::visit(
        [&]<class Values>(Values& values) {
          Values all = std::exchange(values, {});
          for (std::size_t row = 0; row < all.size(); ++row) {
            if (kept[row]) values.push_back(all[row]);
          }
        },
        column.values);
  }
  return {{{table.name, table}}, {}};
}

class SameBits : public EveryBackend {};

TEST_P(SameBits, OnEveryBackend) {
  in_each_mode(4001, [&](const Sample& sample, const Plan& plan, const Results& expected) {
    on_each([&](const Backend& backend) {
      EXPECT_EQ(
          first_difference(collect_tables(sample.arrays(), plan, one_thread(), &backend), expected),
          std::nullopt);
    });
  });
}

TEST_P(SameBits, OnACardThatHoldsAFewRowsAtATime) {
  // Three clusters are each larger than a piece. Many come in shards, not all of which stay.
  for (const std::int64_t questions : {3, 30'000}) {
    const Sample sample = random_sample(40'009, questions, 20, 5);
    Plan plan = only_rule("quantile:3");
    plan.replicates = 100;
    plan.by = {"model"};
    plan.compare = "model";
    plan.recalibrate = true;
    const Results expected = analyze_sample(sample, plan);
    on_each(
        [&](const Backend& backend) {
          EXPECT_EQ(first_difference(collect_tables(sample.arrays(), plan, one_thread(), &backend),
                                     expected),
                    std::nullopt);
        },
        6 << 20);
  }
}

TEST_P(SameBits, WithWeightsABaselineASearchAndAMonitor) {
  for (const auto& [questions, card_bytes] :
       {std::pair<std::int64_t, std::size_t>(3, 6 << 20), {2000, 6 << 20}, {2000, 1 << 28}}) {
    const Sample sample = with_decision_columns(
        random_sample(card_bytes > 6 << 20 ? 3001 : 20'011, questions, 20, 5), 6);
    Plan plan = with_decisions(only_rule("quantile:3"));
    plan.replicates = 70;
    plan.compare = "model";
    const Results expected = analyze_sample(sample, plan);
    on_each(
        [&](const Backend& backend) {
          EXPECT_EQ(first_difference(collect_tables(sample.arrays(), plan, one_thread(), &backend),
                                     expected),
                    std::nullopt);
        },
        card_bytes);
  }
}

TEST_P(SameBits, UnderShocksAndAHeadStartInAnyOrder) {
  Sample sample = with_decision_columns(random_sample(6007, 1500, 50, 5), 2);
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    const std::int64_t day = sample.question[row] % 200;
    sample.time[row] =
        86'400.0 * static_cast<double>(20'000 + day) + (sample.model[row] == "m1" ? 4e4 : 0);
    sample.deadline[row] = 86'400.0 * static_cast<double>(20'002 + day);
    if (day / 9 % 3 == 0 && row % 2 == 0) sample.outcome[row] = 1;
  }
  std::vector<std::size_t> backwards(sample.outcome.size());
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  for (const bool clustered : {true, false}) {
    Plan plan = with_decisions(only_rule("width:4"));
    plan.replicates = 70;
    plan.first = false;
    plan.recalibrate = clustered;
    plan.period = clustered ? "quarter" : "";
    (clustered ? plan.compare : plan.input.cluster) = clustered ? "model" : "none";
    Results expected = analyze_sample(sample, plan);
    ASSERT_EQ(expected.tables.at("slices").integers("shared_shocks")[0], 1);
    ASSERT_EQ(std::ranges::count(expected.tables.at("findings").texts("kind"), "head_start") > 0,
              clustered);
    Resources resources = one_thread();
    resources.threads = 3;
    on_each(
        [&](const Backend& backend) {
          EXPECT_EQ(first_difference(collect_tables(sample.picked(backwards).arrays(), plan,
                                                    resources, &backend),
                                     expected),
                    std::nullopt);
        },
        6 << 20);
  }
}

TEST_P(SameBits, InTheSelfCheck) {
  on_each([](const Backend& backend) {
    EXPECT_EQ(first_difference(backend, *cpu_backend()), std::nullopt);
  });
}

INSTANTIATE_TEST_SUITE_P(On, SameBits, EveryBackend::names(), EveryBackend::name_of);

TEST(SameBitsFor, AnyRowOrderAndThreadCount) {
  in_each_mode(20'011, [](Sample sample, const Plan& plan, const Results& expected) {
    for (const int threads : {2, 5}) {
      const auto shuffle = [&](auto& column) {
        std::ranges::shuffle(column, std::mt19937(threads));
      };
      shuffle(sample.probability), shuffle(sample.outcome);
      shuffle(sample.question), shuffle(sample.model);
      Resources resources = one_thread();
      resources.threads = threads;
      EXPECT_EQ(first_difference(analyze(sample.arrays(), plan, resources), expected),
                std::nullopt);
    }
  });
}

TEST(SameBitsFor, DecisionsInAnyOrderOnAnyThreadsInAnyBudget) {
  for (const char* cluster : {"question", "none"}) {
    const Sample sample = with_decision_columns(random_sample(400'001, 30'000, 1e9, 3), 12);
    std::vector<std::size_t> order(sample.outcome.size());
    std::iota(order.rbegin(), order.rend(), 0);
    Plan plan = with_decisions(only_rule("quantile:3"));
    plan.replicates = 70;
    plan.input.cluster = cluster;
    Resources tight = one_thread();
    tight.threads = 2;
    tight.memory = 160 << 20;
    const Results spilled = analyze(sample.picked(order).arrays(), plan, tight);
    const Results held = analyze_sample(sample, plan);
    EXPECT_EQ(first_difference(spilled, held), std::nullopt) << cluster;
  }
}

TEST(SameBitsFor, ABudgetThatSpills) {
  // Three huge clusters and one crowded page are also sorted in pieces.
  for (const std::int64_t questions : {3, 2'000'000}) {
    Sample sample = random_sample(3'000'000, questions, 1e9, 1);
    sample.model.clear();
    for (std::size_t row = 0; row < 100'000; ++row) sample.probability[row] /= 1000;
    Plan plan = only_rule("quantile:3");
    plan.replicates = 130;
    plan.recalibrate = true;
    Resources tight = one_thread();
    tight.memory = 140 << 20;
    const Results spilled = analyze(sample.arrays(), plan, tight);
    const Results held = analyze_sample(sample, plan);
    EXPECT_GT(spilled.record.spilled_bytes, 0);
    EXPECT_EQ(held.record.spilled_bytes, 0);
    EXPECT_EQ(first_difference(spilled, held), std::nullopt);

    tight.spill_folder = "/no/such/folder";
    EXPECT_THAT([&] { analyze(sample.arrays(), plan, tight); },
                testing::ThrowsMessage<MachineError>(testing::HasSubstr("TMPDIR")));
  }
}

/// The budget that a refusal names, or 0 if the run gives the expected tables in `mebibytes`.
std::uint64_t budget_asked_for(const Sample& sample, const Plan& plan, std::uint64_t mebibytes) {
  Resources tight = one_thread();
  tight.threads = 2;
  tight.memory = mebibytes << 20;
  try {
    EXPECT_EQ(first_difference(analyze(sample.arrays(), plan, tight), analyze_sample(sample, plan)),
              std::nullopt);
    return 0;
  } catch (const InputError& refusal) {
    const std::string text = refusal.what();
    return std::stoull(text.substr(text.find("--memory ") + 9));
  }
}

TEST(SameBitsFor, AComparisonOfOneHugeQuestionInTheBudgetThatARefusalAdvises) {
  const Sample sample = random_sample(450'000, 1, 100, 1);
  Plan plan = only_rule("width:10");
  plan.replicates = 10;
  plan.compare = "model";
  const std::uint64_t advised = budget_asked_for(sample, plan, 140);
  ASSERT_GT(advised, 140);
  EXPECT_EQ(budget_asked_for(sample, plan, advised), 0);
}

TEST(SameBitsFor, EveryAnalysisOfClustersThatDoNotFitInMemory) {
  Sample sample = with_decision_columns(random_sample(700'000, 90'000, 100, 1), 3);
  for (const std::int64_t question : sample.question)
    sample.event.push_back(question % 5 < 4 ? question % 2 : question);
  Plan plan = with_decisions(only_rule("width:10"));
  plan.replicates = 10;
  plan.first = false;
  plan.input.cluster = "event";
  EXPECT_EQ(budget_asked_for(sample, plan, 140), 0);
  plan.compare = "model";
  EXPECT_EQ(budget_asked_for(sample, plan, 140), 0);
}

TEST(SameBitsFor, RowsThatComeGroupedByQuestion) {
  const Sample shuffled = with_decision_columns(random_sample(30'011, 40, 100, 4), 3);
  std::vector<std::size_t> order(shuffled.outcome.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return shuffled.question[row]; });
  for (Plan plan : {only_rule("width:10"), with_decisions(only_rule("width:10"))}) {
    plan.replicates = 70;
    plan.first = false;
    EXPECT_EQ(first_difference(analyze_sample(shuffled.picked(order), plan),
                               analyze_sample(shuffled, plan)),
              std::nullopt);
  }
}

TEST(SameBitsFor, ThePrimaryAndTheScoresUnderAnySweep) {
  in_each_mode(9001, [](const Sample& sample, Plan plan, const Results& swept) {
    for (const char* sweep : {"none", "distinct,edges:0.123/0.9:left"}) {
      plan.sweep = sweep;
      const Results other = analyze_sample(sample, plan);
      for (const std::string name : {"bins", "rules", "slices", "histogram", "replicates"}) {
        const auto is_primary = [&](const Table& table, std::size_t row) {
          return (name != "bins" && name != "rules") || table.integers("primary")[row] == 1;
        };
        EXPECT_EQ(first_difference(part_of(other.tables.at(name), is_primary),
                                   part_of(swept.tables.at(name), is_primary)),
                  std::nullopt);
      }
    }
  });
}

TEST(SameBitsFor, AGroupAndItsRowsAlone) {
  for (const double steps : {100.0, 1e9}) {
    const Sample sample = random_sample(12'007, 900, steps, 2);
    Sample alone;
    for (std::size_t row = 0; row < sample.model.size(); ++row) {
      if (sample.model[row] != "m1") continue;
      alone.probability.push_back(sample.probability[row]);
      alone.outcome.push_back(sample.outcome[row]);
      alone.question.push_back(sample.question[row]);
    }
    Plan plan;
    plan.replicates = 200;
    const Results expected = analyze_sample(alone, plan);
    plan.by = {"model"};
    const Results grouped = analyze_sample(sample, plan);
    for (const char* name : {"bins", "rules", "slices"}) {
      const auto in_group = [](const char* group) {
        return [group](const Table& table, std::size_t row) {
          return table.texts("group")[row] == group;
        };
      };
      // These allow for the number of slices.
      const std::vector<std::string> differing = {"group", "calibration_p_adjusted",
                                                  "detectable_gap", "clusters_needed"};
      EXPECT_EQ(first_difference(part_of(grouped.tables.at(name), in_group("model=m1"), differing),
                                 part_of(expected.tables.at(name), in_group("all"), differing)),
                std::nullopt);
    }
  }
}

TEST(SelfCheck, NamesTheFirstDifference) {
  const Sample sample = random_sample(300, 40, 100, 1);
  Plan plan;
  const Results first = analyze_sample(sample, plan);
  plan.seed = 1;
  EXPECT_THAT(first_difference(first, analyze_sample(sample, plan)).value_or(""),
              testing::HasSubstr("of bins"));
}

}  // namespace
}  // namespace calsweep::test
