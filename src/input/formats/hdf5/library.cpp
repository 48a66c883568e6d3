#include "input/formats/hdf5/library.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "core/cell_text.hpp"
#include "core/printable.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::string_view kAnyFile = "An HDF5 file ";
constexpr std::string_view kUnknownVersion = "bad version number";

std::mutex library_mutex;

bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

runtime::Hdf5Handle open_with(const std::filesystem::path& path, bool locking, std::string& cause) {
  const runtime::Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(access.get());
  if (!locking) H5Pset_file_locking(access.get(), false, true);
  runtime::Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get()));
  if (!file) cause = runtime::hdf5_error_text();
  return file;
}

std::string newer_format_remedy() {
  return fmt::format(
      "is damaged, or was written in a newer format than libhdf5 {}.{}.{} reads. Write it again "
      "without libver=\"latest\", or build calsweep against a newer HDF5, such as 2.2.",
      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

std::string obstacle_from(const std::string& cause) {
  if (mentions(cause, kUnknownVersion)) return newer_format_remedy();
  return fmt::format("is damaged: {}. Copy or write the file again.", printable(cause));
}

struct Attribute {
  runtime::Hdf5Handle id;
  runtime::Hdf5Handle type;
  H5T_class_t type_class = H5T_NO_CLASS;
  std::size_t values = 0;
};

Attribute open_attribute(hid_t object, const std::string& name) {
  if (!has_attribute(object, name)) return {};
  Attribute attribute;
  attribute.id = owned(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  attribute.type = owned(H5Aget_type(attribute.id.get()));
  attribute.type_class = checked(H5Tget_class(attribute.type.get()));
  attribute.values =
      checked(H5Sget_simple_extent_npoints(owned(H5Aget_space(attribute.id.get())).get()));
  if (attribute.values >
      kMaxRowBytes / std::max<std::size_t>(1, H5Tget_size(attribute.type.get()))) {
    throw Hdf5Failure(fmt::format("its attribute {} has more than {} bytes", name, kMaxRowBytes));
  }
  return attribute;
}

}  // namespace

Hdf5Lock::Hdf5Lock() : lock_(library_mutex) { runtime::silence_hdf5_errors(); }

// An error that is left on a worker's stack stops libhdf5 from shutting down.
Hdf5Lock::~Hdf5Lock() { H5Eclear2(H5E_DEFAULT); }

Hdf5Failure::Hdf5Failure(const std::string& cause)
    : InputError(std::string(kAnyFile) + obstacle_from(cause)) {}

std::string Hdf5Failure::obstacle() const { return what() + kAnyFile.size(); }

bool Hdf5Failure::is_unknown_version() const { return obstacle() == newer_format_remedy(); }

std::string dataset_subject(const std::filesystem::path& file, const std::string& path) {
  return printable(fmt::format("{}: dataset {}", file.string(), path));
}

runtime::Hdf5Handle open_hdf5_file(const std::filesystem::path& path) {
  runtime::silence_hdf5_errors();

  std::string cause;
  runtime::Hdf5Handle file = open_with(path, true, cause);
  const bool live_writer = mentions(cause, fmt::format("errno = {},", EWOULDBLOCK));
  // Some cluster file systems have no locks.
  if (!file && !live_writer && mentions(cause, "lock")) file = open_with(path, false, cause);
  if (file) return file;

  std::string fault = fmt::format("cannot be read as HDF5: {}.", printable(cause));
  if (live_writer) fault = "is open for writing in another program. Close it there, and run again.";
  if (mentions(cause, "truncated")) {
    fault = "is truncated: it is shorter than its header says. Copy or write it again.";
  }
  if (mentions(cause, "already open for write")) {
    fault = "is being written, or its writer crashed. If no program has it open, run h5clear -s.";
  }
  if (mentions(cause, "superblock version")) fault = newer_format_remedy();
  throw InputError(fmt::format("{} {}", printable(path.string()), fault));
}

std::filesystem::path file_of(hid_t object) {
  return name_from([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

RawFile raw_file_of(hid_t dataset) {
  const runtime::Hdf5Handle file = owned(H5Iget_file_id(dataset));
  const runtime::Hdf5Handle creation = owned(H5Fget_create_plist(file.get()));
  void* descriptor = nullptr;
  hsize_t base = 0;
  std::size_t address_bytes = 0;
  std::size_t length_bytes = 0;
  checked(H5Fget_vfd_handle(file.get(), H5P_DEFAULT, &descriptor));
  checked(H5Pget_userblock(creation.get(), &base));
  checked(H5Pget_sizes(creation.get(), &address_bytes, &length_bytes));
  const int number = *static_cast<const int*>(descriptor);
  struct stat status {};
  fstat(number, &status);
  return {number, static_cast<std::uint64_t>(status.st_size), base,
          address_bytes == 8 && length_bytes == 8};
}

bool has_attribute(hid_t object, const std::string& name) {
  return checked(H5Aexists(object, name.c_str())) > 0;
}

bool has_writers_mark(hid_t group, const std::string& name) {
  try {
    return has_attribute(group, name);
  } catch (const Hdf5Failure& failure) {
    H5F_info2_t file{};
    checked(H5Fget_info2(group, &file));
    const bool has_checksums = file.super.version >= 2;  // Then the version is not damage.
    if (has_checksums && failure.is_unknown_version()) return false;
    throw;
  }
}

std::vector<std::string> texts_attribute(hid_t object, const std::string& name) {
  const auto [id, type, type_class, values] = open_attribute(object, name);
  std::vector<std::string> texts;
  if (type_class != H5T_STRING || values == 0) return texts;
  if (checked(H5Tis_variable_str(type.get())) > 0) {
    std::vector<char*> pointers(values);
    checked(H5Aread(id.get(), type.get(), static_cast<void*>(pointers.data())));
    std::ranges::transform(pointers, std::back_inserter(texts), take_name);
    return texts;
  }
  const std::size_t width = H5Tget_size(type.get());
  std::string bytes(values * width, '\0');
  checked(H5Aread(id.get(), type.get(), bytes.data()));
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    texts.emplace_back(&bytes[at], ::strnlen(&bytes[at], width));
  }
  return texts;
}

std::string text_attribute(hid_t object, const std::string& name) {
  const std::vector<std::string> texts = texts_attribute(object, name);
  return texts.size() == 1 ? texts[0] : "";
}

NumberAttribute number_attribute(hid_t object, const std::string& name) {
  const auto [id, type, type_class, values] = open_attribute(object, name);
  NumberAttribute numbers;
  if (values == 0) return numbers;
  if (type_class == H5T_STRING) {
    for (const std::string& text : texts_attribute(object, name)) {
      const auto number = parse_number(trimmed(text), DecimalMark::point);
      numbers.values.push_back(number ? number->value : NAN);
    }
    return numbers;
  }
  numbers.is_float = type_class == H5T_FLOAT;
  numbers.is_float32 = numbers.is_float && H5Tget_size(type.get()) == sizeof(float);
  numbers.values.resize(values, NAN);
  if (numbers.is_float || type_class == H5T_INTEGER || type_class == H5T_ENUM) {
    checked(H5Aread(id.get(), H5T_NATIVE_DOUBLE, numbers.values.data()));
  } else if (type_class == H5T_BITFIELD && values == 1) {  // PyTables' bool.
    std::uint8_t truth = 0;
    checked(H5Aread(id.get(), H5T_NATIVE_B8, &truth));
    numbers.values[0] = truth;
  }
  return numbers;
}

std::string take_name(char* name) {
  std::string text = name != nullptr ? name : "";
  H5free_memory(name);
  return text;
}

}  // namespace calsweep::input
