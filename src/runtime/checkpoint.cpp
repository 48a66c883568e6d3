#include "runtime/checkpoint.hpp"

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>
#include <iomanip>
#include <sstream>

#include "runtime/durable.hpp"

namespace calsweep::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuffix = ".checkpoint";
constexpr const char* kUnfinishedSuffix = ".checkpoint.unfinished";
constexpr const char* kIdentityName = "run";

/// A file is a line with the version, its contents, and their checksum.
Bytes file_bytes(const std::string& name, std::string_view contents, std::uint64_t seed) {
  seed = XXH3_64bits_withSeed(name.data(), name.size(), seed);
  const std::uint64_t checksum = XXH3_64bits_withSeed(contents.data(), contents.size(), seed);
  return fmt::format("calsweep checkpoint {}\n{}{}", kCheckpointVersion, contents, pack(checksum));
}

/// Nothing if the file is damaged, or of another run.
std::optional<Bytes> contents_of(const fs::path& file, std::uint64_t seed) {
  std::ostringstream whole;
  if (fs::is_regular_file(file)) whole << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string name = file.stem();
  const std::string_view bytes = whole.view();
  const std::size_t frame = file_bytes(name, {}, seed).size();
  if (bytes.size() <= frame) return std::nullopt;
  Bytes contents(bytes.substr(frame - sizeof seed, bytes.size() - frame));
  if (bytes != file_bytes(name, contents, seed)) return std::nullopt;
  return contents;
}

/// The format version that the folder's files have, if it is not this program's. Every release
/// opens them with the same words.
std::optional<int> other_format(const fs::path& folder) {
  std::error_code error;
  std::optional<int> other;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (file.extension() != kSuffix || !fs::is_regular_file(file, error)) continue;
    std::string program, kind;
    int version = 0;
    std::ifstream(file) >> std::setw(16) >> program >> std::setw(16) >> kind >> version;
    if (program != "calsweep" || kind != "checkpoint") continue;
    if (version == kCheckpointVersion) return std::nullopt;
    if (version > 0) other = version;
  }
  return other;
}

void prepare_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), R_OK | W_OK | X_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    throw InputError(fmt::format("Cannot use {} as a folder: {}. Choose another --checkpoint.",
                                 folder.string(), error.message()));
  }
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename();
    if (!name.ends_with(kUnfinishedSuffix) && !name.ends_with(kSuffix) && !name.starts_with('.')) {
      throw InputError(fmt::format(
          "--checkpoint {} holds {}, which is no part of a checkpoint. Name a folder of its own.",
          folder.string(), name));
    }
  }
}

}  // namespace

Checkpoint::Checkpoint(const Resources& resources, const std::string& plan_sha256, Team& team,
                       Reporter& reporter)
    : folder_(resources.checkpoint),
      interval_(resources.checkpoint_seconds),
      team_(team),
      reporter_(reporter) {
  if (folder_.empty()) return;
  if (!(interval_.count() >= 0)) {
    throw InputError(fmt::format("--checkpoint-seconds is {}. Give 0 or more.", interval_.count()));
  }
  if (team.rank() == 0) {
    if (const std::optional<int> format = other_format(folder_))
      refuse(fmt::format("another release of calsweep (format version {})", *format));
    prepare_folder(folder_);
    lock_folder();
  }
  identity_ = {CALSWEEP_VERSION, plan_sha256, {}};
  const std::optional<Bytes> found = read(kIdentityName, 0);
  if (!found) return;
  const Identity& saved = saved_identity_.emplace(unpack<Identity>(*found));
  if (saved.program_version != identity_.program_version) {
    refuse("calsweep " + saved.program_version);
  }
  if (saved.plan_sha256 != identity_.plan_sha256) refuse("another plan");
}

void Checkpoint::lock_folder() {
  locked_folder_.reset(opendir(folder_.c_str()));
  // Some shared file systems have no locks, and say so with another error.
  if (locked_folder_ && flock(dirfd(locked_folder_.get()), LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    throw InputError(
        fmt::format("Another run is using the checkpoint in {}. Wait for it, or name another "
                    "--checkpoint folder.",
                    folder_.string()));
  }
}

bool Checkpoint::has_states_of_another() const {
  bool has_states = false;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.extension() != kSuffix || file.stem() == kIdentityName) continue;
    if (contents_of(file, seed_)) return false;
    has_states = true;
  }
  return has_states;
}

void Checkpoint::match_inputs(std::vector<std::string> inputs) {
  if (folder_.empty()) return;
  if (inputs.empty()) throw InputError("A checkpoint needs files: arrays have no checksum.");
  identity_.inputs = std::move(inputs);
  if (saved_identity_ && saved_identity_->inputs != identity_.inputs) {
    refuse("other input, or the input has changed");
  }
  const Bytes identity = pack(identity_);
  seed_ = XXH3_64bits(identity.data(), identity.size());
  if (team_.rank() != 0) return;
  if (!saved_identity_ && has_states_of_another())
    refuse("another run, whose run.checkpoint is lost");
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (file.string().ends_with(kUnfinishedSuffix)) fs::remove(file, ignored);
  }
}

void Checkpoint::refuse(std::string_view other) const {
  throw InputError(
      fmt::format("The checkpoint in {} is of {}. Name another --checkpoint folder, or delete this "
                  "one to start again.",
                  folder_.string(), other));
}

std::optional<Bytes> Checkpoint::load(const std::string& name) {
  if (!is_on()) return std::nullopt;
  std::optional<Bytes> found = read(name, seed_);
  if (found && !std::exchange(resumed_, true)) {
    reporter_.notice(fmt::format("Going on from the checkpoint in {}.", folder_.string()));
    save_identity();  // If its file was lost, a state that passes shows it to be this run's.
  }
  return found;
}

void Checkpoint::save(const std::string& name, const Bytes& contents) {
  if (!is_on()) return;
  save_identity();
  write(name, contents, seed_);
  last_save_ = Clock::now();
}

void Checkpoint::save_identity() {
  if (!std::exchange(saved_identity_, identity_)) write(kIdentityName, pack(identity_), 0);
}

std::optional<Bytes> Checkpoint::read(const std::string& name, std::uint64_t seed) {
  const fs::path file = folder_ / (name + kSuffix);
  std::optional<Bytes> contents;
  if (team_.rank() == 0 && access(file.c_str(), F_OK) == 0) {
    contents = contents_of(file, seed);
    if (!contents) reporter_.notice(fmt::format("{} is damaged, and is not used.", file.string()));
  }
  Bytes shared = std::move(team_.gather(contents.value_or(Bytes()))[0]);
  return shared.empty() ? std::nullopt : std::optional(std::move(shared));
}

void Checkpoint::write(const std::string& name, const Bytes& contents, std::uint64_t seed) const {
  if (team_.rank() != 0) return;
  const fs::path file = folder_ / (name + kSuffix);
  const fs::path unfinished = folder_ / (name + kUnfinishedSuffix);
  std::ofstream out(unfinished, std::ios::binary);
  out << file_bytes(name, contents, seed);
  out.close();
  const std::error_code error =
      out ? rename_durably(unfinished, file) : std::error_code(errno, std::generic_category());
  if (error) {
    throw MachineError(
        fmt::format("Cannot write the checkpoint {}: {}. Make room there, and run the same command "
                    "again.",
                    file.string(), error.message()));
  }
}

}  // namespace calsweep::runtime
