// Files that outlast a power cut: what is renamed into place is on the disk first, and so is its
// new name before the work counts as done.
#pragma once

#include <filesystem>
#include <system_error>

namespace calsweep::runtime {

/// Has the disk begin on what the file holds so far, so that less is left to wait for.
void start_syncing(const std::filesystem::path& path);

/// Waits until the file, or the folder and all that is in it, is on the disk.
[[nodiscard]] std::error_code sync_contents(const std::filesystem::path& path);

/// Waits until the name is, and those of the folders above it.
[[nodiscard]] std::error_code sync_name(const std::filesystem::path& path);

/// Both, around a rename that replaces any file at `to`.
[[nodiscard]] std::error_code rename_durably(const std::filesystem::path& from,
                                             const std::filesystem::path& to);

}  // namespace calsweep::runtime
