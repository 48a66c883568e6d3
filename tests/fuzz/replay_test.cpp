// The fuzz targets on seeded mutations.
#include <random>

#include "targets.hpp"
#include "tests/input/read_back.hpp"
#include "tests/source_folder.hpp"

namespace calsweep {
namespace {

using Fuzz = InFolder;

TEST_F(Fuzz, MutatedTextIsReadOneWayOrRefused) {
  std::mt19937 random(1);
  for (const char* seed : {"commas", "semicolons", "json_lines"}) {
    for (int turn = 0; turn < 25; ++turn) {
      std::string bytes = bytes_of(source_folder() / "tests/fuzz/seeds" / seed);
      const char letter = bytes.at(random() % bytes.size());
      bytes[random() % bytes.size()] = letter;
      EXPECT_NO_THROW(fuzz_text(bytes, folder)) << bytes;
      EXPECT_NO_THROW(fuzz_spelling(bytes.substr(random() % bytes.size(), 10))) << bytes;
    }
  }
}

TEST_F(Fuzz, RandomDatasetsAreReadOrRefused) {
  std::mt19937 random(2);
  for (int turn = 0; turn < 50; ++turn) {
    std::string bytes(2000, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_NO_THROW(fuzz_hdf5(bytes, folder)) << turn;
  }
}

}  // namespace
}  // namespace calsweep
