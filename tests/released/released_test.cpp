// What was stored with each release still works. README.md has the promises.
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/apps/program_run.hpp"

namespace calsweep {
namespace {

using namespace runtime;

namespace fs = std::filesystem;
using testing::HasSubstr;

using Cells = std::vector<std::string>;
using Names = std::set<std::string>;

/// The tables whose rows must stay, and their columns that rest on replicates or effective counts.
const std::map<std::string, Names> kMayDiffer = {
    {"bins",
     {"effective_count", "rate_low", "rate_high", "band_low", "band_high", "rate_se",
      "percentile_low", "percentile_high", "support"}},
    {"rules", {"sparse_bins", "ece_low", "ece_high", "ece_noise", "p_value", "debiased_rmsce"}},
    {"slices",
     {"brier_low", "brier_high", "log_score_low", "log_score_high", "replicates_used", "ks_p",
      "kuiper_p", "spiegelhalter_z", "calibration_p", "calibration_p_adjusted", "mean_gap_low",
      "mean_gap_high", "slope_low", "slope_high", "intercept_low", "intercept_high",
      "detectable_gap", "clusters_needed", "e_value"}},
    {"leaderboard", {"low", "high"}},
    {"skill", {"low", "high", "p_value", "blend_low", "blend_high", "adds_p"}},
    {"subgroups", {"low", "high", "p_adjusted"}},
    {"histogram", {}},
    {"comparisons", {"difference", "low", "high", "p_value", "p_adjusted", "clusters_needed"}},
    {"recalibration", {"after", "difference", "low", "high", "verdict"}}};

bool must_stay(const std::string& table, const std::string& column) {
  return kMayDiffer.contains(table) && !kMayDiffer.at(table).contains(column);
}

struct CsvTable {
  Cells names;
  std::map<std::string, Cells> columns;

  explicit CsvTable(const fs::path& file) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      Cells cells(1);
      bool quoted = false;
      for (const char letter : line) {
        quoted = quoted != (letter == '"');
        if (letter == ',' && !quoted) {
          cells.emplace_back();
        } else {
          cells.back() += letter;
        }
      }
      for (std::size_t at = 0; at < names.size(); ++at) columns[names[at]].push_back(cells.at(at));
      if (names.empty()) names = cells;
    }
  }
};

/// A sum may be taken in another order.
bool same_number(double found, double stored) {
  return std::isnan(stored) ? std::isnan(found) : std::fabs(found - stored) <= 1e-12;
}

bool same_cell(const std::string& found, const std::string& stored) {
  const auto number = [](const std::string& cell) {
    char* end = nullptr;
    const double value = std::strtod(cell.c_str(), &end);
    return cell.empty() || *end != '\0' ? NAN : value;
  };
  return found == stored ||
         (!std::isnan(number(stored)) && same_number(number(found), number(stored)));
}

template <class Value>
void expect_same(const std::vector<Value>& found, const std::vector<Value>& stored,
                 const auto& same) {
  ASSERT_FALSE(stored.empty());
  ASSERT_EQ(found.size(), stored.size());
  for (std::size_t row = 0; row < stored.size(); ++row) {
    ASSERT_TRUE(same(found[row], stored[row]))
        << "row " << row << " is " << found[row] << ", and was " << stored[row];
  }
}

/// The rows of a recalibration table that an earlier release had too.
template <class Value>
std::vector<Value> of_old_methods(const std::vector<Value>& values, const fs::path& table) {
  const CsvTable all(table);
  if (!all.columns.contains("method")) return values;
  std::vector<Value> kept;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (Names{"logistic", "isotonic"}.contains(all.columns.at("method")[row]))
      kept.push_back(values[row]);
  }
  return kept;
}

H5T_class_t type_class(const fs::path& path, const std::string& name) {
  const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Hdf5Handle dataset(H5Dopen2(file.get(), name.c_str(), H5P_DEFAULT));
  return dataset ? H5Tget_class(Hdf5Handle(H5Dget_type(dataset.get())).get()) : H5T_NO_CLASS;
}

/// Works on copies, in which the earlier results are `stored`.
class Released : public RunsProgram, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    fs::copy(source_folder() / "tests/released" / GetParam(), here_, fs::copy_options::recursive);
    fs::rename(found_, stored_);
  }

  [[nodiscard]] Names stored_tables() const {
    Names tables;
    for (const fs::path& file : fs::directory_iterator(stored_)) {
      if (file.extension() == ".csv") tables.insert(file.stem());
    }
    EXPECT_GE(tables.size(), 8);
    return tables;
  }

  void run_plan(const std::string& archive = "archive.h5") {
    const ProgramRun run = analyze(archive + " --plan plan.toml --force");
    ASSERT_EQ(run.status, 0) << run.err;
  }

  static nlohmann::json record_in(const fs::path& results) {
    return nlohmann::json::parse(file_text(results / "run.json"));
  }

  const fs::path stored_ = here_ / "stored";
  const fs::path found_ = here_ / "results";
};

