// Files that other programs wrote, from the folder beside the project.
#include <hdf5.h>

#include <algorithm>
#include <sstream>

#include "apps/import/import.hpp"
#include "tests/input/read_back.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace input;

const std::filesystem::path kForms = CALSWEEP_SOURCE_DIR "/../shared/forms";
const std::filesystem::path kData = CALSWEEP_SOURCE_DIR "/../shared/data";

TEST(SharedForms, AllGiveTheSameRows) {
  if (!exists(kForms)) GTEST_SKIP() << kForms << " is absent";
  const ExtraColumns all = {{"question", "model"}, {"time"}, {}};
  const std::vector<Row> clean = read_file(kForms / "clean.csv", {}, all).rows;
  ASSERT_EQ(std::ranges::count_if(clean, [](const Row& row) { return is_resolved(row.key); }), 180);
  ASSERT_THAT(clean[3].labels, ElementsAre("q1", "modèle-γ"));

  std::istringstream index(bytes_of(kForms / "forms.tsv"));
  std::string line;
  std::getline(index, line);
  int forms = 0;
  for (; std::getline(index, line); ++forms) {
    const std::string name = line.substr(0, line.find('\t'));
    SCOPED_TRACE(name);
    InputPlan plan;
    plan.percent = name == "percent.h5";
    if (name == "predict_proba.h5") plan.probability = "proba[1]";
    ExtraColumns extra = all;
    std::vector<Row> expected = clean;
    if (name.find("bool") != std::string::npos) {
      std::erase_if(expected, [](const Row& row) { return !is_resolved(row.key); });
    }
    if (name == "pandas_fixed.h5") {
      EXPECT_THAT(refusal(kForms / name),
                  AllOf(HasSubstr("format=\"table\""), HasSubstr("--cluster none")));
      plan.cluster = "none";
      extra.labels.clear();
      for (Row& row : expected) row = {row.key, 0, {}, row.times, {}};
    }
    if (!H5_VERSION_GE(1, 12, 0) && (name == "latest_compound.h5" || name == "latest_bool.h5")) {
      EXPECT_THAT(refusal(kForms / name), HasSubstr("without libver=\"latest\""));
      continue;
    }
    EXPECT_EQ(
        refusal_of([&] {
          EXPECT_TRUE(read_file(kForms / name, plan, extra).rows == expected);
          std::ranges::sort(expected);
          EXPECT_TRUE(read_file(kForms / name, plan, extra, on_threads(3, 7)).sorted() == expected);
        }),
        "accepted");
  }
  EXPECT_EQ(forms, 39);
}

using SharedData = InFolder;

TEST_F(SharedData, TextGivesTheRowsOfItsHdf5TwinDirectlyAndImported) {
  if (!exists(kData)) GTEST_SKIP() << kData << " is absent";
  const ExtraColumns extra = {{"model"}, {"time"}, {}};
  for (const std::string name :
       {"llm_metaculus.csv", "niamey.csv", "superforecasters.csv", "playoffs.csv.gz"}) {
    const std::string twin = name.substr(0, name.find('.')) + ".h5";
    ImportJob job;
    job.files = {kData / name};
    job.out = folder / twin;
    import_archive(job);
    const std::vector<Row> expected = read_file(kData / twin, {}, extra).rows;
    EXPECT_TRUE(read_file(kData / name, {}, extra).rows == expected) << name;
    EXPECT_TRUE(read_file(job.out, {}, extra).rows == expected) << name;
  }
}

TEST_F(SharedData, TiedGamesAreRefusedOrCounted) {
  if (!exists(kData)) GTEST_SKIP() << kData << " is absent";
  const InputPlan plan =
      with(&InputPlan::probability, "elo_prob1", with(&InputPlan::outcome, "result1"));
  EXPECT_THAT(refusal(kData / "nfl_games.csv", plan),
              AllOf(HasSubstr("316 outcomes of 0.5"), HasSubstr("line 14")));
  const auto keys =
      read_file(kData / "nfl_games.csv", with(&InputPlan::invalid, "skip", plan)).keys();
  EXPECT_EQ(std::ranges::count(keys, kInvalidKey), 316);
}

}  // namespace
}  // namespace calsweep
