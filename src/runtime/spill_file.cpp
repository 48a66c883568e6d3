#include "runtime/spill_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "calsweep/error.hpp"

namespace calsweep::runtime {

SpillFile::SpillFile(std::filesystem::path folder) : folder_(std::move(folder)) {}

SpillFile::~SpillFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void SpillFile::fail(const char* action) const {
  throw MachineError(fmt::format(
      "The rows do not fit in memory, and {} a temporary file in {} failed: {}. Set TMPDIR to a "
      "folder with more room, or raise --memory.",
      action, folder_.string(), std::strerror(errno)));
}

std::uint64_t SpillFile::append(std::span<const std::span<const std::byte>> pieces) {
  std::uint64_t bytes = 0;
  for (const auto piece : pieces) bytes += piece.size();
  const std::uint64_t start = reserve(bytes);
  write(start, pieces);
  return start;
}

void SpillFile::write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces) {
  std::call_once(opened_, [&] {
    std::string name = folder_ / ".calsweep-spill-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ >= 0) unlink(name.c_str());
    open_error_ = errno;
  });
  if (descriptor_ < 0) {
    errno = open_error_;
    fail("making");
  }
  std::vector<iovec> parts;
  for (const auto piece : pieces) {
    if (!piece.empty()) parts.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
  }
  for (std::span<iovec> left = parts; !left.empty();) {
    const auto count = static_cast<int>(std::min<std::size_t>(left.size(), IOV_MAX));
    const ssize_t written = pwritev(descriptor_, left.data(), count, static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail("writing");
    offset += written;
    for (auto done = static_cast<std::size_t>(written); done > 0;) {
      const std::size_t taken = std::min(done, left[0].iov_len);
      left[0] = {static_cast<char*>(left[0].iov_base) + taken, left[0].iov_len - taken};
      if (left[0].iov_len == 0) left = left.subspan(1);
      done -= taken;
    }
  }
}

void SpillFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t got = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) fail("reading");
    offset += got;
    into = into.subspan(got);
  }
}

}  // namespace calsweep::runtime
