#include "results/files/hdf5_writer.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "results/files/write_error.hpp"

namespace calsweep::results {

void prepare_hdf5() {
  H5dont_atexit();
  runtime::silence_hdf5_errors();
}

std::optional<std::string> read_root_attribute(const std::filesystem::path& path,
                                               const char* name) {
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;  // A pipe would never open.
  prepare_hdf5();
  const runtime::Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access.get(), false, true);
  const runtime::Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get()));
  const runtime::Hdf5Handle attribute(H5Aopen(file.get(), name, H5P_DEFAULT));
  const runtime::Hdf5Handle space(H5Aget_space(attribute.get()));
  if (H5Sget_simple_extent_npoints(space.get()) != 1) return std::nullopt;
  std::string text(H5Aget_storage_size(attribute.get()), '\0');
  const runtime::Hdf5Handle type = hdf5_text_type(text.size());
  if (H5Aread(attribute.get(), type.get(), text.data()) < 0) return std::nullopt;
  return text;
}

runtime::Hdf5Handle hdf5_text_type(std::size_t bytes) {
  runtime::Hdf5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.get(), std::max<std::size_t>(bytes, 1));
  H5Tset_strpad(type.get(), H5T_STR_NULLPAD);
  H5Tset_cset(type.get(), H5T_CSET_UTF8);
  return type;
}

Hdf5Writer::Hdf5Writer(std::filesystem::path path) : path_(std::move(path)) {
  prepare_hdf5();
  const runtime::Hdf5Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0);
  // No one else knows of the file yet, and many cluster file systems have no locks.
  check(H5Pset_file_locking(access.get(), false, true) >= 0);
  // Values go straight to the file, so a full disk fails their write and not the dataset's closing.
  // After a dataset fails to close, libhdf5 2 crashes on closing the file.
  check(H5Pset_cache(access.get(), 0, 0, 0, 0) >= 0);
  check(H5Pset_sieve_buf_size(access.get(), 0) >= 0);
  const runtime::Hdf5Handle creation = creation_list(H5P_FILE_CREATE);
  file_ = own(H5Fcreate(path_.c_str(), H5F_ACC_EXCL, creation.get(), access.get()));
}

void Hdf5Writer::check(bool succeeded) const {
  if (succeeded) return;
  const bool no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  throw_write_error(path_, no_room ? std::strerror(errno) : runtime::hdf5_error_text());
}

runtime::Hdf5Handle Hdf5Writer::own(hid_t id) const {
  check(id >= 0);
  return runtime::Hdf5Handle(id);
}

runtime::Hdf5Handle Hdf5Writer::creation_list(hid_t kind) const {
  runtime::Hdf5Handle list = own(H5Pcreate(kind));
  check(H5Pset_obj_track_times(list.get(), false) >= 0);
  if (kind != H5P_DATASET_CREATE) {
    check(H5Pset_link_creation_order(list.get(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) >=
          0);
  }
  return list;
}

runtime::Hdf5Handle Hdf5Writer::add_group(const std::string& name) {
  const runtime::Hdf5Handle creation = creation_list(H5P_GROUP_CREATE);
  return own(H5Gcreate2(root(), name.c_str(), H5P_DEFAULT, creation.get(), H5P_DEFAULT));
}

runtime::Hdf5Handle Hdf5Writer::add_dataset(hid_t group, const std::string& name, hid_t type,
                                            const DatasetLayout& layout) {
  const runtime::Hdf5Handle creation = creation_list(H5P_DATASET_CREATE);
  const hsize_t rows = layout.rows;
  const hsize_t chunk_rows = layout.chunk_rows;
  if (chunk_rows > 0) check(H5Pset_chunk(creation.get(), 1, &chunk_rows) >= 0);
  if (layout.gzip_level > 0) {
    check(H5Pset_shuffle(creation.get()) >= 0);
    check(H5Pset_deflate(creation.get(), layout.gzip_level) >= 0);
  }
  const hsize_t most_rows = chunk_rows > 0 ? H5S_UNLIMITED : rows;
  const runtime::Hdf5Handle space = own(H5Screate_simple(1, &rows, &most_rows));
  return own(
      H5Dcreate2(group, name.c_str(), type, space.get(), H5P_DEFAULT, creation.get(), H5P_DEFAULT));
}

void Hdf5Writer::add_scalar(hid_t object, const char* name, hid_t type, const void* value) {
  const runtime::Hdf5Handle space = own(H5Screate(H5S_SCALAR));
  const runtime::Hdf5Handle attribute =
      own(H5Acreate2(object, name, type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.get(), type, value) >= 0);
}

void Hdf5Writer::add_attribute(hid_t object, const char* name, std::string_view text) {
  add_scalar(object, name, hdf5_text_type(text.size()).get(), std::string(text).c_str());
}

void Hdf5Writer::add_attribute(hid_t object, const char* name, std::int64_t number) {
  add_scalar(object, name, H5T_NATIVE_INT64, &number);
}

void Hdf5Writer::write_rows(hid_t dataset, std::uint64_t first, std::uint64_t count,
                            const void* values) {
  if (count == 0) return;
  runtime::silence_hdf5_errors();
  const hsize_t start = first;
  const hsize_t rows = count;
  const hsize_t end = start + rows;
  runtime::Hdf5Handle target = own(H5Dget_space(dataset));
  if (end > static_cast<hsize_t>(H5Sget_simple_extent_npoints(target.get()))) {
    check(H5Dset_extent(dataset, &end) >= 0);
    target = own(H5Dget_space(dataset));
  }
  check(H5Sselect_hyperslab(target.get(), H5S_SELECT_SET, &start, nullptr, &rows, nullptr) >= 0);
  const runtime::Hdf5Handle source = own(H5Screate_simple(1, &rows, nullptr));
  const runtime::Hdf5Handle type = own(H5Dget_type(dataset));
  check(H5Dwrite(dataset, type.get(), source.get(), target.get(), H5P_DEFAULT, values) >= 0);
}

void Hdf5Writer::write_filtered_chunk(hid_t dataset, std::uint64_t first,
                                      std::span<const std::byte> bytes) {
  runtime::silence_hdf5_errors();
  const hsize_t start = first;
  check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &start, bytes.size(), bytes.data()) >= 0);
}

void Hdf5Writer::close(runtime::Hdf5Handle& object) {
  runtime::silence_hdf5_errors();
  check(object.close());
}

}  // namespace calsweep::results
