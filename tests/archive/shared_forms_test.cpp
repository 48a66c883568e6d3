// One table in the forms that other programs write, from the folder beside the project.
#include <hdf5.h>

#include <sstream>

#include "read_back.hpp"

namespace calsweep {
namespace {

const std::filesystem::path kForms = CALSWEEP_SOURCE_DIR "/../shared/forms";

TEST(SharedForms, AllGiveTheSameRows) {
  if (!exists(kForms)) GTEST_SKIP() << kForms << " is absent";
  const ExtraColumns all = {{"question", "model"}, {"time"}, {}};
  const std::vector<Row> clean = read_file(kForms / "f64.h5", {}, all).rows;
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

}  // namespace
}  // namespace calsweep
