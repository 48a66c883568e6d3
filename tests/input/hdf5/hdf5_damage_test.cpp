// Single bits flipped in a file's structure, where libhdf5 would go on with part of it.
#include "hdf5_fixture.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;

class Hdf5Damage : public Hdf5Files {
 protected:
  /// A copy with a bit flipped, `distance` bytes after the first place where `landmark` stands.
  std::filesystem::path flipped(const std::filesystem::path& file, std::string_view landmark,
                                std::ptrdiff_t distance, char bit = 1) {
    std::string bytes = bytes_of(file);
    EXPECT_NE(bytes.find(landmark), std::string::npos);
    bytes.at(bytes.find(landmark) + distance) ^= bit;
    return write("flipped.h5", bytes);
  }
};

TEST_F(Hdf5Damage, ChunkThatIsListedButNotFoundIsNeverFill) {
  for (const bool through_library : {false, true}) {
    const auto file = make([&](FileMaker& maker) {
      const Hdf5Handle creation = chunked({2});
      if (through_library) H5Pset_nbit(creation.get());
      maker.numbers("probability", {0.3, 0.7}, H5T_NATIVE_DOUBLE, creation.get());
      maker.numbers("outcome", {0, 1});
    });
    ASSERT_THAT(read_file(file).keys(), kPairKeys);
    // A node of the index has 24 bytes of header; a key has a size, a mask and the first row.
    const auto damaged = flipped(file, "TREE\1", 24 + 4 + 4, 4);
    for (const char* unwritten : {"refuse", "fill"}) {
      EXPECT_THAT(refusal(damaged, with(&InputPlan::unwritten, unwritten)),
                  HasSubstr("/probability is damaged"));
    }
  }
}

TEST_F(Hdf5Damage, HalfOfAHeaderIsNotTheWhole) {
  {
    const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18);
    FileMaker maker(folder / "a.h5", H5P_DEFAULT, access.get());
    maker.pair();
    for (const char* name : {"model", "stage", "market", "question"}) maker.numbers(name, {1, 2});
  }
  ASSERT_THAT(read_file(folder / "a.h5").keys(), kPairKeys);
  const auto damaged = flipped(folder / "a.h5", "question", 0);
  for (const char* table : {"", "/", "table"}) {
    EXPECT_THAT(refusal(damaged, with(&InputPlan::table, table)),
                HasSubstr("flipped.h5 is damaged"));
  }
}

TEST_F(Hdf5Damage, AttributeThatCannotBeReadIsNotAbsent) {
  const auto file = make([](FileMaker& maker) {
    set_numbers(maker.numbers("probability", {0.6, 0.8}), "scale_factor", {0.5});
    maker.numbers("outcome", {0, 1});
  });
  EXPECT_THAT(refusal(flipped(file, "scale_factor", -8, 8)),
              HasSubstr("is damaged"));  // Its version.
}

TEST_F(Hdf5Damage, HeapOfStringsNeverGivesOtherStrings) {
  const auto file = beside_pair([](FileMaker& maker) {
    maker.texts("question", {"first", "second"});
  });
  const auto labels = [](const std::filesystem::path& path) {
    return read_file(path, {}, {{"question"}, {}, {}}).labels();
  };
  int refused = 0;
  for (int byte = 0; byte < 16 + 16 + 8 + 16; ++byte) {  // Up to the letters of the later string.
    for (const char bit : {1, 8, 64}) {
      if (byte >= 32 && byte < 40) continue;  // The letters of the earlier one.
      const auto damaged = flipped(file, "GCOL", byte, bit);
      const std::string result = refusal_of([&] { EXPECT_EQ(labels(damaged), labels(file)); });
      if (result == "accepted") continue;
      EXPECT_THAT(result, HasSubstr("/question is damaged"));
      ++refused;
    }
  }
  EXPECT_GE(refused, 3 * (5 + 2 * (2 + 8)));  // The signature, and each string's number and size.
}

TEST_F(Hdf5Damage, ValuesPastTheEndAreNotZeros) {
  std::uint64_t address = 0;
  {
    const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation.get(), 512);
    FileMaker maker(folder / "a.mat", creation.get());
    maker.pair();
    const std::u16string letters(4096, u'a');  // So many that they are the file's last bytes.
    const Hdf5Handle question = maker.add("question", H5T_NATIVE_UINT16, {2048, 2}, letters.data());
    set_attribute(question, "MATLAB_class", "char");
    address = H5Dget_offset(question.get()) - 512;
  }
  ASSERT_EQ(address + 512 + 8192, file_size(folder / "a.mat"));
  const std::string_view landmark(reinterpret_cast<const char*>(&address), sizeof address);
  EXPECT_THAT(refusal(flipped(folder / "a.mat", landmark, 0, 2)), HasSubstr("question is damaged"));
}

TEST_F(Hdf5Damage, FloatOfNoKnownLayoutIsRefused) {
  const auto file = make([](FileMaker& maker) { maker.pair(); });
  const std::string_view fields("\x34\x0B\x00\x34\xFF\x03", 6);  // Two fields, and the bias.
  for (int byte = 0; byte < 6; ++byte) {
    EXPECT_THAT(refusal(flipped(file, fields, byte, 4)), HasSubstr("damaged")) << byte;
  }
}

}  // namespace
}  // namespace calsweep
