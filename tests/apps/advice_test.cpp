// Each piece of advice is followed, and must lead to the right figure.
#include <cmath>

#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Advice : public WritesRows {
 protected:
  static constexpr double kClose = 1e-8;

  std::string inspected(const std::string& arguments) {
    const ProgramRun run = shell("build/calsweep inspect " + arguments);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }

  /// Runs the command that inspect offers, and returns it.
  std::string follow_inspect(const std::string& arguments) {
    const std::string out = inspected(arguments);
    const std::size_t start = out.rfind("calsweep analyze");
    if (start == std::string::npos) {
      ADD_FAILURE() << out;
      return "";
    }
    const ProgramRun run = shell("rm -rf results; build/" + out.substr(start));
    EXPECT_EQ(run.status, 0) << out << run.err;
    return out.substr(start);
  }

  void expect_no_command(const std::string& file, const std::string& names) {
    EXPECT_THAT(inspected(file), AllOf(HasSubstr(names), Not(HasSubstr("calsweep analyze"))));
  }

  /// Runs again with the message's --derive and the option after it. Returns the message.
  std::string follow_derive(const std::string& first, const std::string& kept) {
    std::string message = analyze("--force " + first).err;
    const std::size_t start = message.find("--derive '");
    EXPECT_NE(start, std::string::npos) << message;
    std::size_t end = message.find("' --", start) + 2;
    end = message.find_first_of(" .", message.find(' ', end) + 1);
    const ProgramRun run = analyze("--force " + kept + " " + message.substr(start, end - start));
    EXPECT_EQ(run.status, 0) << message << run.err;
    return message;
  }
};

TEST_F(Advice, OfTwoClassesTheEventsIsOffered) {
  write_rows("a.csv", "proba_0,proba_1,label",
             [](auto r) { return fmt::format("{:.2f},{},{}", 1 - r.p, r.p, r.y); });
  write_rows("b.csv", "p_yes,p_no,result",
             [](auto r) { return fmt::format("{},{:.2f},{}", r.p, 1 - r.p, r.y); });
  write_rows("c.csv", "prob1,prob2,result2",
             [](auto r) { return fmt::format("{:.2f},{},{}", 1 - r.p, r.p, r.y); });
  for (const char* file : {"a.csv", "b.csv", "c.csv"}) {
    follow_inspect(file);
    EXPECT_NEAR(figure("brier"), brier(), kClose) << file;
  }
  write_rows("d.csv", "prob_a,prob_b,won",
             [](auto r) { return fmt::format("{:.2f},{},{}", 1 - r.p, r.p, r.y); });
  expect_no_command("d.csv", R"("prob_a" and "prob_b")");
}

TEST_F(Advice, ModelsAndWeightsAreMentionedButNotChosen) {
  write_rows("a.csv", "question,probability,outcome,model,stake", [](auto r) {
    return fmt::format("{},{},{},m{},{}", r.question, r.p, r.y, r.number % 3, 5 * (r.number % 2));
  });
  EXPECT_THAT(inspected("a.csv"), AllOf(HasSubstr("--by model"), HasSubstr("--weight")));
  EXPECT_EQ(follow_inspect("a.csv"), "calsweep analyze a.csv --out results\n");
  ASSERT_EQ(analyze("a.csv --force --by model --compare model --weight stake").status, 0);
  EXPECT_NEAR(figure("brier"), brier([](auto r) { return r.number % 2 == 1; }), kClose);
}

