// The file that an import makes or adds to, which changes in one step or not at all.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/import/import.hpp"
#include "results/files/hdf5_writer.hpp"
#include "results/files/staging_folder.hpp"

namespace calsweep::apps {

class Destination {
 public:
  /// Throws InputError unless the job may write `out`.
  explicit Destination(const ImportJob& job);

  /// Where to write the new archive.
  [[nodiscard]] std::filesystem::path staged() const { return staging_.path() / path_.filename(); }

  /// Gives the root its attributes. Each file's rows end at its `end_rows`, an earlier archive's
  /// first.
  void describe(results::Hdf5Writer& file, std::span<const std::uint64_t> end_rows) const;
  /// Keeps the attributes that a user gave the dataset of this name, or the root, named ".".
  void keep_attributes(const std::string& name, hid_t object) const;

  void commit() const;
  /// How many files the archive was made of, under `--append`.
  [[nodiscard]] std::size_t earlier_files() const { return earlier_files_; }

 private:
  void list_sources(const ImportJob& job);

  std::filesystem::path path_;
  results::StagingFolder staging_;
  std::optional<std::filesystem::file_time_type> written_at_;  ///< Of the file that was there.
  runtime::Hdf5Handle earlier_;                                ///< Open under --append.
  std::vector<std::filesystem::path> files_;
  std::string sources_;
  std::size_t earlier_files_ = 0;
};

}  // namespace calsweep::apps
