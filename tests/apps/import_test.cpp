#include "apps/import/import.hpp"

#include <fmt/format.h>

#include "tests/input/hdf5/hdf5_fixture.hpp"
#include "tests/results/written_files.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace input;
using namespace results;
using namespace runtime;

// It must come before any test uses libhdf5.
[[maybe_unused]] const bool kPrepared = (prepare_hdf5(), true);

class Import : public Hdf5Files {
 protected:
  Import() { job.out = folder / "out.h5"; }

  ImportReport import(std::string_view text) {
    job.files = {write("in.txt", text)};
    return import_archive(job);
  }
  std::string refused(std::string_view text) {
    return refusal_of([&] { import(text); });
  }

  ImportJob job;
};

TEST_F(Import, StoresNumbersOnlyWhereNoLabelChanges) {
  const std::string long_text(300, 'x');
  const ImportReport report = import(
      "probability,outcome,time,id,padded,price,python,version,huge,na,note\n"
      "70%,yes,21 Apr 2025,7,007,0.50,1.0,1.10,9007199254740993,NA," +
      long_text +
      "\n"
      "NA,,,,7,12.25,8e-06,1.1,0.5,3,b\n");
  std::vector<std::string> types;
  for (const ImportedColumn& column : report.columns) types.push_back(column.type);
  EXPECT_THAT(types, ElementsAre("float64", "float64", "time", "int64", "text", "float64",
                                 "float64", "text", "text", "text", "text"));
  const ExtraColumns all = {{"id", "padded", "price", "python", "version", "huge", "na", "note"},
                            {"time"},
                            {"id", "price"}};
  EXPECT_EQ(read_file(job.out, {}, all).rows, read_file(job.files[0], {}, all).rows);
  EXPECT_EQ(read_numbers(job.out, "probability").at(0), 0.7);
}

TEST_F(Import, TextKeepsItsFilesDecimalMark) {
  for (const char* text :
       {"probability,outcome,n\n0.5,1,\"1,250\"\n", "probability;outcome;n\n0,5;1;1.250\n"}) {
    job.force = true;
    import(text);
    EXPECT_THAT(read_file(job.out, {}, {{}, {}, {"n"}}).rows.at(0).decimals,
                ElementsAre(1'250'000'000'000))
        << text;
  }
}

TEST_F(Import, KeepsEveryColumnUnderAUsableName) {
  const ImportReport report = import(",p/q,x,X\n1,2,3,4\n");
  EXPECT_EQ(report.warnings.size(), 4);
  for (const auto& [name, value] :
       {std::pair{"column_1", 1}, {"p_q", 2}, {"x[0]", 3}, {"X[1]", 4}}) {
    EXPECT_THAT(read_numbers(job.out, name), ElementsAre(value));
  }
}

TEST_F(Import, BytesDoNotDependOnThreads) {
  std::string text = "probability,outcome,question\n";
  for (int row = 0; row < 100'000; ++row)
    text += fmt::format("{}e-5,{},q{}\n", row, row % 2, row / 9);
  import(text);
  const std::string one_thread = bytes_of(job.out);
  job.force = true;
  job.threads = 4;
  import(text);
  EXPECT_TRUE(bytes_of(job.out) == one_thread);
  EXPECT_TRUE(read_file(job.out).rows == read_file(job.files[0]).rows);
}

TEST_F(Import, AppendWidensTypesAndKeepsAttributes) {
  import("probability,outcome,question,time\n0.3,0,7,2025-04-21 09:30:00.25\n");
  {
    const Hdf5Handle file(H5Fopen(job.out.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    set_attribute(file, "author", "a lab");
  }
  job.append = true;
  const ImportReport report =
      import(R"({"Question": "longer", "outcome": true, "probability": 0.7, "time": null})");
  EXPECT_EQ(report.earlier_rows, 1);
  const ReadBack read = read_file(job.out, {}, {{"question"}, {"time"}, {}});
  EXPECT_THAT(read.keys(), kPairKeys);
  EXPECT_THAT(read.labels(), ElementsAre("7", "longer"));
  EXPECT_THAT(read.times(), ElementsAre(1'745'227'800'250'000, kNoTime));
  EXPECT_EQ(text_attribute(open_hdf5_file(job.out).get(), "author"), "a lab");
}

TEST_F(Import, FailedAppendLeavesTheArchiveAlone) {
  const std::string first = "probability,outcome,time\n0.3,0,\n";
  import(first);
  const std::string before = bytes_of(job.out);
  EXPECT_THAT(refused(first), HasSubstr("--append"));
  job.append = true;
  EXPECT_THAT(refused(first), HasSubstr("count twice"));
  EXPECT_THAT(refused(first + "1\n"), HasSubstr("line 3"));
  EXPECT_THAT(refused(first + "1,1,03/04/2025\n"),
              AllOf(HasSubstr("line 3"), HasSubstr("--date-order")));
  EXPECT_THAT(refused(R"({"probability": 1, "outcome": "a\u0000b", "time": 1})"), HasSubstr("NUL"));
  const std::string fewer = "probability,outcome\n0.7,1\n";
  EXPECT_THAT(refused(fewer), HasSubstr("--union"));
  job.union_columns = true;
  EXPECT_EXIT(exit_from_full_disk(1000, [&] { import(fewer); }), testing::ExitedWithCode(1),
              "Cannot write");
  EXPECT_TRUE(bytes_of(job.out) == before);
  EXPECT_THAT(names_in(folder), ElementsAre("in.txt", "out.h5"));
  import(fewer);
  EXPECT_THAT(read_file(job.out).keys(), kPairKeys);
}

TEST_F(Import, NeverReplacesAnotherProgramsFile) {
  job.force = true;
  for (const auto& other : {make([](FileMaker& maker) { maker.pair(); }), write("notes", "text")}) {
    job.out = other;
    EXPECT_THAT(refused("a,b\n1,2\n"), HasSubstr("not made by import"));
  }
}

}  // namespace
}  // namespace calsweep
