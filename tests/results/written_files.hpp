// Reading back what a test wrote, in a folder of its own.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "calsweep/error.hpp"
#include "results/files/hdf5_writer.hpp"

namespace calsweep {

class WritesFiles : public testing::Test {
 protected:
  WritesFiles() {
    results::prepare_hdf5();
    std::string pattern = std::filesystem::temp_directory_path() / "calsweep-test-XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  ~WritesFiles() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder;
};

inline std::string file_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline std::set<std::string> names_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.insert(entry.path().filename());
  }
  return names;
}

template <class Value>
std::vector<Value> read_dataset(const std::filesystem::path& path, const char* name, hid_t type) {
  const runtime::Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const runtime::Hdf5Handle dataset(H5Dopen2(file.get(), name, H5P_DEFAULT));
  if (!dataset) throw std::runtime_error(std::string("no dataset ") + name);
  std::vector<Value> values(
      H5Sget_simple_extent_npoints(runtime::Hdf5Handle(H5Dget_space(dataset.get())).get()));
  EXPECT_GE(H5Dread(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
  return values;
}

inline std::vector<double> read_numbers(const std::filesystem::path& path, const char* name) {
  return read_dataset<double>(path, name, H5T_NATIVE_DOUBLE);
}

inline std::vector<std::string> read_texts(const std::filesystem::path& path, const char* name) {
  std::vector<std::string> texts;
  for (const auto& text :
       read_dataset<std::array<char, 64>>(path, name, results::hdf5_text_type(64).get())) {
    texts.emplace_back(text.data());
  }
  return texts;
}

/// For a death test: exits with 1 if `write` reports the full disk that a size limit imitates.
template <class Write>
void exit_from_full_disk(rlim_t bytes, const Write& write) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
  try {
    write();
  } catch (const MachineError& error) {
    std::fputs(error.what(), stderr);
    std::exit(1);
  }
  std::exit(0);
}

}  // namespace calsweep
