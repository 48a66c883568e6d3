#include "fat_binary.hpp"

#include <elf.h>
#include <fatbinary_section.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace calsweep::emulator {
namespace {

struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version, header_bytes;
  std::uint64_t bytes;
};

/// Each image is one architecture's PTX or machine code.
struct ImageHeader {
  static constexpr std::uint16_t kPtx = 1, kMachineCode = 2;
  std::uint16_t kind, version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes, unused[2], architecture;
};

template <class T>
T read_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Empty if it is compressed by anything but Zstandard.
std::string contents_of(const ImageHeader& image, const char* bytes) {
  if (image.compressed_bytes == 0) return {bytes, image.padded_bytes};
  const auto size = ZSTD_getFrameContentSize(bytes, image.compressed_bytes);
  if (size >= ZSTD_CONTENTSIZE_ERROR) return {};
  std::string contents(size, '\0');
  ZSTD_decompress(contents.data(), size, bytes, image.compressed_bytes);
  return contents;
}

/// The ELF section .nv.info is a list of attributes, one of which is a kernel's registers.
void add_registers(const std::string& elf, std::map<std::string, int>& registers) {
  struct Attribute {
    std::uint8_t format, kind;
    std::uint16_t bytes;
  };
  constexpr std::uint8_t kFormatWithBytes = 4, kRegisterCount = 0x2F;
  const auto header = read_at<Elf64_Ehdr>(elf.data());
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(&elf[header.e_shoff + index * header.e_shentsize]);
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr info = section(index);
    const std::string_view name = &elf[section(header.e_shstrndx).sh_offset + info.sh_name];
    if (name != ".nv.info") continue;
    const Elf64_Shdr symbols = section(info.sh_link);
    for (std::size_t at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
      const auto attribute = read_at<Attribute>(&elf[at]);
      at += sizeof attribute;
      if (attribute.kind == kRegisterCount) {
        const auto symbol = read_at<Elf64_Sym>(
            &elf[symbols.sh_offset + read_at<std::uint32_t>(&elf[at]) * sizeof(Elf64_Sym)]);
        int& most = registers[&elf[section(symbols.sh_link).sh_offset + symbol.st_name]];
        most = std::max(most, read_at<int>(&elf[at + 4]));
      }
      if (attribute.format == kFormatWithBytes) at += attribute.bytes;
    }
  }
}

}  // namespace

DeviceCode read_fat_binary(const void* wrapper) {
  const auto* start =
      reinterpret_cast<const char*>(static_cast<const __fatBinC_Wrapper_t*>(wrapper)->data);
  const auto header = read_at<FatHeader>(start);
  DeviceCode code;
  for (const char* at = start + header.header_bytes;
       at < start + header.header_bytes + header.bytes;) {
    const auto image = read_at<ImageHeader>(at);
    const std::string contents = contents_of(image, at + image.header_bytes);
    at += image.header_bytes + image.padded_bytes;
    if (contents.empty()) continue;
    if (image.kind == ImageHeader::kMachineCode) add_registers(contents, code.registers);
    const auto architecture = static_cast<int>(image.architecture);
    if (image.kind == ImageHeader::kPtx && architecture <= kArchitecture &&
        architecture > code.ptx_architecture) {
      code.ptx = contents;
      code.ptx_architecture = architecture;
    }
  }
  return code;
}

}  // namespace calsweep::emulator
