#include "results/files/result_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <set>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "results/files/csv.hpp"
#include "results/files/hdf5_tables.hpp"
#include "results/files/staging_folder.hpp"
#include "results/files/text_file.hpp"
#include "results/files/write_error.hpp"
#include "runtime/durable.hpp"
#include "runtime/grant.hpp"

namespace calsweep::results {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHdf5Name = "results.h5";
constexpr const char* kDiagramFolder = "diagrams";

bool is_mount_point(const fs::path& folder) {
  struct statx status {};
  return statx(AT_FDCWD, folder.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

bool is_left_by_file_browser(std::string_view name) {
  return name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" ||
         name == ".directory" || name.starts_with("._");
}

bool holds_only_diagrams(const fs::directory_entry& folder) {
  return fs::is_directory(folder.symlink_status()) &&
         std::ranges::all_of(fs::directory_iterator(folder), [](const fs::directory_entry& file) {
           const std::string name = file.path().filename().string();
           const std::size_t digits = name.find_first_not_of("0123456789");
           return (is_left_by_file_browser(name) ||
                   (name.ends_with(".svg") && digits >= 4 && name[digits] == '-')) &&
                  fs::is_regular_file(file.symlink_status());
         });
}

/// Throws unless `folder` is free, empty, or an earlier result that may be replaced.
const fs::path& checked_destination(const fs::path& folder, bool replace) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("--out {} {}.", printable(folder.string()), why));
  };
  std::error_code error;
  if (!fs::exists(fs::symlink_status(folder, error))) return folder;
  if (!fs::is_directory(folder, error)) refuse("is not a folder: choose another name");
  if (fs::equivalent(folder, ".", error) || is_mount_point(folder)) {
    refuse("is the working folder or a mount point: name a new folder inside it");
  }
  const fs::directory_iterator entries(folder, error);
  if (error) refuse(fmt::format("cannot be read: {}", error.message()));
  if (entries == fs::directory_iterator()) return folder;
  const std::set<std::string> ours = recorded_result_files(folder / kHdf5Name);
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename().string();
    const bool is_as_written = name == kDiagramFolder ? holds_only_diagrams(entry)
                                                      : fs::is_regular_file(entry.symlink_status());
    if ((ours.contains(name) || is_left_by_file_browser(name)) && is_as_written) continue;
    refuse(fmt::format(
        "holds {}, which is no part of an earlier result, so even --force does not replace it: "
        "choose another folder",
        printable(name)));
  }
  if (!replace) refuse("holds an earlier result: add --force to replace it, or choose another");
  return folder;
}

/// Renames `staged` to `folder`. An earlier result there ends up removed, or at `staged`.
bool move_into_place(const fs::path& staged, const fs::path& folder) {
  if (std::rename(staged.c_str(), folder.c_str()) == 0) return true;
  if (errno != ENOTEMPTY && errno != EEXIST) return false;
  if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) == 0) {
    return true;
  }
  // NFS and Lustre cannot exchange two names in one step.
  const StagingFolder earlier(folder);
  if (std::rename(folder.c_str(), earlier.path().c_str()) != 0) return false;
  if (std::rename(staged.c_str(), folder.c_str()) == 0) return true;
  std::rename(earlier.path().c_str(), folder.c_str());
  return false;
}

}  // namespace

bool is_part_of_result(const fs::path& file) {
  const fs::path index = file.parent_path() / kHdf5Name;
  std::error_code ignored;
  return fs::exists(index, ignored) && recorded_result_files(index).contains(file.filename());
}

struct ResultFolder::State {
  fs::path destination;
  bool replace;
  int threads;
  StagingFolder staging{checked_destination(destination, replace)};
  Hdf5Tables hdf5{staging.path() / kHdf5Name};
  CsvFormatter csv{threads};
  std::map<std::string, TextFile> csv_files{};
  std::set<std::string> names{kHdf5Name};
};

ResultFolder::ResultFolder(const fs::path& destination, bool replace, int threads)
    : state_(new State{resolve_destination(destination), replace,
                       runtime::threads_or_granted(threads)}) {
  state_->staging.remove_abandoned();  // A job that is killed again and again never publishes.
}

ResultFolder::~ResultFolder() = default;

void ResultFolder::append(const TablePiece& piece) {
  const auto append_to_hdf5 = [&] { state_->hdf5.append(piece); };
  if (piece.table_name() == ReplicateRow::kTable || piece.table_name() == RuleReplicateRow::kTable)
    return append_to_hdf5();
  const std::string name = fmt::format("{}.csv", piece.table_name());
  TextFile& file = state_->csv_files.try_emplace(name, state_->staging.path() / name).first->second;
  if (state_->names.insert(name).second) file.write(csv_header(piece.heading()));
  state_->csv.format(
      piece, [&](std::string_view text) { file.write(text); }, append_to_hdf5);
}

void ResultFolder::write_file(std::string_view name, std::string_view contents) {
  TextFile file(state_->staging.path() / name);
  file.write(contents);
  file.close();
  state_->names.emplace(name);
}

void ResultFolder::write_diagram(std::size_t number, std::string_view label, std::string_view svg) {
  constexpr std::size_t kMostLabelBytes = 80;
  const fs::path folder = state_->staging.path() / kDiagramFolder;
  std::error_code ignored;  // Writing the file says what is wrong.
  if (state_->names.insert(kDiagramFolder).second) fs::create_directory(folder, ignored);
  std::string name(label.substr(0, kMostLabelBytes));
  std::ranges::replace_if(
      name,
      [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-' && byte != '.'; },
      '_');
  TextFile file(folder / fmt::format("{:04}-{}.svg", number, name));
  file.write(svg);
  file.close();
}

void ResultFolder::publish() {
  for (auto& [name, file] : state_->csv_files) file.close();
  state_->hdf5.finish(state_->names);
  // The destination may have changed during a long run.
  const fs::path& folder = checked_destination(state_->destination, state_->replace);
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  if (!error) error = runtime::sync_contents(state_->staging.path());
  if (error) throw_write_error(folder, error.message());
  if (!move_into_place(state_->staging.path(), folder)) {
    throw_write_error(folder, std::strerror(errno));
  }
  error = runtime::sync_name(folder);
  if (error) throw_write_error(folder, error.message());
  state_->staging.remove_abandoned();
  state_.reset();
}

}  // namespace calsweep::results
