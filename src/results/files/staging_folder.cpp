#include "results/files/staging_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <random>
#include <string>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "results/files/write_error.hpp"

namespace calsweep::results {
namespace {

namespace fs = std::filesystem;

/// A folder's name ends in so many digits for the running kernel, and as many random ones.
constexpr std::size_t kSuffixDigits = 8;
constexpr auto kSurelyAbandoned = std::chrono::days(30);
constexpr std::size_t kMostNameBytes = 200;  // Leaves room for the suffix in a file name.

std::array<std::atomic<const char*>, 16> live_folders;

int open_folder(const char* path, int parent = AT_FDCWD) {
  return openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/// With its files, and its folders of files. Uses only system calls, so that a signal handler may
/// call it. It tries again because another thread may be adding a file.
template <bool HoldsFolders = true>
void remove_folder(const char* path, int parent = AT_FDCWD) {
  for (int attempt = 0; attempt < 8 && unlinkat(parent, path, AT_REMOVEDIR) != 0; ++attempt) {
    const int folder = open_folder(path, parent);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 4096> entries;
    for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
      for (ssize_t at = 0; at < bytes;) {
        const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
        at += entry->d_reclen;
        if (unlinkat(folder, entry->d_name, 0) == 0 || entry->d_name[0] == '.') continue;
        if constexpr (HoldsFolders) remove_folder<false>(entry->d_name, folder);
      }
    }
    close(folder);
  }
}

/// Where a file system keeps its locks on each host, only this kernel's can be seen.
std::string kernel_digits() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return boot.size() >= kSuffixDigits ? boot.substr(0, kSuffixDigits)
                                      : fmt::format("{:08x}", getpid());
}

bool is_long_untouched(const fs::path& folder) {
  std::error_code error;
  fs::file_time_type last = fs::last_write_time(folder, error);
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    last = std::max(last, entry.last_write_time(error));
  }
  return !error && fs::file_time_type::clock::now() - last > kSurelyAbandoned;
}

void remove_folders_and_die(int number) {
  for (const auto& slot : live_folders) {
    if (const char* path = slot.load()) remove_folder(path);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle_if_default(int number, void (*handler)(int)) {
  struct sigaction action {};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  sigfillset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

void handle_fatal_signals() {
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    handle_if_default(number, remove_folders_and_die);
  }
  handle_if_default(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails like any other.
}

}  // namespace

fs::path resolve_destination(const fs::path& path) {
  if (path.empty()) throw InputError("--out is empty: give it a name.");
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) {
    throw InputError(fmt::format("Cannot use {}: {}. Choose another --out.",
                                 printable(path.string()), error.message()));
  }
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

StagingFolder::StagingFolder(const fs::path& destination) {
  fs::path parent = destination.parent_path();
  for (std::error_code ignored; !fs::exists(parent, ignored);) parent = parent.parent_path();
  path_ = parent / fmt::format(".{}.partial-{}{:0{}x}",
                               destination.filename().string().substr(0, kMostNameBytes),
                               kernel_digits(), std::random_device{}(), kSuffixDigits);
  handle_fatal_signals();
  for (auto& slot : live_folders) {
    const char* free = nullptr;
    if (slot_ == nullptr && slot.compare_exchange_strong(free, path_.c_str())) slot_ = &slot;
  }
  if (mkdir(path_.c_str(), 0777) != 0) {
    const int error = errno;
    if (slot_ != nullptr) *slot_ = nullptr;
    if (error == ENOSPC || error == EDQUOT) throw_write_error(destination, std::strerror(error));
    throw InputError(fmt::format("Cannot write in {}: {}. Choose another --out.",
                                 printable(parent.string()), std::strerror(error)));
  }
  lock_ = open_folder(path_.c_str());
  flock(lock_, LOCK_EX | LOCK_NB);
}

StagingFolder::~StagingFolder() {
  remove_folder(path_.c_str());
  if (slot_ != nullptr) *slot_ = nullptr;
  close(lock_);
}

void StagingFolder::remove_abandoned() const {
  const std::string_view own = path_.native();
  const std::string_view of_this_kernel = own.substr(0, own.size() - kSuffixDigits);
  const std::string_view prefix = own.substr(0, own.size() - 2 * kSuffixDigits);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_.parent_path(), ignored)) {
    const std::string& other = entry.path().native();
    if (other.size() != own.size() || !other.starts_with(prefix)) continue;
    if (!other.starts_with(of_this_kernel) && !is_long_untouched(other)) continue;
    const int lock = open_folder(other.c_str());
    if (lock < 0) continue;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) remove_folder(other.c_str());
    close(lock);
  }
}

}  // namespace calsweep::results
