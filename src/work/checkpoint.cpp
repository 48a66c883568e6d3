#include "work/checkpoint.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "plan/meaning.hpp"

namespace calsweep {
namespace {

namespace fs = std::filesystem;

/// A file is this line, its contents, and their checksum.
constexpr std::string_view kMagic = "calsweep checkpoint ";
constexpr std::string_view kFirstLine = "calsweep checkpoint 1\n";
constexpr std::string_view kSuffix = ".checkpoint";

Bytes checksum(const std::string& name, std::string_view contents, std::uint64_t identity) {
  const std::uint64_t seed = XXH3_64bits_withSeed(name.data(), name.size(), identity);
  return pack(std::uint64_t{XXH3_64bits_withSeed(contents.data(), contents.size(), seed)});
}

}  // namespace

Checkpoint::Checkpoint(const Resources& resources, const Plan& plan, Workspace& work)
    : folder_(resources.checkpoint), interval_(resources.checkpoint_seconds), work_(work) {
  if (folder_.empty()) return;
  if (work.team.rank() == 0) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error) {
      throw InputError(fmt::format("Cannot make the --checkpoint folder {}: {}.", folder_.string(),
                                   error.message()));
    }
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      if (file.filename().string().find(kSuffix) != std::string::npos) continue;
      throw InputError(
          fmt::format("The --checkpoint folder holds {}, which is no checkpoint. Name a folder of "
                      "its own.",
                      file.string()));
    }
  }
  match("plan", plan_sha256(plan), "another plan");
}

void Checkpoint::match_inputs(const std::vector<InputRecord>& inputs) {
  if (folder_.empty()) return;
  std::vector<std::string> checksums;
  checksums.reserve(inputs.size());
  for (const InputRecord& input : inputs) checksums.push_back(input.checksum);
  if (checksums.empty()) throw InputError("A checkpoint needs files: arrays have no checksum.");
  std::ranges::sort(checksums);
  match("inputs", pack(checksums), "other input, or the input has changed");
}

void Checkpoint::match(const std::string& name, const Bytes& expected, const char* other) {
  const std::optional<Bytes> found = load(name);
  if (found && *found != expected) {
    throw InputError(fmt::format(
        "The checkpoint in {} is of {}. Name another --checkpoint folder, or delete this one to "
        "start again.",
        folder_.string(), other));
  }
  if (!found) save(name, expected);
  identity_ = XXH3_64bits_withSeed(expected.data(), expected.size(), identity_);
}

std::optional<Bytes> Checkpoint::load(const std::string& name) {
  const fs::path file = folder_ / (name + std::string(kSuffix));
  std::ostringstream read;
  if (work_.team.rank() == 0) {
    if (const std::ifstream in(file, std::ios::binary); in) read << '+' << in.rdbuf();
  }
  const Bytes found = work_.team.gather(read.str())[0];
  if (found.empty()) return std::nullopt;
  const std::string_view bytes = std::string_view(found).substr(1);
  if (bytes.starts_with(kFirstLine) && bytes.size() >= kFirstLine.size() + 8) {
    const auto contents = bytes.substr(kFirstLine.size(), bytes.size() - kFirstLine.size() - 8);
    if (bytes.ends_with(checksum(name, contents, identity_))) {
      if (name != "plan" && name != "inputs" && !std::exchange(resumed_, true)) {
        work_.monitor.notice(fmt::format("Going on from the checkpoint in {}.", folder_.string()));
      }
      return Bytes(contents);
    }
  }
  const bool newer = bytes.starts_with(kMagic) && !bytes.starts_with(kFirstLine);
  work_.monitor.notice(fmt::format("{} is {}, so its work is done again.", file.string(),
                                   newer ? "of another format version" : "damaged"));
  return std::nullopt;
}

void Checkpoint::save(const std::string& name, const Bytes& contents) const {
  if (work_.team.rank() != 0) return;
  const fs::path file = folder_ / (name + std::string(kSuffix));
  const fs::path unfinished = file.string() + ".unfinished";
  std::ofstream out(unfinished, std::ios::binary);
  out << kFirstLine << contents << checksum(name, contents, identity_);
  out.close();
  if (!out || std::rename(unfinished.c_str(), file.c_str()) != 0) {
    throw MachineError(fmt::format("Cannot write the checkpoint {}: {}. Free some space there.",
                                   file.string(), std::strerror(errno)));
  }
}

}  // namespace calsweep
