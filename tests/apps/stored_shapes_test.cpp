// Counted rows, folders, keys and lists give the figures of the same rows in long form.
#include <cmath>

#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;

class StoredShapes : public WritesRows {
 protected:
  static constexpr double kClose = 1e-8;

  /// Returns slices.csv.
  std::string run(const std::string& arguments) {
    const ProgramRun done = analyze("--force --replicates 0 " + arguments);
    EXPECT_EQ(done.status, 0) << done.err;
    return file_text(here_ / "results/slices.csv") + file_text(here_ / "results/bins.csv");
  }

  void expect_refusal(const std::string& arguments, const std::string& message) {
    expect_failure("build/calsweep analyze --force --out results " + arguments, 2, message);
  }

  void write_part(const std::string& name, int part) {
    std::filesystem::create_directories((here_ / name).parent_path());
    write_rows(name, "question,probability,outcome", [&](auto r) {
      return r.number % 3 == part ? fmt::format("{},{},{}", r.question, r.p, r.y) : "";
    });
  }

  /// Three classes. The outcomes follow the softmax of the logits over `temperature`.
  void write_logits(const std::string& name, int rows, double temperature) {
    std::mt19937 random(5);
    const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
    std::string text = "question,probability,outcome\n";
    brier_ = log_score_ = 0;
    for (int row = 0; row < rows; ++row) {
      std::array<double, 3> logits = {};
      double sum = 0, true_sum = 0;
      for (double& logit : logits) {
        logit = std::round(800 * uniform()) / 100 + 1000;
        sum += std::exp(logit - 1000);
        true_sum += std::exp((logit - 1000) / temperature);
      }
      std::size_t label = 0;
      for (double left = uniform() * true_sum;
           label < 2 && (left -= std::exp((logits[label] - 1000) / temperature)) > 0;)
        ++label;
      for (std::size_t at = 0; at < 3; ++at)
        brier_ += std::pow(std::exp(logits[at] - 1000) / sum - (at == label ? 1 : 0), 2) / rows;
      log_score_ += (std::log(sum) - logits[label] + 1000) / rows;
      text += fmt::format("{},\"[{}]\",{}\n", row, fmt::join(logits, ", "), label);
    }
    write(name, text);
  }

  double brier_ = 0, log_score_ = 0;
};

