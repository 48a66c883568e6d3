#include "results/files/result_folder.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "written_files.hpp"

namespace calsweep {
namespace {

using namespace results;

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// A slice for each row.
TablePiece piece(int first, int end) {
  Rows<BinRow> slices;
  for (int row = first; row < end; ++row) {
    BinRow bin;
    bin.bin = row;
    bin.lower = row / 4.0;
    slices.push_back({{.group = "=" + std::to_string(row)}, {bin}});
  }
  return {slices, TextWidths{.population = 3, .group = 8, .period = 3}};
}

void write_result(const fs::path& out, bool replace, int rows, int rows_in_piece = 1 << 30) {
  ResultFolder result(out, replace, 1);
  for (int first = 0; first < rows; first += rows_in_piece) {
    result.append(piece(first, std::min(rows, first + rows_in_piece)));
  }
  result.write_file("run.json", "{}");
  result.publish();
}

using ResultFolderTest = WritesFiles;
using ResultFolderDeathTest = WritesFiles;

TEST_F(ResultFolderTest, AppearsOnlyWhenPublished) {
  const fs::path out = folder / "new" / "out";
  ResultFolder result(out / "", false, 2);
  result.append(piece(0, 2));
  result.append({Rows<FindingRow>()});
  result.append({Rows<ReplicateRow>{{{}, {{.replicate = 7}}}}});
  result.append(piece(2, 3));
  EXPECT_FALSE(fs::exists(folder / "new"));
  result.publish();

  EXPECT_THAT(names_in(folder), ElementsAre("new"));
  EXPECT_THAT(names_in(out), ElementsAre("bins.csv", "findings.csv", "results.h5"));
  EXPECT_THAT(
      file_text(out / "bins.csv"),
      testing::MatchesRegex("population,[^\n]*,support,weight\nall,'=0,all,,0,0,0.0,[^\n]*\n"
                            "all,'=1,all,,0,1,0.25,[^\n]*\nall,'=2,all,,0,2,0.5,[^\n]*\n"));
  EXPECT_EQ(file_text(out / "findings.csv"),
            "population,group,period,kind,lower,upper,evidence,next_step,gap\n");
  EXPECT_THAT(read_numbers(out / "results.h5", "bins/lower"), ElementsAre(0, 0.25, 0.5));
  EXPECT_THAT(read_texts(out / "results.h5", "bins/group"), ElementsAre("=0", "=1", "=2"));
  EXPECT_THAT(read_numbers(out / "results.h5", "replicates/replicate"), ElementsAre(7));
  EXPECT_THAT(read_numbers(out / "results.h5", "findings/gap"), IsEmpty());
}

TEST_F(ResultFolderTest, LongTablesHaveTheSameBytesInAnyPieces) {
  for (const int rows : {8192, 20'001}) {
    write_result(folder / "whole", true, rows);
    write_result(folder / "pieces", true, rows, 777);
    const Table expected = piece(0, rows).table();
    EXPECT_TRUE(read_numbers(folder / "pieces/results.h5", "bins/lower") ==
                expected.numbers("lower"));
    EXPECT_TRUE(read_texts(folder / "pieces/results.h5", "bins/group") == expected.texts("group"));
    for (const char* name : {"bins.csv", "results.h5"}) {
      EXPECT_TRUE(file_text(folder / "whole" / name) == file_text(folder / "pieces" / name));
    }
  }
}

TEST_F(ResultFolderTest, RefusesAPieceThatDoesNotFitItsTable) {
  ResultFolder result(folder / "out", false, 1);
  result.append(piece(0, 9000));
  EXPECT_THROW(result.append(piece(100'000'000, 100'000'001)), std::logic_error);
}

TEST_F(ResultFolderTest, ReplacesAnEarlierResultOnlyWhenForced) {
  fs::create_directory(folder / "out");
  write_result(folder / "out", false, 1);
  EXPECT_THAT([&] { write_result(folder / "out", false, 2); },
              ThrowsMessage<InputError>(HasSubstr("add --force")));
  ResultFolder(folder / "out", true, 1).append(piece(0, 3));
  EXPECT_EQ(read_numbers(folder / "out/results.h5", "bins/bin").size(), 1U);
  write_result(folder / "out", true, 2);
  EXPECT_EQ(read_numbers(folder / "out/results.h5", "bins/bin").size(), 2U);
  EXPECT_THAT(names_in(folder), ElementsAre("out"));
}

TEST_F(ResultFolderTest, NeverReplacesAnythingElse) {
  write_result(folder / "out", false, 1);
  ResultFolder running(folder / "out", true, 1);
  std::ofstream(folder / "out/rules.csv") << "mine";
  EXPECT_THAT([&] { running.publish(); }, ThrowsMessage<InputError>(HasSubstr("holds rules.csv")));
  EXPECT_THROW(ResultFolder(folder / "out", true, 1), InputError);
  EXPECT_THROW(ResultFolder(folder / "out/rules.csv", true, 1), InputError);
  EXPECT_THROW(ResultFolder(folder / "out/rules.csv/below", true, 1), InputError);
  EXPECT_THROW(ResultFolder(".", true, 1), InputError);
  EXPECT_THROW(ResultFolder("", true, 1), InputError);
  EXPECT_EQ(file_text(folder / "out/rules.csv"), "mine");

  fs::create_directory(folder / "other");
  std::ofstream(folder / "other/results.h5") << "another program's";
  EXPECT_THROW(ResultFolder(folder / "other", true, 1), InputError);
}

TEST_F(ResultFolderTest, WritesThroughALink) {
  fs::create_directory(folder / "scratch");
  fs::create_directory_symlink("scratch", folder / "link");
  write_result(folder / "link", false, 1);
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(file_text(folder / "scratch/run.json"), "{}");
}

TEST_F(ResultFolderDeathTest, AFullDiskLeavesNothing) {
  for (const auto& [bytes, rows] : {std::pair{600, 3}, {600, 3000}, {300'000, 50'000}}) {
    const auto write = [&, count = rows] { write_result(folder / "out", false, count); };
    EXPECT_EXIT(exit_from_full_disk(bytes, write), testing::ExitedWithCode(1), "File too large");
    EXPECT_THAT(names_in(folder), IsEmpty());
  }
}

void raise_while_writing(const fs::path& out, int number) {
  std::signal(number, SIG_DFL);
  ResultFolder result(out, false, 1);
  result.append(piece(0, 3));
  std::raise(number);
}

TEST_F(ResultFolderDeathTest, ASignalLeavesNothing) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    EXPECT_EXIT(raise_while_writing(folder / "out", number), testing::KilledBySignal(number), "");
    EXPECT_THAT(names_in(folder), IsEmpty());
  }
}

TEST_F(ResultFolderDeathTest, TheNextRunRemovesWhatAKilledOneLeftButNotALiveOnes) {
  EXPECT_EXIT(raise_while_writing(folder / "out", SIGKILL), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(names_in(folder).size(), 1U);
  ResultFolder live(folder / "out", true, 1);
  write_result(folder / "out", false, 1);
  live.publish();
  EXPECT_THAT(names_in(folder), ElementsAre("out"));
}

}  // namespace
}  // namespace calsweep
