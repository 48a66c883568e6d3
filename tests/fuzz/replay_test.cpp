// The fuzz targets on seeded mutations.
#include <random>

#include "targets.hpp"
#include "tests/input/read_back.hpp"
#include "tests/source_folder.hpp"

namespace calsweep {
namespace {

using Fuzz = InFolder;

/// Each seed of the target, and copies in which one byte stands in another's place.
std::vector<std::string> mutations(const char* target) {
  std::vector<std::string> all;
  for (const auto& seed :
       std::filesystem::directory_iterator(source_folder() / "tests/fuzz/seeds" / target)) {
    std::mt19937 random(1);
    all.push_back(bytes_of(seed.path()));
    for (int turn = 0; turn < 25; ++turn) {
      std::string& bytes = all.emplace_back(bytes_of(seed.path()));
      const char letter = bytes.at(random() % bytes.size());
      bytes[random() % bytes.size()] = letter;
    }
  }
  return all;
}

TEST_F(Fuzz, MutatedTextIsReadOneWayOrRefused) {
  std::mt19937 random(1);
  for (const std::string& bytes : mutations("text")) {
    EXPECT_NO_THROW(fuzz_text(bytes, folder)) << bytes;
    EXPECT_NO_THROW(fuzz_spelling(bytes.substr(random() % bytes.size(), 10))) << bytes;
  }
}

TEST_F(Fuzz, MutatedExpressionsAndJobsRunOrAreRefused) {
  for (const std::string& bytes : mutations("expression"))
    EXPECT_NO_THROW(fuzz_expression(bytes, folder)) << bytes;
  for (const std::string& bytes : mutations("job"))
    EXPECT_NO_THROW(fuzz_job(bytes, folder)) << bytes;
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
