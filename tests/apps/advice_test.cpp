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

  /// No command is offered. Runs the listed reading whose line has these words.
  void follow_reading(const std::string& files, const std::string& words,
                      const std::string& archive = "") {
    const std::string out = inspected(files);
    EXPECT_THAT(out, Not(HasSubstr("calsweep analyze")));
    const std::size_t listed = out.find(words, out.find("  If "));
    ASSERT_NE(listed, std::string::npos) << out;
    const std::size_t start = out.find('\n', listed) + 1;
    const std::string options = out.substr(start, out.find('\n', start) - start);
    const ProgramRun run = analyze("--force " + (archive.empty() ? files : archive) + options);
    EXPECT_EQ(run.status, 0) << out << run.err;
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
  for (const char* file : {"a.csv", "b.csv"}) {
    follow_inspect(file);
    EXPECT_NEAR(figure("brier"), brier(), kClose) << file;
  }
  write_rows("d.csv", "prob_a,prob_b,won",
             [](auto r) { return fmt::format("{:.2f},{},{}", 1 - r.p, r.p, r.y); });
  follow_inspect("d.csv");  // The other column goes against the outcomes.
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  write_rows("e.csv", ".pred_class,.pred_up,.pred_down,truth", [](auto r) {
    return fmt::format("{},{},{:.2f},{}", r.p > 0.5 ? "up" : "down", r.p, 1 - r.p,
                       r.y == 1 ? "up" : "down");
  });
  follow_inspect("e.csv");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, TheValuesSayWhetherAForecastIsOfTheSideThatWasTaken) {
  const auto word = [](int truth) { return truth == 1 ? "yes" : "no"; };
  write_rows("a.csv", "side,probability,outcome", [&](auto r) {
    const int side = r.number % 2;
    return fmt::format("{},{},{}", word(side), r.p, word(r.y == 1 ? side : 1 - side));
  });
  write_rows("b.csv", "side,probability,outcome",
             [&](auto r) { return fmt::format("{},{},{}", word(r.number % 2), r.p, word(r.y)); });
  for (const char* file : {"a.csv", "b.csv"}) {
    follow_inspect(file);
    EXPECT_NEAR(figure("brier"), brier(), kClose) << file;
  }
  write_rows("c.csv", "side,probability,outcome", [&](auto r) {
    const int side = r.number % 20 > 0 ? 1 : 0;
    return fmt::format("{},{},{}", word(side), r.p, word(r.y == 1 ? side : 1 - side));
  });
  follow_reading("c.csv", "whether \"side\" equals");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, RatingsOddsAndOtherNumbersAreNotTakenForPercents) {
  write_rows("odds.csv", "odds,won", [](auto r) { return fmt::format("{},{}", 1 / r.p, r.y); });
  follow_inspect("odds.csv");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  write_rows("wind.csv", "price,forecast_wind,result",
             [](auto r) { return fmt::format("{},{},{}", r.p, 5 + r.number % 60, r.y); });
  follow_reading("wind.csv", "\"price\" forecasts");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  for (SyntheticRow& row : rows_) row.p = std::round(10 * row.p) / 10;
  write_rows("rated.csv", "confidence,correct",
             [](auto r) { return fmt::format("{:.0f},{}", 10 * r.p, r.y); });
  follow_reading("rated.csv", "out of 10");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Advice, CountedRowsGetNoCommand) {
  write("a.csv", "probability,outcome,count\n0.2,0,80\n0.2,1,20\n");
  follow_reading("a.csv", "\"count\" says");
  EXPECT_NEAR(figure("brier"), 0.16, kClose);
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
             [](auto r) { return fmt::format("q{},{},{}", r.question, r.market, r.p); });
  write_rows("q.csv", "question,won",
             [](auto r) { return r.number % 3 > 0 ? "" : fmt::format("q{},{}", r.question, r.y); });
  follow_reading("q.csv f.csv", "\"prob_b\" forecasts", "f.csv");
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
  follow_reading("a.csv", "does not happen");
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
  follow_reading("b.csv", "market_price");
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
  follow_reading("b.csv", "resolved");
  write_rows("c.csv", "probability,label,correct",
             [](auto r) { return fmt::format("{},{},{}", r.p, r.y, r.number % 2); });
  follow_reading("c.csv", "\"label\"");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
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
  EXPECT_THAT(inspected("wide.csv"), HasSubstr("--forecasters"));
  follow_inspect("wide.csv --forecasters alpha,beta");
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
              AllOf(HasSubstr("analyze f.csv"), HasSubstr("--questions q.csv")));
  follow_inspect("q.csv f.csv --time made");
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

}  // namespace
}  // namespace calsweep
