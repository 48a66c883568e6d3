#include "input/checksum.hpp"

#include <fmt/format.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#ifdef CALSWEEP_XXH_DISPATCH
#include <xxh_x86dispatch.h>  // Picks the widest instructions at run time.
#endif

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "input/source/input_file.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::input {
namespace {

constexpr std::uint64_t kPieceBytes = std::uint64_t{64} << 20;
constexpr std::uint64_t kReadBytes = 256 << 10;

struct Piece {
  std::size_t file = 0;
  std::uint64_t number = 0;
  std::uint64_t digest = 0;
};

[[noreturn]] void refuse_changed(const std::string& name) {
  throw InputError(
      fmt::format("{} changed while it was read. Run again when it is complete.", name));
}

std::uint64_t digest_piece(const InputRecord& record, std::uint64_t number) {
  const InputFile file(record.name);
  if (file.size() != record.bytes) refuse_changed(record.name);
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset_withSeed(&state, number);
  ByteBuffer buffer;
  const std::uint64_t end = std::min(record.bytes, (number + 1) * kPieceBytes);
  for (std::uint64_t offset = number * kPieceBytes; offset < end; offset += kReadBytes) {
    const std::span<char> bytes = buffer.take(std::min(kReadBytes, end - offset));
    read_exactly(file.descriptor(), record.name, offset, bytes);
    XXH3_64bits_update(&state, bytes.data(), bytes.size());
  }
  return XXH3_64bits_digest(&state);
}

}  // namespace

std::vector<InputRecord> input_records(std::span<const std::filesystem::path> named,
                                       std::span<const std::filesystem::path> linked,
                                       std::span<const std::filesystem::path> joined) {
  std::vector<InputRecord> records;
  std::map<std::pair<dev_t, ino_t>, std::string> seen;
  const auto earlier_name = [&](const std::filesystem::path& file, const char* role) {
    struct stat status {};
    ::stat(file.c_str(), &status);
    const auto [entry, is_new] = seen.try_emplace({status.st_dev, status.st_ino}, file.string());
    if (is_new)
      records.push_back({file.string(), static_cast<std::uint64_t>(status.st_size), {}, role});
    return is_new ? nullptr : &entry->second;
  };
  for (const std::filesystem::path& file : named) {
    if (const std::string* earlier = earlier_name(file, "")) {
      throw InputError(
          fmt::format("{} and {} are one file, whose rows would count twice. Name it once.",
                      *earlier, file.string()));
    }
  }
  for (const std::filesystem::path& file : linked) earlier_name(file, "linked");
  for (const std::filesystem::path& file : joined) earlier_name(file, "questions");
  return records;
}

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  // Opening it makes NFS ask the server. A writer can put back the time of the contents, but not
  // that of the inode.
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  ::fstat(descriptor, &status);
  ::close(descriptor);
  return {static_cast<std::int64_t>(status.st_dev),
          static_cast<std::int64_t>(status.st_ino),
          status.st_size,
          status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

void FileWatch::add(std::span<const std::filesystem::path> files) {
  for (const std::filesystem::path& file : files) stamps_.emplace_back(file, stamp_of(file));
}

void FileWatch::require_unchanged() const {
  for (const auto& [file, stamp] : stamps_) {
    if (stamp_of(file) != stamp) refuse_changed(file);
  }
}

std::vector<std::uint64_t> digest_pieces(std::span<const InputRecord> files,
                                         const ReadOptions& options) {
  std::vector<Piece> pieces;
  int turn = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (std::uint64_t number = 0; number * kPieceBytes < files[file].bytes; ++number) {
      if (turn == options.part) pieces.push_back({file, number});
      turn = (turn + 1) % options.parts;
    }
  }
  std::mutex progress_mutex;
  runtime::parallel_for(pieces.size(), options.threads, [&](std::size_t at, int) {
    pieces[at].digest = digest_piece(files[pieces[at].file], pieces[at].number);
    const std::scoped_lock lock(progress_mutex);
    if (options.progress) options.progress(1);  // Where a request to stop is heard.
  });
  std::vector<std::uint64_t> sums(files.size());
  for (const Piece& piece : pieces) sums[piece.file] += piece.digest;
  return sums;
}

std::string checksum_text(std::uint64_t bytes, std::uint64_t digest_sum) {
  return fmt::format("xxh3-64{}:{:016x}", bytes > kPieceBytes ? "-sum" : "", digest_sum);
}

}  // namespace calsweep::input
