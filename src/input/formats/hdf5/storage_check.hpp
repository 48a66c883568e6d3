// The ways in which libhdf5 would give wrong values and no error.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <vector>

namespace calsweep::input {

struct StorageFindings {
  bool accepts_unwritten = false;
  std::vector<std::filesystem::path> files;  ///< Every file that holds some of the values.
  std::vector<std::string> warnings;         ///< One for each dataset with accepted holes.
};

/// Throws InputError for a missing filter, a damaged index of chunks, holes that are not accepted,
/// and a source of a virtual or external dataset that is missing, short or locked. `depth` counts
/// the virtual datasets that lead to this one.
void check_storage(hid_t dataset, const std::string& subject, StorageFindings& findings,
                   int depth = 0);

}  // namespace calsweep::input
