// Chunks, filters and links, and the ways in which they give wrong values with no error.
#include <blosc.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>
extern "C" {
#include <lzf.h>
}

#include <algorithm>
#include <random>

#include "hdf5_fixture.hpp"
#include "input/formats/hdf5/unshuffle.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;

namespace fs = std::filesystem;
using Hdf5Storage = Hdf5Files;
constexpr std::size_t kRows = 1000;
const InputPlan kFill = with(&InputPlan::unwritten, "fill");

std::vector<double> ramp() {
  std::vector<double> values(kRows);
  for (std::size_t row = 0; row < kRows; ++row) values[row] = static_cast<double>(row) / 1000;
  return values;
}

void expect_ramp(const fs::path& file) {
  std::vector<Row> expected(kRows);
  for (std::size_t row = 0; row < kRows; ++row) expected[row].key = no(row * 1'000'000);
  EXPECT_TRUE(read_file(file).rows == expected);
  EXPECT_TRUE(read_file(file, {}, {}, on_threads(3, 50)).sorted() == expected);
}

void add_ramp(FileMaker& maker, hid_t creation) {
  maker.numbers("probability", ramp(), H5T_NATIVE_DOUBLE, creation);
  maker.numbers("outcome", std::vector<double>(kRows), H5T_NATIVE_INT8, chunked({77}).get());
}

/// Maps rows of `probability` to the two in part.h5.
void add_virtual(FileMaker& maker, hsize_t rows) {
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  const Hdf5Handle target = space_of({rows});
  const hsize_t start = 0;
  const hsize_t count = 2;
  H5Sselect_hyperslab(target.get(), H5S_SELECT_SET, &start, nullptr, &count, nullptr);
  H5Pset_virtual(creation.get(), target.get(), "part.h5", "probability", space_of({2}).get());
  maker.add("probability", H5T_NATIVE_DOUBLE, {rows}, nullptr, creation.get());
  std::vector<double> outcomes(rows);
  outcomes[1] = 1;
  maker.numbers("outcome", outcomes);
}

