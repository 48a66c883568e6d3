// The ways in which libhdf5 would give wrong values and no error.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <vector>

namespace calsweep::input {

/// What opens a message about a dataset: "a.h5: dataset /outcome".
std::string dataset_subject(const std::filesystem::path& file, const std::string& path);

struct StorageFindings {
  std::vector<std::filesystem::path> files;  ///< Every file that holds some of the values.
  std::vector<std::string> unwritten;        ///< A sentence for each dataset with holes.
};

/// Throws InputError for a missing filter, and for a source of a virtual or external dataset that
/// is missing, short or locked.
void check_storage(hid_t dataset, const std::string& subject, StorageFindings& findings);

}  // namespace calsweep::input
