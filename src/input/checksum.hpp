// Checksums of files, in pieces that threads and parts can share out.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "calsweep/analyze.hpp"
#include "input/source/read_options.hpp"

namespace calsweep::input {

/// The named files and then the linked and the joined ones, each once, with no checksums yet.
/// Throws InputError if one file is named twice.
std::vector<InputRecord> input_records(std::span<const std::filesystem::path> named,
                                       std::span<const std::filesystem::path> linked = {},
                                       std::span<const std::filesystem::path> joined = {});

/// Remembers which files some names stood for, and when each was last changed.
class FileWatch {
 public:
  void add(std::span<const std::filesystem::path> files);
  /// Throws InputError if one has been written, replaced or removed since it was added. Else all
  /// that was read from them in between, checksums included, is of the same bytes.
  void require_unchanged() const;

 private:
  using Stamp = std::array<std::int64_t, 7>;
  static Stamp stamp_of(const std::filesystem::path& file);

  std::vector<std::pair<std::filesystem::path, Stamp>> stamps_;
};

/// For each file, the sum of the digests of the pieces that fall to this part.
std::vector<std::uint64_t> digest_pieces(std::span<const InputRecord> files,
                                         const ReadOptions& options);

/// `InputRecord::checksum`, from the sum over all parts.
std::string checksum_text(std::uint64_t bytes, std::uint64_t digest_sum);

}  // namespace calsweep::input
