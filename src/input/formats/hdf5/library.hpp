// The calls into libhdf5 that the reader shares: files, attributes and errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "calsweep/error.hpp"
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

/// A part of a file could not be read. That never means that it is absent, and a second try proves
/// nothing: libhdf5 1.10 keeps the sound half of a damaged header, and then serves it as the whole.
class Hdf5Failure : public InputError {
 public:
  /// By default the cause is that of libhdf5's last failure.
  explicit Hdf5Failure(const std::string& cause = runtime::hdf5_error_text());

  /// What follows the name of the file or the column in a message: "is damaged: ...".
  [[nodiscard]] std::string obstacle() const;
  [[nodiscard]] bool is_unknown_version() const;
};

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Hdf5Failure();
  return status;
}

inline runtime::Hdf5Handle owned(hid_t id) { return runtime::Hdf5Handle(checked(id)); }

/// Runs the action, and has the message of any Hdf5Failure open with `subject`.
template <class Action>
auto about(const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const Hdf5Failure& failure) {
    throw InputError(subject + ' ' + failure.obstacle());
  }
}

/// What opens a message about a dataset: "a.h5: dataset /outcome".
std::string dataset_subject(const std::filesystem::path& file, const std::string& path);

/// Opens for reading, or throws InputError with the cause and the remedy.
runtime::Hdf5Handle open_hdf5_file(const std::filesystem::path& path);

/// The path of the file that holds the object, which a link may have led to.
std::filesystem::path file_of(hid_t object);

/// The file that holds a dataset, for reading with pread.
struct RawFile {
  int descriptor = -1;
  std::uint64_t bytes = 0;
  std::uint64_t base = 0;        ///< Addresses count from here, past any user block.
  bool has_usual_sizes = false;  ///< Its addresses and lengths have 8 bytes.
};
RawFile raw_file_of(hid_t dataset);

bool has_attribute(hid_t object, const std::string& name);

/// For an attribute by which pandas or `import` marks a group. Neither writes attributes of the
/// types that only a newer libhdf5 knows, so a sound group that has one is not theirs.
bool has_writers_mark(hid_t group, const std::string& name);

/// Empty if the attribute is absent, or holds no strings.
std::vector<std::string> texts_attribute(hid_t object, const std::string& name);

/// Empty if the attribute is absent, or is not one string.
std::string text_attribute(hid_t object, const std::string& name);

struct NumberAttribute {
  std::vector<double> values;  ///< Empty if it is absent. NaN for a string that spells no number.
  bool is_float = false;
  bool is_float32 = false;

  [[nodiscard]] double first_or(double absent) const { return values.empty() ? absent : values[0]; }
};
NumberAttribute number_attribute(hid_t object, const std::string& name);

/// The name that one of libhdf5's getters gives when it is asked for the size and then the text.
template <class Getter>
std::string name_from(const Getter& get) {
  std::string name(checked(get(nullptr, 0)), '\0');
  checked(get(name.data(), name.size() + 1));
  return name;
}

/// Takes a name that libhdf5 allocated.
std::string take_name(char* name);

}  // namespace calsweep::input
