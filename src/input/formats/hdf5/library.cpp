#include "input/formats/hdf5/library.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "core/printable.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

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
      "was written in a newer format than libhdf5 {}.{}.{} reads. Write it again without "
      "libver=\"latest\", or build calsweep against a newer HDF5, such as 2.2.",
      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

struct Attribute {
  runtime::Hdf5Handle id;
  runtime::Hdf5Handle type;
  hssize_t values = 0;
};

Attribute open_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return {};
  Attribute attribute;
  attribute.id = runtime::Hdf5Handle(H5Aopen(object, name, H5P_DEFAULT));
  attribute.type = runtime::Hdf5Handle(H5Aget_type(attribute.id.get()));
  attribute.values =
      H5Sget_simple_extent_npoints(runtime::Hdf5Handle(H5Aget_space(attribute.id.get())).get());
  return attribute;
}

}  // namespace

Hdf5Lock::Hdf5Lock() : lock_(library_mutex) { runtime::silence_hdf5_errors(); }

// An error that is left on a worker's stack stops libhdf5 from shutting down.
Hdf5Lock::~Hdf5Lock() { H5Eclear2(H5E_DEFAULT); }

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

std::string open_obstacle() {
  const std::string cause = runtime::hdf5_error_text();
  if (mentions(cause, "bad version number")) return newer_format_remedy();
  return fmt::format("cannot be opened: {}.", printable(cause));
}

std::filesystem::path file_of(hid_t object) {
  return name_from([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

std::string text_attribute(hid_t object, const std::string& name) {
  const auto [id, type, values] = open_attribute(object, name.c_str());
  if (values != 1 || H5Tget_class(type.get()) != H5T_STRING) return {};
  if (H5Tis_variable_str(type.get()) > 0) {
    char* text = nullptr;
    H5Aread(id.get(), type.get(), static_cast<void*>(&text));
    return take_name(text);
  }
  std::string text(std::min(H5Tget_size(type.get()), kMaxRowBytes), '\0');
  if (text.size() == kMaxRowBytes || H5Aread(id.get(), type.get(), text.data()) < 0) return {};
  text.resize(std::strlen(text.c_str()));
  return text;
}

std::vector<double> number_attribute(hid_t object, const char* name) {
  const auto [id, type, values] = open_attribute(object, name);
  if (values < 1 || values > 1024) return {};
  std::vector<double> numbers(values);
  if (H5Aread(id.get(), H5T_NATIVE_DOUBLE, numbers.data()) < 0) return {};
  return numbers;
}

std::optional<double> decimal_attribute(hid_t object, const char* name) {
  const std::vector<double> numbers = number_attribute(object, name);
  if (numbers.empty()) return std::nullopt;
  const Attribute attribute = open_attribute(object, name);
  if (H5Tget_class(attribute.type.get()) != H5T_FLOAT || H5Tget_size(attribute.type.get()) != 4) {
    return numbers[0];
  }
  const auto decimal = parse_number(fmt::format("{}", static_cast<float>(numbers[0])));
  return decimal ? decimal->value : numbers[0];
}

std::string take_name(char* name) {
  std::string text = name != nullptr ? name : "";
  H5free_memory(name);
  return text;
}

}  // namespace calsweep::input
