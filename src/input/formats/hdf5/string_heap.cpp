#include "input/formats/hdf5/string_heap.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "input/source/input_file.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kHeaderBytes = 16;  ///< Of a collection, and of each object in it.

template <std::size_t Bytes>
std::uint64_t little_endian(const char* bytes) {
  std::uint64_t value = 0;
  for (std::size_t at = Bytes; at-- > 0;) value = value << 8 | static_cast<std::uint8_t>(bytes[at]);
  return value;
}

void require(bool holds) {
  if (!holds) throw Hdf5Failure("the heap that holds its strings is inconsistent");
}

/// A block of the heap. It holds numbered objects, and last its free space, as object 0.
class Collection {
 public:
  void load(const RawFile& file, std::uint64_t address) {
    require(file.base + UInt128{address} + kHeaderBytes <= file.bytes);
    address += file.base;
    std::array<char, kHeaderBytes> header{};
    read_exactly(file.descriptor, "An HDF5 file", address, header);
    const std::uint64_t size = little_endian<8>(&header[8]);
    require(std::string_view(header.data(), 5) == "GCOL\1" && size >= kHeaderBytes &&
            size <= std::min<std::uint64_t>(kMaxChunkBytes, file.bytes - address));
    const std::span<char> bytes = buffer_.take(size);
    read_exactly(file.descriptor, "An HDF5 file", address, bytes);
    objects_.clear();
    for (std::size_t at = kHeaderBytes; at + kHeaderBytes <= size;) {
      const std::size_t number = little_endian<2>(&bytes[at]);
      if (number == 0) break;
      const std::uint64_t length = little_endian<8>(&bytes[at + 8]);
      at += kHeaderBytes;
      objects_.resize(std::max(objects_.size(), number + 1));
      require(length <= size - at && objects_[number].empty());
      objects_[number] = {bytes.data() + at, length};
      at += (length + 7) / 8 * 8;
    }
  }

  [[nodiscard]] std::string_view object(std::size_t number) const {
    return number < objects_.size() ? objects_[number] : std::string_view();
  }

 private:
  ByteBuffer buffer_;
  std::vector<std::string_view> objects_;
};

struct Reference {
  std::uint64_t collection;
  std::uint32_t number;
  std::uint32_t length;
  char* pointer;  ///< Where the string's address is to be written.
};

bool add_string_offsets(hid_t type, std::size_t start, std::vector<std::size_t>& offsets) {
  const H5T_class_t type_class = checked(H5Tget_class(type));
  if (type_class == H5T_ARRAY) {  // An array of strings is left to libhdf5.
    const auto inner = string_offsets(owned(H5Tget_super(type)).get());
    return inner && inner->empty();
  }
  for (int member = 0; type_class == H5T_COMPOUND && member < H5Tget_nmembers(type); ++member) {
    if (!add_string_offsets(owned(H5Tget_member_type(type, member)).get(),
                            start + H5Tget_member_offset(type, member), offsets)) {
      return false;
    }
  }
  if (type_class == H5T_STRING && checked(H5Tis_variable_str(type)) > 0) offsets.push_back(start);
  return type_class != H5T_VLEN && type_class != H5T_REFERENCE;
}

}  // namespace

std::optional<std::vector<std::size_t>> string_offsets(hid_t type) {
  std::vector<std::size_t> offsets;
  if (!add_string_offsets(type, 0, offsets)) return std::nullopt;
  std::ranges::sort(offsets);
  std::size_t room = H5Tget_size(type);
  for (auto offset = offsets.rbegin(); offset != offsets.rend(); room = *offset++) {
    if (*offset + sizeof(char*) > room) throw Hdf5Failure("the members of its rows overlap");
  }
  return offsets;
}

void resolve_strings(const RawFile& file, std::span<const std::size_t> offsets,
                     std::size_t element_bytes, std::span<const char> stored, std::span<char> out,
                     std::pmr::memory_resource& arena) {
  std::vector<Reference> references;
  references.reserve(out.size() / element_bytes * offsets.size());
  const char* from = stored.data();
  for (char* element = out.data(); element < out.data() + out.size(); element += element_bytes) {
    std::size_t done = 0;
    for (const std::size_t offset : offsets) {
      std::memcpy(element + done, from, offset - done);
      from += offset - done;
      std::fill_n(element + offset, sizeof(char*), 0);
      const Reference reference = {
          little_endian<8>(from + 4), static_cast<std::uint32_t>(little_endian<4>(from + 12)),
          static_cast<std::uint32_t>(little_endian<4>(from)), element + offset};
      if (reference.length > 0) references.push_back(reference);
      from += sizeof(char*) + kReferenceExcess;
      done = offset + sizeof(char*);
    }
    std::memcpy(element + done, from, element_bytes - done);
    from += element_bytes - done;
  }
  // In order of address, each collection is read once.
  if (!std::ranges::is_sorted(references, {}, &Reference::collection)) {
    std::ranges::sort(references, {}, &Reference::collection);
  }
  Collection collection;
  std::optional<std::uint64_t> loaded;
  for (const auto& [address, number, length, pointer] : references) {
    if (loaded != address) collection.load(file, address);
    loaded = address;
    const std::string_view text = collection.object(number);
    require(text.size() == length);
    if (length >= kMaxRowBytes) throw Hdf5Failure("a string is longer than a row may be");
    auto* letters = static_cast<char*>(arena.allocate(length + 1, 1));
    letters[text.copy(letters, length)] = '\0';
    std::memcpy(pointer, static_cast<const void*>(&letters), sizeof(letters));
  }
}

}  // namespace calsweep::input