TEST(Unshuffle, UndoesAnyElementSizeOnEveryInstructionSet) {
  std::mt19937 random(3);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::size_t size = 1; size <= 50; ++size) {
      const std::size_t count = random() % 400;
      std::string plain(count * size + size / 2, '\0');
      for (char& byte : plain) byte = static_cast<char>(random());
      std::string shuffled = plain;
      for (std::size_t at = 0; at < count * size; ++at)
        shuffled[at % size * count + at / size] = plain[at];
      std::vector<char> out(plain.size());
      unshuffle(shuffled, size, out.data());
      EXPECT_TRUE(std::ranges::equal(out, plain)) << hwy::TargetName(target) << ' ' << size;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(Hdf5Storage, LibraryFiltersAreUndone) {
  for (int filters = 0; filters < 16; ++filters) {
    const Hdf5Handle creation = chunked({128});
    if ((filters & 8) != 0) H5Pset_nbit(creation.get());  // Left to libhdf5.
    if ((filters & 1) != 0) H5Pset_shuffle(creation.get());
    if ((filters & 2) != 0) H5Pset_deflate(creation.get(), 4);
    if ((filters & 4) != 0) H5Pset_fletcher32(creation.get());
    SCOPED_TRACE(filters);
    expect_ramp(make([&](FileMaker& maker) { add_ramp(maker, creation.get()); }));
  }
}

TEST_F(Hdf5Storage, PluginFiltersNeedNoPlugin) {
  const std::vector<double> values = ramp();
  const std::size_t half = values.size() / 2 * sizeof(double);
  const auto with_filter = [&](H5Z_filter_t id, bool through_library) {
    std::vector<char> packed(2 * half);
    const std::size_t bytes =
        id == 32000   ? lzf_compress(values.data(), half, packed.data(), packed.size())
        : id == 32001 ? blosc_compress_ctx(5, 1, 8, half, values.data(), packed.data(),
                                           packed.size(), "lz4", 0, 1)
                      : ZSTD_compress(packed.data(), packed.size(), values.data(), half, 3);
    const Hdf5Handle creation = chunked({kRows / 2});
    if (through_library) H5Pset_nbit(creation.get());
    H5Pset_filter(creation.get(), id, H5Z_FLAG_OPTIONAL, 0, nullptr);
    return make([&](FileMaker& maker) {
      const Hdf5Handle dataset =
          maker.add("probability", H5T_NATIVE_DOUBLE, {kRows}, nullptr, creation.get());
      const std::array<hsize_t, 2> starts = {0, kRows / 2};
      H5Dwrite_chunk(dataset.get(), H5P_DEFAULT, 0, starts.data(), bytes, packed.data());
      // The second chunk skips its filters, as one that does not compress would.
      H5Dwrite_chunk(dataset.get(), H5P_DEFAULT, 3, &starts[1], half, &values[kRows / 2]);
      maker.numbers("outcome", std::vector<double>(kRows));
    });
  };
  for (const H5Z_filter_t id : {32000, 32001, 32015}) {
    SCOPED_TRACE(id);
    expect_ramp(with_filter(id, false));
    expect_ramp(with_filter(id, true));
  }
  EXPECT_THAT(refusal(with_filter(32013, false)), HasSubstr("filter zfp (32013)"));
}

TEST_F(Hdf5Storage, StringsOfVariableLengthAreFoundInEveryLayout) {
  struct Record {
    const char* question;
    double probability;
    const char* model;
    double outcome;
  };
  const Hdf5Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Record)));
  H5Tinsert(type.get(), "model", offsetof(Record, model), text_type(H5T_VARIABLE).get());
  H5Tinsert(type.get(), "outcome", offsetof(Record, outcome), H5T_NATIVE_DOUBLE);
  H5Tinsert(type.get(), "question", offsetof(Record, question), text_type(H5T_VARIABLE).get());
  H5Tinsert(type.get(), "probability", offsetof(Record, probability), H5T_NATIVE_DOUBLE);
  std::vector<std::string> texts(kRows);
  std::vector<Record> records(kRows);
  std::vector<Row> expected(kRows);
  for (std::size_t row = 0; row < kRows; ++row) {
    texts[row] = std::string(row % 300, 'q') + std::to_string(row);
    const char* model = std::array<const char*, 3>{nullptr, "", "12345678"}[row % 3];
    records[row] = {texts[row].c_str(), static_cast<double>(row) / 1000, model, 0};
    expected[row] = {
        no(row * 1'000'000), hash_label(texts[row]), {row % 3 == 2 ? model : ""}, {}, {}};
  }
  for (const std::string_view layout : {"contiguous", "chunked", "user block", "short addresses"}) {
    const Hdf5Handle whole_file(H5Pcreate(H5P_FILE_CREATE));
    if (layout == "user block") H5Pset_userblock(whole_file.get(), 1024);
    if (layout == "short addresses") H5Pset_sizes(whole_file.get(), 4, 4);
    const Hdf5Handle chunks = chunked({77});
    H5Pset_shuffle(chunks.get());
    H5Pset_deflate(chunks.get(), 1);
    FileMaker(folder / "a.h5", whole_file.get())
        .add("table", type.get(), {kRows}, records.data(),
             layout == "chunked" ? chunks.get() : H5P_DEFAULT);
    const ExtraColumns model = {{"model"}, {}, {}};
    EXPECT_TRUE(read_file(folder / "a.h5", {}, model).rows == expected) << layout;
    EXPECT_TRUE(read_file(folder / "a.h5", {}, model, on_threads(3, 50)).sorted() == expected)
        << layout;
  }
}

TEST_F(Hdf5Storage, DamageIsRefusedAlikeOnAnyThreads) {
  const Hdf5Handle creation = chunked({100});
  H5Pset_fletcher32(creation.get());
  std::string bytes = bytes_of(make([&](FileMaker& maker) { add_ramp(maker, creation.get()); }));
  EXPECT_THAT(refusal(write("cut.h5", bytes.substr(0, bytes.size() - 9))), HasSubstr("truncated"));
  for (const double value : {0.345, 0.901}) {
    bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(&value), 8))) ^= 1;
  }
  const fs::path file = write("flipped.h5", bytes);
  for (const int threads : {1, 4}) {
    EXPECT_THAT(refusal_of([&] { read_file(file, {}, {}, on_threads(threads, 100)); }),
                HasSubstr("/probability is damaged at or after row 301"));
  }
}

TEST_F(Hdf5Storage, UnwrittenRowsAreRefusedUnlessAccepted) {
  const auto file = make([](FileMaker& maker) {
    const Hdf5Handle creation = chunked({1});
    const double fill = -5;
    const double value = 1;
    const hsize_t second = 1;
    H5Pset_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill);
    const Hdf5Handle outcome =
        maker.add("outcome", H5T_NATIVE_DOUBLE, {2}, nullptr, creation.get());
    H5Dwrite_chunk(outcome.get(), H5P_DEFAULT, 0, &second, sizeof value, &value);
    maker.numbers("probability", {0.3, 0.7});
    maker.add("blank", H5T_NATIVE_DOUBLE, {2}, nullptr);
  });
  EXPECT_THAT(refusal(file), AllOf(HasSubstr("1 of its 2 chunks"), HasSubstr("--unwritten fill")));
  EXPECT_THAT(refusal(file, with(&InputPlan::outcome, "blank")),
              HasSubstr("/blank was never written"));
  EXPECT_THAT(read_file(file, kFill).keys(),
              ElementsAre(unresolved(300'000'000), yes(700'000'000)));
}

