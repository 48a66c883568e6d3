// A new HDF5 file of 1-D datasets, whose bytes depend only on the calls that wrote it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/hdf5_handle.hpp"

namespace calsweep::results {

struct DatasetLayout {
  std::uint64_t rows = 0;
  std::uint64_t chunk_rows = 0;  ///< 0: contiguous. Chunked datasets can grow.
  int gzip_level = 0;            ///< Above 0: the shuffle filter, then gzip.
};

/// Call it before any other use of libhdf5. It drops the library's exit handler, which crashes on a
/// file that failed to close, as on a full disk.
void prepare_hdf5();

/// The text that `add_attribute` put on a file's root, or nothing if the file is something else.
std::optional<std::string> read_root_attribute(const std::filesystem::path& path, const char* name);

/// Fixed-length UTF-8, padded with zeros.
runtime::Hdf5Handle hdf5_text_type(std::size_t bytes);

/// Every failure throws MachineError. One thread at a time may use it.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(std::filesystem::path path);

  [[nodiscard]] hid_t root() const { return file_.get(); }
  /// Readers list its members in the order in which they were added.
  runtime::Hdf5Handle add_group(const std::string& name);
  runtime::Hdf5Handle add_dataset(hid_t group, const std::string& name, hid_t type,
                                  const DatasetLayout& layout);
  void add_attribute(hid_t object, const char* name, std::string_view text);
  void add_attribute(hid_t object, const char* name, std::int64_t number);

  /// Writes values of the dataset's own type, and grows the dataset if they pass its end.
  void write_rows(hid_t dataset, std::uint64_t first, std::uint64_t count, const void* values);
  /// Writes a chunk that has already been through the dataset's filters.
  void write_filtered_chunk(hid_t dataset, std::uint64_t first, std::span<const std::byte> bytes);

  /// Closes a group or dataset, which writes what the library still holds of it.
  void close(runtime::Hdf5Handle& object);
  /// Call it last, after closing every group and dataset.
  void finish() { close(file_); }

 private:
  void check(bool succeeded) const;
  [[nodiscard]] runtime::Hdf5Handle own(hid_t id) const;
  [[nodiscard]] runtime::Hdf5Handle creation_list(hid_t kind) const;
  void add_scalar(hid_t object, const char* name, hid_t type, const void* value);

  std::filesystem::path path_;
  runtime::Hdf5Handle file_;
};

}  // namespace calsweep::results