TEST_F(StoredShapes, CountedRowsGiveTheTablesOfTheRowsWrittenOut) {
  std::string each = "probability,outcome\n", pairs = "probability,outcome,n\n";
  std::string totals = "probability,n,hits\n0.5,0,0\n";
  for (const auto [tenths, count, events] :
       {std::array{1, 70'000, 9000}, {4, 31, 0}, {9, 500, 433}}) {
    for (int row = 0; row < count; ++row) each += fmt::format("0.{},{:d}\n", tenths, row < events);
    pairs += fmt::format("0.{0},1,{1}\n0.{0},0,{2}.0\n", tenths, events, count - events);
    totals += fmt::format("0.{},{},{}\n", tenths, count, events);
  }
  write("each.csv", each), write("pairs.csv", pairs), write("totals.csv", totals);
  const std::string expected = run("each.csv");
  EXPECT_EQ(run("pairs.csv --count n"), expected);
  EXPECT_EQ(run("totals.csv --count n --events hits --memory 150M"), expected);
  ASSERT_EQ(shell("build/calsweep import totals.csv --count n --events hits --out a.h5").status, 0);
  EXPECT_EQ(run("a.h5"), expected);
  EXPECT_THAT(shell("build/calsweep inspect pairs.csv").out, HasSubstr("--count n"));
  EXPECT_THAT(shell("build/calsweep inspect totals.csv").out, HasSubstr("--count n --events hits"));
}

TEST_F(StoredShapes, CountedClassesAreEachAQuestion) {
  write("a.csv", "a,b,outcome,n\n0.25,0.75,b,30\n0.5,0.5,a,10\n");
  run("a.csv --probability a,b --classes each --count n");
  EXPECT_EQ(figure("resolved"), 80);
  EXPECT_EQ(figure("clusters"), 40);
  EXPECT_NEAR(figure("class_brier"), (30 * 0.125 + 10 * 0.5) / 40, kClose);
}

TEST_F(StoredShapes, ImpossibleCountsAreRefused) {
  for (const std::string count : {"-1", "2.5", "", "many", "1e11"}) {
    write("a.csv", "probability,outcome,n\n0.5,1,3\n0.5,0," + count + "\n");
    expect_refusal("a.csv --count n", "\"n\", line 3: \"" + count + "\" is no whole number");
  }
  write("a.csv", "probability,n,hits\n0.5,3,4\n");
  expect_refusal("a.csv --count n --events hits", "no whole number from 0 to 3");
  expect_refusal("a.csv --events hits", "--events needs --count");
}

TEST_F(StoredShapes, APartitionedFolderIsItsRowsInLongForm) {
  write_rows("long.csv", "question,probability,outcome,model,year", [](auto r) {
    return fmt::format("{},{},{},{},{}", r.question, r.p, r.y, r.number % 3 == 0 ? "a/b" : "c",
                       2024 + r.number % 3);
  });
  write_part("set/model=a%2Fb/year=2024/part.csv", 0);
  write_part("set/model=c/year=2025/part.csv", 1);
  write_part("set/model=c/year=2026/part.csv", 2);
  write_part("set/_temporary/part.csv", 2);
  write("set/_SUCCESS", "done"), write("set/.part.crc", "crc"), write("set/empty.csv", "");
  const std::string options = " --by model --population 'late@1: year > 2024'";
  const std::string expected = run("long.csv" + options);
  EXPECT_EQ(run("set" + options), expected);
  EXPECT_EQ(run("set/model=*/*/*" + options), expected);
  EXPECT_THAT(shell("build/calsweep inspect set").out, HasSubstr("analyze set --out"));

  write("set/other.csv", "question,p,outcome\n1,0.5,1\n");
  expect_refusal("set", "other.csv has no column \"probability\"");
}

TEST_F(StoredShapes, VersionedTablesAndEmptyFoldersAreRefused) {
  write_part("delta/part.parquet", 0);
  write_part("delta/_delta_log/0.json", 0);
  expect_refusal("delta", "a Delta table");
  expect_refusal("delta/part.parquet", "a Delta table");
  write_part("ice/data/day=1/part.parquet", 0);
  write_part("ice/metadata/v1.metadata.json", 0);
  expect_refusal("ice", "an Iceberg table");
  expect_refusal("ice/data/*/*", "an Iceberg table");
  write_part("none/_SUCCESS", 0);
  expect_refusal("none", "has no files");
}

TEST_F(StoredShapes, AKeyMayHaveSeveralColumns) {
  // Joined by a bare comma, the first two keys would be one.
  const auto key = [](int question) {
    return question < 2 ? std::string(question == 0 ? R"("x,y",z)" : R"(x,"y,z")")
                        : fmt::format("{},{}", question / 7, question % 7);
  };
  write_rows("f.csv", "id,day,probability",
             [&](auto r) { return fmt::format("{},{}", key(r.question), r.p); });
  write_rows("q.csv", "id,day,outcome",
             [&](auto r) { return fmt::format("{},{}", key(r.question), r.y); });
  run("f.csv --questions q.csv --question id,day");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
  EXPECT_EQ(figure("clusters"), 60);
  expect_refusal("f.csv --questions q.csv --question id,week", "no column \"week\"");
}

TEST_F(StoredShapes, LogitsGiveTheMulticlassScores) {
  write_logits("a.csv", 400, 1);
  for (const std::string classes : {"top", "each", "each --threads 2 --by class"}) {
    run("a.csv --scale logit --classes " + classes);
    EXPECT_NEAR(figure("class_brier"), brier_, kClose) << classes;
    EXPECT_NEAR(figure("class_log_score"), log_score_, kClose) << classes;
  }
  EXPECT_NEAR(figure("mean_probability"), 1.0 / 3, kClose);
}

TEST_F(StoredShapes, ListsAreReadAsProgramsPrintThem) {
  const auto brier_of = [&](const std::string& list, const std::string& rest) {
    write("a.csv", fmt::format("probability;outcome\n{};{}\n", list, rest[0]));
    run("a.csv --delimiter ';' --classes top " + rest.substr(1));
    return figure("class_brier");
  };
  EXPECT_NEAR(brier_of("[np.float32(0.25), np.float32(0.75)]", "1"), 0.125, kClose);
  EXPECT_NEAR(brier_of("tensor([0.25, 0.75], device='cuda:0')", "1"), 0.125, kClose);
  EXPECT_NEAR(brier_of("[0.25 0.75]", "B --class-names A,B"), 0.125, kClose);
  EXPECT_NEAR(brier_of("[['-3', 'False'], ['-3', 'True']]", "0 --scale logit"), 0.5, kClose);
  EXPECT_NEAR(brier_of("[-inf, 0]", "0 --scale log"), 2, kClose);
  write("a.csv", "probability,outcome\n[0.2 0.3 0.5],B\n");
  expect_refusal("a.csv --classes top --class-names A,B", "has 3 values, but --class-names has 2");
  expect_refusal("a.csv --classes top", "--class-names");
  write("a.csv", "probability,outcome\n[1 x 2],0\n");
  expect_refusal("a.csv --classes each --scale logit", "\"x\"");
}

TEST_F(StoredShapes, TheTopClassIsFoundInALongListAndIsNoQuestion) {
  // Each class is always right or always wrong, as a question's rows are.
  std::string text = "probability,outcome\n";
  for (int row = 0; row < 400; ++row) {
    const int top = row % 80 * 9;
    std::vector<double> chances(720, 0.5 / 719);
    chances[top] = 0.5;
    text += fmt::format("[{}],{}\n", fmt::join(chances, " "), top + row % 80 * 7 / 3 % 2);
  }
  write("a.csv", text);
  run("a.csv --classes top");
  EXPECT_EQ(figure("clusters"), 400);
  EXPECT_NEAR(figure("events"), 200, 15);
}

TEST_F(StoredShapes, AStarMatchesDerivedColumns) {
  write("a.csv", "p_yes,outcome\n0.75,yes\n0.25,yes\n");
  run("a.csv --derive 'p_no: 1 - p_yes' --probability 'p_*' --classes top");
  EXPECT_NEAR(figure("class_brier"), (0.125 + 1.125) / 2, kClose);
}

TEST_F(StoredShapes, ATemperatureIsFoundAndApplied) {
  write_logits("a.csv", 6000, 2);
  const ProgramRun fitted = analyze("a.csv --scale logit --classes each --recalibrate");
  EXPECT_THAT(fitted.out, testing::ContainsRegex("temperature of (1\\.9|2\\.0)[0-9]* passes"));
  const ProgramRun applied = shell("build/calsweep apply results a.csv --out new.csv");
  EXPECT_THAT(applied.out, HasSubstr("recalibrated by the temperature map"));
  run("new.csv --probability recalibrated");
  EXPECT_NEAR(figure("mean_probability"), 1.0 / 3, kClose);
  EXPECT_NEAR(figure("slope"), 1, 0.06);

  write_logits("b.csv", 6000, 1);
  EXPECT_THAT(analyze("b.csv --scale logit --classes top --recalibrate --force").out,
              HasSubstr("does not pass"));
}

TEST_F(StoredShapes, ExpressionsTakeListsAndPartsOfText) {
  write("a.jsonl", R"({"id":"KX-RAIN-7","runs":[0.2,0.4,0.9],"m_1":1,"m_2":3,"bar":2,"outcome":1})"
                   "\n");
  for (const auto& [formula, expected] :
       {std::pair{"mean(runs)", 0.5},
        {"share_above(runs, 0.4)", 1.0 / 3},
        {"share_above(m_*, bar)", 0.5},
        {"mean(`m_*`) / 10", 0.2},
        {"number(part(id, \"-\", -1)) / 10", 0.7},
        {"if(part(id, \"-\", 2) == \"RAIN\", runs[1], 0)", 0.4}}) {
    run(fmt::format("a.jsonl --probability p --derive 'p: {}'", formula));
    EXPECT_NEAR(figure("mean_probability"), expected, kClose) << formula;
  }
  expect_refusal("a.jsonl --probability p --derive 'p: mean(bar)'", "a list of numbers is needed");
  expect_refusal("a.jsonl --probability p --derive 'p: part(id, 2)'", "Write part(COLUMN");
  expect_refusal(
      "a.jsonl --probability 'runs[0]' --population 'a@1: part(outcome, \".\", 1) == \"1\"'",
      "may not use the outcome");
}

TEST_F(StoredShapes, AFileThatIsNotReadIsNamedForWhatItIs) {
  using namespace std::string_literals;
  for (const auto& [name, bytes, cause] : {std::array{"a.npy"s, "\x93NUMPY\1\0v"s, "a NumPy file"s},
                                           {"a.npz", "PK\3\4", "a NumPy file"},
                                           {"a.pkl", "\x80\4\x95", "a Python pickle"},
                                           {"a.arrows", "x\0\0\0"s, "before Arrow 0.15"},
                                           {"a.bin", "ab\0\1\2"s, "is binary"},
                                           {"a.csv.zst", "\x28\xB5\x2F\xFD\x04", "truncated"}}) {
    write(name, bytes);
    expect_refusal(name, cause);
  }
}

TEST_F(StoredShapes, ZstdIsRead) {
  using namespace std::string_literals;
  // A frame of one raw block: the mark, a header with its size, and the block's size and kind.
  const auto frame = [](const std::string& text) {
    const std::size_t block = text.size() << 3 | 1;
    return "\x28\xB5\x2F\xFD\x20"s + static_cast<char>(text.size()) + static_cast<char>(block) +
           static_cast<char>(block >> 8) + '\0' + text;
  };
  write("a.csv.zst", frame("probability,outcome\n0.") + frame("25,1\n"));
  run("a.csv.zst");
  EXPECT_EQ(figure("brier"), 0.5625);
}

TEST_F(StoredShapes, AJsonDocumentTooLargeForTheMemoryIsNotLoaded) {
  write("a.json", R"([{"probability":0.5,"outcome":1},)" + std::string(1 << 20, '\n'));
  std::filesystem::resize_file(here_ / "a.json", 100 << 20);
  expect_refusal("a.json --memory 140M", "above a third of --memory");
}

}  // namespace
}  // namespace calsweep