TEST_F(Hdf5Storage, VirtualSourcesAreAllChecked) {
  const auto whole = make([](FileMaker& maker) { add_virtual(maker, 2); });
  EXPECT_THAT(refusal(whole), HasSubstr("its source part.h5 is missing"));
  make([](FileMaker& maker) { maker.numbers("probability", {0.3}); }, "part.h5");
  EXPECT_THAT(refusal(whole), HasSubstr("is shorter"));
  const auto part = make([](FileMaker& maker) { maker.pair(); }, "part.h5");
  const ReadBack read = read_file(whole);
  EXPECT_THAT(read.keys(), kPairKeys);
  EXPECT_EQ(read.report.inputs.at(1).name, part);
  EXPECT_THAT(refusal(make([](FileMaker& maker) { add_virtual(maker, 3); }, "holes.h5")),
              HasSubstr("1 of its values have no source"));
  resize_file(part, file_size(part) - 1);
  EXPECT_THAT(refusal(whole), HasSubstr("part.h5 is truncated"));
}

TEST_F(Hdf5Storage, ExternalLinksAreFollowedOrNamed) {
  const auto file = make([](FileMaker& maker) {
    H5Lcreate_external("target.h5", "/data", maker.id(), "linked", H5P_DEFAULT, H5P_DEFAULT);
  });
  EXPECT_THAT(refusal(file), HasSubstr("link to /data in target.h5"));
  make([](FileMaker& maker) { maker.pair("data"); }, "target.h5");
  EXPECT_THAT(read_file(file).keys(), kPairKeys);
}

TEST_F(Hdf5Storage, LiveWriterStopsTheRead) {
  const auto file = make([](FileMaker& maker) { maker.pair(); });
  const int writer = open(file.c_str(), O_RDWR);
  ASSERT_EQ(flock(writer, LOCK_EX), 0);
  EXPECT_THAT(refusal(file), HasSubstr("open for writing"));
  close(writer);
}

TEST_F(Hdf5Storage, WrongShapesAndSizesAreRefusedOnOpening) {
  const auto file = make([](FileMaker& maker) {
    maker.pair();
    maker.numbers("three", {0, 1, 0});
    maker.add("endless", H5T_NATIVE_DOUBLE, {hsize_t{1} << 50}, nullptr, chunked({10}).get());
    maker.add("coarse", H5T_NATIVE_DOUBLE, {1 << 28}, nullptr, chunked({1 << 28}).get());
  });
  const auto with_outcome = [&](const char* name) {
    return refusal(file, with(&InputPlan::outcome, name));
  };
  EXPECT_THAT(with_outcome("three"), HasSubstr("has 2 rows, but column \"three\" has 3"));
  EXPECT_THAT(with_outcome("endless"), HasSubstr("The limits are"));
  EXPECT_THAT(with_outcome("result"), HasSubstr("coarse, endless, outcome, probability, three"));
  EXPECT_THAT(
      refusal(file, with(&InputPlan::probability, "coarse", with(&InputPlan::outcome, "coarse"))),
      HasSubstr("smaller chunks"));
  EXPECT_THAT(refusal(folder / "absent.h5"), HasSubstr("No such file"));
}

TEST_F(Hdf5Storage, ChecksumIsTheSameInParts) {
  const auto file = make([](FileMaker& maker) { maker.pair(); });
  EXPECT_EQ(read_file(file).report.inputs.at(0).checksum,
            fmt::format("xxh3-64:{:016x}", hash_label(bytes_of(file))));
  resize_file(file, 65 << 20);
  const std::string checksum = read_file(file).report.inputs.at(0).checksum;
  EXPECT_THAT(checksum, testing::StartsWith("xxh3-64-sum:"));
  const ReadBack parts = read_in_parts(Archive({&file, 1}, {}, {}), 3);
  EXPECT_THAT(parts.keys(), kPairKeys);
  EXPECT_EQ(parts.report.inputs.at(0).checksum, checksum);
}

}  // namespace
}  // namespace calsweep