TEST_F(Advice, AJoinIsNamedWhereTheRestIsInDoubt) {
  write_rows("f.csv", "question,prob_a,prob_b",
             [](auto r) { return fmt::format("q{},{:.2f},{}", r.question, 1 - r.p, r.p); });
  write_rows("q.csv", "question,won",
             [](auto r) { return r.number % 3 > 0 ? "" : fmt::format("q{},{}", r.question, r.y); });
  expect_no_command("q.csv f.csv", "--questions q.csv");
  follow_inspect("f.csv --question question --questions q.csv --probability prob_b");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, AQuoteThatSwallowsLateRowsIsNamed) {
  std::string text = "probability\toutcome\ttitle\n";
  for (int row = 0; row < 200'000; ++row) text += "0.5\t1\ta plain title\n";
  write("a.tsv", text + "0.5\t0\t\"Will it\n0.5\t0\tx\n0.5\t0\tsnow 5\"\n");
  EXPECT_THAT(analyze("a.tsv --derive 'p: probability' --probability p").err,
              HasSubstr("--quote none"));
  ASSERT_EQ(analyze("a.tsv --force --quote none").status, 0);
  EXPECT_EQ(figure("rows"), 200'003);
}

TEST_F(Advice, AnInvertedColumnGetsNoCommand) {
  write_rows("a.csv", "prob,result", [](auto r) { return fmt::format("{:.2f},{}", 1 - r.p, r.y); });
  expect_no_command("a.csv", "'p_yes: 1 - prob'");
  follow_inspect("a.csv --derive 'p_yes: 1 - prob' --probability p_yes");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, ThePriceIsABaselineAndTheQuestionIsFoundByItsOutcomes) {
  write_rows("a.jsonl", "", [](auto r) {
    return fmt::format(
        R"({{"q": {{"name": "q{}", "market_prob": {}}}, "desk": {}, "prob": {}, "resolution": {}}})",
        r.question, r.market, r.number % 4, r.p, r.y == 1);
  });
  EXPECT_THAT(follow_inspect("a.jsonl"),
              AllOf(HasSubstr("--question q.name"), HasSubstr("--baseline q.market_prob")));
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  EXPECT_EQ(figure("clusters"), 60);
  write_rows("b.csv", "market_price,outcome",
             [](auto r) { return fmt::format("{},{}", r.market, r.y); });
  expect_no_command("b.csv", "market_price");
}

TEST_F(Advice, AStatusIsNeverTheOutcome) {
  const auto is_over = [](const SyntheticRow& row) { return row.question % 5 > 0; };
  write_rows("a.csv", "probability,resolved_to,resolved", [&](auto r) {
    return fmt::format("{},{},{}", r.p, is_over(r) ? r.y : r.market, is_over(r));
  });
  follow_inspect("a.csv");
  EXPECT_NEAR(figure("brier"), brier(is_over), kClose);
  EXPECT_THAT(follow_derive("a.csv --outcome resolved_to", "a.csv"), Not(HasSubstr("--invalid")));
  EXPECT_NEAR(figure("brier"), brier(is_over), kClose);

  write_rows("b.csv", "probability,resolved",
             [&](auto r) { return fmt::format("{},{}", r.p, is_over(r)); });
  expect_no_command("b.csv", "is over");
  write_rows("c.csv", "probability,label,correct",
             [](auto r) { return fmt::format("{},{},{}", r.p, r.y, r.number % 2); });
  expect_no_command("c.csv", R"("label" and "correct")");
}

TEST_F(Advice, AConfidenceGoesWithItsPredictedLabel) {
  write_rows("a.csv", "true_label,pred_label,confidence", [](auto r) {
    return fmt::format("{},{},{}", r.number % 10, (r.number + 1 - r.y) % 10, r.p);
  });
  EXPECT_THAT(follow_inspect("a.csv"), Not(HasSubstr("--percent")));
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  write_rows("b.csv", "y_true,y_pred,y_prob",
             [](auto r) { return fmt::format("{},{:d},{}", r.y, r.p > 0.5, r.p); });
  follow_inspect("b.csv");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, ForecastersClassesJoinsAndDeadlinesAreOffered) {
  write_rows("wide.csv", "question,alpha,beta,outcome",
             [](auto r) { return fmt::format("{},{},{},{}", r.question, r.p, r.market, r.y); });
  EXPECT_THAT(follow_inspect("wide.csv"), HasSubstr("--forecasters alpha,beta"));
  EXPECT_EQ(figure("resolved"), 360);

  write_rows("classes.csv", "p_a,p_b,p_c,answer", [](auto r) {
    return fmt::format("{0},{1:.3f},{1:.3f},{2}", r.p, (1 - r.p) / 2,
                       r.y == 1 ? 'a' : "bc"[r.number % 2]);
  });
  EXPECT_THAT(follow_inspect("classes.csv"), AllOf(HasSubstr("'p_*'"), HasSubstr("--classes top")));

  write_rows("f.csv", "market_id,prob,made", [](auto r) {
    return fmt::format("m{},{},2025-0{}-01", r.question, r.p, 1 + r.number % 3);
  });
  write_rows("q.csv", "market_id,resolution,deadline", [](auto r) {
    return r.number % 3 > 0
               ? ""
               : fmt::format("m{},{},2025-0{}-01", r.question, r.y, r.question < 50 ? 2 : 9);
  });
  EXPECT_THAT(follow_inspect("q.csv f.csv"),
              AllOf(HasSubstr("analyze f.csv"), HasSubstr("--questions q.csv"),
                    HasSubstr("--deadline deadline")));
  EXPECT_NEAR(figure("brier"), brier([](auto r) { return r.question >= 50 || r.number % 3 < 2; }),
              kClose);
}

TEST_F(Advice, AFileNamedLikeAnOptionGetsACommandThatRuns) {
  write_rows("-x.csv", "probability,outcome",
             [](auto r) { return fmt::format("{},{}", r.p, r.y); });
  EXPECT_THAT(follow_inspect("-- -x.csv"), HasSubstr("./-x.csv"));
}

TEST_F(Advice, ValuesOutOfRangeAreNotSkippedOrRescaled) {
  const auto is_sound = AllOf(Not(HasSubstr("--invalid")), Not(HasSubstr("pass --percent")));
  rows_[0].p = 1;
  write_rows("over.csv", "my p,outcome",
             [](auto r) { return fmt::format("{},{}", r.p == 1 ? 1.00001 : r.p, r.y); });
  EXPECT_THAT(follow_derive("over.csv --probability 'my p'", "over.csv"), is_sound);
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, MixedScalesAreNamed) {
  write_rows("cents.csv", "probability,outcome",
             [](auto r) { return r.number < 90 ? fmt::format("{:.0f},{}", 100 * r.p, r.y) : ""; });
  write_rows("dollars.csv", "probability,outcome",
             [](auto r) { return r.number < 90 ? "" : fmt::format("{},{}", r.p, r.y); });
  const std::string both = "cents.csv dollars.csv";
  for (const char* option : {"", " --percent"}) {
    EXPECT_THAT(follow_derive(both + option, both), HasSubstr("No probability in dollars.csv"));
    EXPECT_NEAR(figure("brier"), brier(), kClose);
  }
}

TEST_F(Advice, TimesInAnotherUnitAreNotReadInSilence) {
  write_rows("mixed.csv", "probability,outcome,time", [](auto r) {
    return fmt::format("{},{},{}", r.p, r.y, 1'700'000'000LL * (r.number % 2 == 0 ? 1 : 1000));
  });
  for (const char* unit : {"", " --time-unit ms"}) {
    follow_derive(std::string("mixed.csv --period month") + unit, "mixed.csv --period month");
    EXPECT_THAT(file_text(here_ / "results/slices.csv"),
                AllOf(HasSubstr(",2023-11,180,"), Not(HasSubstr(",1970"))));
  }
  for (const std::string packed : {"20231114", "2023111422", "202311142230", "20231114223059"}) {
    write_rows("packed.csv", "probability,outcome,time",
               [&](auto r) { return fmt::format("{},{},{}", r.p, r.y, packed); });
    const std::string unit =
        "--time-unit " + std::string("yyyymmddhhmmss").substr(0, packed.size());
    const ProgramRun refused = analyze("--force packed.csv --period month");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(unit + " "));
    EXPECT_EQ(analyze("--force packed.csv --period month " + unit).status, 0);
    EXPECT_THAT(file_text(here_ / "results/slices.csv"), HasSubstr(",2023-11,180,"));
  }
}

TEST_F(Advice, OtherOutcomesAreNamedAndSkippedOnlyBesideYesAndNo) {
  const auto is_kept = [](const SyntheticRow& row) { return row.question > 5; };
  write_rows("void.csv", "probability,outcome", [&](auto r) {
    return fmt::format("{},{}", r.p,
                       !is_kept(r) ? (r.question < 3 ? "MKT" : "CANCEL")
                       : r.y == 1  ? "YES"
                                   : "NO");
  });
  EXPECT_THAT(analyze("void.csv --outcomes YES,NO").err,
              AllOf(HasSubstr(R"("CANCEL", "MKT")"), HasSubstr("--invalid skip"),
                    Not(HasSubstr("--outcomes"))));
  EXPECT_EQ(analyze("void.csv --invalid skip").status, 0);
  EXPECT_NEAR(figure("brier"), brier(is_kept), kClose);
  write_rows("coded.csv", "probability,outcome",
             [](auto r) { return fmt::format("{},{}", r.p, 2 - r.y); });
  EXPECT_THAT(analyze("--force coded.csv").err,
              AllOf(HasSubstr("--outcomes"), Not(HasSubstr("--invalid"))));
}

TEST_F(Advice, ACopyOfAFileIsNamed) {
  write_rows("a.csv", "probability,outcome", [](auto r) { return fmt::format("{},{}", r.p, r.y); });
  EXPECT_THAT(shell("cp a.csv b.csv; build/calsweep analyze a.csv b.csv --out results").err,
              HasSubstr("b.csv is a copy of a.csv"));
}

}  // namespace
}  // namespace calsweep
