// The calls into libhdf5 that the reader shares: files, attributes and errors.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/hdf5_handle.hpp"

namespace calsweep::input {

/// Held by any worker that calls libhdf5, which need not be built for threads.
class Hdf5Lock {
 public:
  Hdf5Lock();
  Hdf5Lock(const Hdf5Lock&) = delete;
  Hdf5Lock& operator=(const Hdf5Lock&) = delete;
  ~Hdf5Lock();

 private:
  std::scoped_lock<std::mutex> lock_;
};

/// Opens for reading, or throws InputError with the cause and the remedy.
runtime::Hdf5Handle open_hdf5_file(const std::filesystem::path& path);

/// Why the last call failed to open an object, as an obstacle: "cannot be opened: ...".
std::string open_obstacle();

/// The path of the file that holds the object, which a link may have led to.
std::filesystem::path file_of(hid_t object);

/// Empty if the attribute is absent, or is not one string.
std::string text_attribute(hid_t object, const std::string& name);

/// Empty if the attribute is absent or not numeric.
std::vector<double> number_attribute(hid_t object, const char* name);

/// One number; if it is a float32, the short decimal that it stands for.
std::optional<double> decimal_attribute(hid_t object, const char* name);

/// The name that one of libhdf5's getters gives when it is asked for the size and then the text.
template <class Getter>
std::string name_from(const Getter& get) {
  const auto size = get(nullptr, 0);
  std::string name(size > 0 ? size : 0, '\0');
  if (size > 0) get(name.data(), name.size() + 1);
  return name;
}

/// Takes a name that libhdf5 allocated.
std::string take_name(char* name);

}  // namespace calsweep::input