TEST_P(Released, ThePlanRunsAsLocked) {
  ASSERT_NO_FATAL_FAILURE(run_plan());
  const nlohmann::json found = record_in(found_);
  const nlohmann::json stored = record_in(stored_);
  EXPECT_EQ(found.at("locked"), true);
  for (const char* key : {"format_version", "plan_sha256", "rounded_values"}) {
    EXPECT_EQ(found.at(key), stored.at(key)) << key;
  }
  for (const char* part : {"/plan", "/lock", "/inputs/0"}) {
    const nlohmann::json::json_pointer place(part);
    for (const auto& item : stored.at(place).items()) {
      EXPECT_EQ(found.at(place).at(item.key()), item.value()) << item.key();
    }
  }
  for (const auto& item : stored.items()) EXPECT_TRUE(found.contains(item.key())) << item.key();
  expect_failure("build/calsweep analyze archive.h5 --plan plan.toml --seed 1 --out other", 2,
                 "seed is locked");
}

TEST_P(Released, ThePlanLocksAgainToTheSameDigest) {
  ASSERT_EQ(shell("rm plan.toml.lock; build/calsweep lock plan.toml").status, 0);
  EXPECT_EQ(nlohmann::json::parse(file_text(here_ / "plan.toml.lock")).at("plan_sha256"),
            record_in(stored_).at("plan_sha256"));
}

TEST_P(Released, ANewRunHasTheStoredCsvColumnsInTheirPlaces) {
  ASSERT_NO_FATAL_FAILURE(run_plan());
  for (const std::string& table : stored_tables()) {
    const CsvTable stored(stored_ / (table + ".csv"));
    CsvTable found(found_ / (table + ".csv"));
    ASSERT_FALSE(stored.names.empty()) << table;
    found.names.resize(stored.names.size());
    ASSERT_EQ(found.names, stored.names) << table;
    for (const std::string& name : stored.names) {
      SCOPED_TRACE(testing::Message() << name << " in " << table);
      if (must_stay(table, name))
        expect_same(of_old_methods(found.columns[name], found_ / (table + ".csv")),
                    stored.columns.at(name), same_cell);
    }
  }
}

TEST_P(Released, ANewRunHasTheStoredDatasets) {
  ASSERT_NO_FATAL_FAILURE(run_plan());
  const fs::path found = found_ / "results.h5";
  const fs::path stored = stored_ / "results.h5";
  for (const std::string& table : stored_tables()) {
    for (const std::string& name : CsvTable(stored_ / (table + ".csv")).names) {
      const std::string path = fs::path(table) / name;
      SCOPED_TRACE(path);
      ASSERT_NE(type_class(stored, path), H5T_NO_CLASS);
      ASSERT_EQ(type_class(found, path), type_class(stored, path));
      if (!must_stay(table, name)) continue;
      if (type_class(stored, path) == H5T_STRING) {
        expect_same(of_old_methods(read_texts(found, path.c_str()), found_ / (table + ".csv")),
                    read_texts(stored, path.c_str()), std::equal_to());
      } else {
        expect_same(of_old_methods(read_numbers(found, path.c_str()), found_ / (table + ".csv")),
                    read_numbers(stored, path.c_str()), same_number);
      }
    }
  }
}

TEST_P(Released, TheStoredResultsAreKnownAsResults) {
  const ProgramRun inspected = shell("build/calsweep inspect stored/results.h5");
  EXPECT_EQ(inspected.status, 0) << inspected.err;
  EXPECT_THAT(inspected.out, HasSubstr("table /bins"));
  const std::string command = "build/calsweep analyze data/ten_forecasts.h5 --out stored";
  expect_failure(command, 2, "holds an earlier result");
  ASSERT_EQ(shell(command + " --force").status, 0);
  EXPECT_EQ(CsvTable(stored_ / "slices.csv").columns.at("rows"), Cells{"10"});
}

TEST_P(Released, TheArchiveIsAppendedTo) {
  expect_failure("build/calsweep import forecasts.csv --out archive.h5 --append", 2, "count twice");
  ASSERT_EQ(shell("head -3 forecasts.csv | sed '3s/^/new/' >more.csv").status, 0);
  const ProgramRun run = shell("build/calsweep import more.csv --out archive.h5 --append");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("Added 2 rows to archive.h5, which now has 1,802."));

  ASSERT_NO_FATAL_FAILURE(run_plan("forecasts.csv more.csv"));
  fs::rename(found_, here_ / "from_text");
  ASSERT_NO_FATAL_FAILURE(run_plan());
  EXPECT_EQ(CsvTable(found_ / "slices.csv").columns.at("rows").at(0), "1802");
  for (const std::string& table : stored_tables()) {
    const std::string file = table + ".csv";
    EXPECT_TRUE(file_text(found_ / file) == file_text(here_ / "from_text" / file)) << file;
  }
}

TEST_P(Released, ACheckpointIsRefusedAndLeftAsItIs) {
  ASSERT_EQ(shell("cp -r checkpoint before").status, 0);
  expect_failure(
      "build/calsweep analyze archive.h5 --plan plan.toml --checkpoint checkpoint --out new", 2,
      "version");
  EXPECT_EQ(shell("diff -r before checkpoint").status, 0);
}

TEST_P(Released, TheStoredMapsAreApplied) {
  const ProgramRun run =
      shell("build/calsweep apply stored forecasts.csv --method logistic --out new.csv");
  ASSERT_EQ(run.status, 0) << run.err;
  const CsvTable found(here_ / "new.csv");
  EXPECT_NE(found.columns.at("recalibrated"), found.columns.at("probability"));
  if (fs::exists(here_ / "applied.csv")) {
    EXPECT_TRUE(file_text(here_ / "new.csv") == file_text(here_ / "applied.csv"));
  }
}

INSTANTIATE_TEST_SUITE_P(With, Released, testing::Values("0.1.0", "0.2.0"));

}  // namespace
}  // namespace calsweep
