#include "input/source/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "calsweep/error.hpp"

namespace calsweep::input {

InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) {
    throw InputError(fmt::format("Cannot open {}: {}.", path.string(), std::strerror(errno)));
  }
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    throw InputError(
        fmt::format(S_ISDIR(status.st_mode)
                        ? fmt::runtime("{} is a folder. Name the files in it.")
                        : fmt::runtime("{} is a pipe or a device. Save it to a file first."),
                    path.string()));
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { ::close(descriptor_); }

void read_exactly(int descriptor, std::string_view name, std::uint64_t offset,
                  std::span<char> out) {
  while (!out.empty()) {
    const ssize_t got = ::pread(descriptor, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw MachineError(fmt::format("Cannot read {}: {}.", name, std::strerror(errno)));
    if (got == 0) throw InputError(fmt::format("{} is truncated. Copy it again.", name));
    offset += got;
    out = out.subspan(got);
  }
}

}  // namespace calsweep::input
