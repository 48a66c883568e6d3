#include "input/formats/hdf5/dataset_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/printable.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

void* allocate_string(std::size_t bytes, void* arena) noexcept {
  if (bytes > kMaxRowBytes) return nullptr;
  try {
    return static_cast<std::pmr::memory_resource*>(arena)->allocate(bytes + 1, sizeof(void*));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace

DatasetReader::DatasetReader(hid_t file, DatasetShape shape, std::string subject,
                             StorageFindings* findings)
    : shape_(std::move(shape)), subject_(std::move(subject)) {
  about(subject_, [&] {
    dataset_ = owned(H5Dopen2(file, shape_.path.c_str(), H5P_DEFAULT));
    type_ = owned(H5Dget_type(id()));
    element_bytes_ = H5Tget_size(type_.get());
    const runtime::Hdf5Handle creation = owned(H5Dget_create_plist(id()));
    file_ = raw_file_of(id());
    const auto offsets = string_offsets(type_.get());
    const bool is_raw_readable = offsets && (offsets->empty() || file_.has_usual_sizes) &&
                                 (!shape_.transposed || shape_.width == 1);
    if (is_raw_readable) string_offsets_ = *offsets;
    const H5D_layout_t layout = checked(H5Pget_layout(creation.get()));
    if (layout == H5D_CONTIGUOUS && is_raw_readable) choose_contiguous(creation.get());
    if (layout == H5D_CHUNKED) choose_chunks(file, creation.get(), is_raw_readable);
    if (findings != nullptr) check_storage(id(), subject_, *findings);
  });
}

void DatasetReader::choose_contiguous(hid_t creation) {
  if (shape_.rows == 0 || H5Pget_external_count(creation) > 0 || H5Dget_storage_size(id()) == 0)
    return;
  address_ = H5Dget_offset(id());
  const UInt128 bytes = UInt128{shape_.rows} * stored_row_bytes();
  if (bytes != H5Dget_storage_size(id()) || address_ + bytes > file_.bytes) {
    throw Hdf5Failure("its shape does not fit the bytes that the file holds for it");
  }
  method_ = Method::contiguous;
}

void DatasetReader::choose_chunks(hid_t file, hid_t creation, bool is_raw_readable) {
  std::array<hsize_t, 2> extent = {1, 1};
  checked(H5Pget_chunk(creation, 2, extent.data()));
  chunk_rows_ = std::max<hsize_t>(1, extent[shape_.transposed ? 1 : 0]);
  const hsize_t chunk_width = std::max<hsize_t>(1, extent[shape_.transposed ? 0 : 1]);
  const std::uint64_t across = (shape_.width + chunk_width - 1) / chunk_width;
  const UInt128 bytes =
      UInt128{chunk_rows_} * chunk_width * across * (stored_row_bytes() / shape_.width);
  if (bytes > kMaxChunkBytes) {
    throw InputError(
        fmt::format("{} has chunks of {} bytes, and the limit is {}. Write it with smaller chunks.",
                    subject_, bytes, kMaxChunkBytes));
  }
  chunk_bytes_ = bytes;
  filters_ = filters_of(creation);
  unsigned options = 0;
  checked(H5Pget_chunk_opts(creation, &options));
  if (!string_offsets_.empty()) {  // Only libhdf5 can fill in strings that were never written.
    hsize_t written = 0;
    checked(H5Dget_num_chunks(id(), owned(H5Dget_space(id())).get(), &written));
    is_raw_readable = UInt128{written} * chunk_rows_ >= shape_.rows;
  }
  if (is_raw_readable && options == 0 && chunk_width == shape_.width &&
      std::ranges::all_of(filters_, is_own_filter)) {
    method_ = Method::chunks;
    return;
  }
  std::ranges::for_each(filters_, provide_filter);
  // Without a cache that holds one row of chunks, libhdf5 would decode them again for each batch.
  const runtime::Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(access.get(), 1021 + 10 * across, 2 * chunk_bytes_ + (1 << 20), 1);
  dataset_ = runtime::Hdf5Handle();
  dataset_ = owned(H5Dopen2(file, shape_.path.c_str(), access.get()));
}

std::span<const char> DatasetReader::read(std::uint64_t first, std::size_t count,
                                          Scratch& scratch) const {
  if (method_ != Method::library && string_offsets_.empty())
    return read_stored(first, count, scratch);
  const std::span<char> out = scratch.rows.take(count * row_bytes());
  scratch.strings->release();
  if (method_ == Method::library) {
    read_with_library(first, count, scratch, out);
  } else {
    about(subject_, [&] {
      resolve_strings(file_, string_offsets_, element_bytes_, read_stored(first, count, scratch),
                      out, *scratch.strings);
    });
  }
  return out;
}

std::span<const char> DatasetReader::read_stored(std::uint64_t first, std::size_t count,
                                                 Scratch& scratch) const {
  const std::size_t width = stored_row_bytes();
  if (method_ == Method::chunks && first % chunk_rows_ + count <= chunk_rows_) {
    return load_chunk(first / chunk_rows_, scratch)
        .subspan(first % chunk_rows_ * width, count * width);
  }
  const std::span<char> out = scratch.stored_rows.take(count * width);
  if (method_ == Method::contiguous) {
    read_exactly(file_.descriptor, subject_, address_ + first * width, out);
    return out;
  }
  for (std::size_t done = 0, taken = 0; done < count; done += taken) {
    taken = std::min(count - done, chunk_rows_ - (first + done) % chunk_rows_);
    std::ranges::copy(read_stored(first + done, taken, scratch), out.data() + done * width);
  }
  return out;
}

std::span<const char> DatasetReader::load_chunk(std::uint64_t number, Scratch& scratch) const {
  if (!scratch.chunk.empty() && scratch.chunk_number == number) return scratch.chunk;
  scratch.chunk = {};
  scratch.chunk_number = number;
  const std::uint64_t first = number * chunk_rows_;
  const std::array<hsize_t, 2> corner = {shape_.transposed ? 0 : first,
                                         shape_.transposed ? first : 0};
  std::span<char> stored;
  std::uint32_t skipped = 0;
  {
    const Hdf5Lock lock;
    hsize_t bytes = 0;
    // `check_storage` has made sure that a chunk which is not found was never written.
    if (H5Dget_chunk_storage_size(id(), corner.data(), &bytes) < 0) bytes = 0;
    if (bytes > 2 * chunk_bytes_ + 4096) refuse_damaged(first, "a chunk is larger than it can be");
    stored = scratch.chunk_buffers[0].take(bytes);
#if H5_VERSION_GE(2, 0, 0)
    std::size_t room = bytes;
    const herr_t status = bytes == 0 ? 0
                                     : H5Dread_chunk2(id(), H5P_DEFAULT, corner.data(), &skipped,
                                                      stored.data(), &room);
#else
    const herr_t status =
        bytes == 0 ? 0 : H5Dread_chunk(id(), H5P_DEFAULT, corner.data(), &skipped, stored.data());
#endif
    if (status < 0) refuse_damaged(first, runtime::hdf5_error_text());
  }
  if (stored.empty()) {  // Never written, so libhdf5 gives the fill value.
    if (!string_offsets_.empty()) refuse_damaged(first, "a chunk is not in its index");
    const std::size_t rows = std::min(chunk_rows_, shape_.rows - first);
    const std::span<char> filled = scratch.chunk_buffers[0].take(rows * row_bytes());
    read_with_library(first, rows, scratch, filled);
    return scratch.chunk = filled;
  }
  const auto decoded = undo_filters(filters_, skipped, stored, chunk_bytes_, scratch.chunk_buffers);
  if (!decoded) refuse_damaged(first, "a chunk fails to decompress, or fails its checksum");
  return scratch.chunk = *decoded;
}

void DatasetReader::read_with_library(std::uint64_t first, std::size_t count, Scratch& scratch,
                                      std::span<char> out) const {
  const bool reorder = shape_.transposed && shape_.width > 1;
  const std::span<char> target = reorder ? scratch.chunk_buffers[0].take(out.size()) : out;
  std::ranges::fill(target, 0);  // libhdf5 leaves unwritten rows alone if there is no fill value.
  std::array<hsize_t, 2> start = {first, 0};
  std::array<hsize_t, 2> extent = {count, shape_.width};
  if (shape_.transposed) {
    std::swap(start[0], start[1]);
    std::swap(extent[0], extent[1]);
  }
  {
    const Hdf5Lock lock;
    const runtime::Hdf5Handle in_file(H5Dget_space(id()));
    const runtime::Hdf5Handle in_memory(
        H5Screate_simple(H5Sget_simple_extent_ndims(in_file.get()), extent.data(), nullptr));
    const runtime::Hdf5Handle transfer(H5Pcreate(H5P_DATASET_XFER));
    H5Pset_vlen_mem_manager(
        transfer.get(), allocate_string,
        static_cast<std::pmr::memory_resource*>(scratch.strings.get()), [](void*, void*) {},
        nullptr);
    if (H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                            nullptr) < 0 ||
        H5Dread(id(), type_.get(), in_memory.get(), in_file.get(), transfer.get(), target.data()) <
            0) {
      refuse_damaged(first, runtime::hdf5_error_text());
    }
  }
  for (std::size_t at = 0; reorder && at < count * shape_.width; ++at) {
    const std::size_t from = at % shape_.width * count + at / shape_.width;
    std::memcpy(&out[at * element_bytes_], &target[from * element_bytes_], element_bytes_);
  }
}

void DatasetReader::refuse_damaged(std::uint64_t row, const std::string& cause) const {
  throw InputError(
      fmt::format("{} is damaged at or after row {}: {}. Copy or write the file again.", subject_,
                  row + 1, printable(cause)));
}

std::vector<std::string> read_labels(hid_t file, const StoredColumn& column, std::uint64_t most,
                                     StorageFindings* findings) {
  const std::string subject = dataset_subject(file_of(file), column.dataset.path);
  if (!column.info.obstacle.empty()) {
    throw InputError(fmt::format("{} {}", subject, column.info.obstacle));
  }
  const DatasetReader reader(file, column.dataset, subject, findings);
  const std::size_t rows = std::min(column.dataset.rows, most);
  if (rows * reader.row_bytes() > kMaxChunkBytes) {
    throw InputError(
        fmt::format("{} holds more than {} bytes of labels.", subject, kMaxChunkBytes));
  }
  std::vector<std::string> labels;
  if (rows == 0) return labels;
  DatasetReader::Scratch scratch;
  ValueBuffer buffer;
  const Values values =
      decode_values(column, 0, false, reader.read(0, rows, scratch), reader.row_bytes(), buffer);
  for (std::size_t row = 0; row < rows; ++row) labels.push_back(label_at(values, row, column.info));
  return labels;
}

}  // namespace calsweep::input
