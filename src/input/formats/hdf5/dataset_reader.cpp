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
  lengths_ = shape_.extent.empty() ? std::vector{shape_.rows, shape_.width} : shape_.extent;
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
  Corner extent = {1, 1};
  checked(H5Pget_chunk(creation, H5S_MAX_RANK, extent.data()));
  if (shape_.transposed) std::swap(extent[0], extent[1]);
  UInt128 bytes = stored_row_bytes() / shape_.width;
  chunk_bytes_ = bytes;
  for (std::size_t axis = 0; axis < lengths_.size(); ++axis) {
    const std::uint64_t own = chunk_lengths_.emplace_back(std::max<hsize_t>(1, extent[axis]));
    const std::uint64_t across = axis == 0 ? 1 : (lengths_[axis] + own - 1) / own;
    chunks_in_slab_ *= across;
    chunk_bytes_ *= own;
    chunk_rows_ *= axis == 0 ? own : std::max<std::uint64_t>(lengths_[axis], 1);
    bytes = std::min<UInt128>(bytes * (own * across), UINT64_MAX);
  }
  if (bytes > kMaxChunkBytes) {
    throw InputError(
        fmt::format("{} has chunks of {} bytes, and the limit is {}. Write it with smaller chunks.",
                    subject_, bytes, kMaxChunkBytes));
  }
  slab_bytes_ = bytes;
  chunk_rows_ /= shape_.width;
  filters_ = filters_of(creation);
  unsigned options = 0;
  checked(H5Pget_chunk_opts(creation, &options));
  if (!string_offsets_.empty()) {  // Only libhdf5 can fill in strings that were never written.
    hsize_t written = 0;
    checked(H5Dget_num_chunks(id(), owned(H5Dget_space(id())).get(), &written));
    is_raw_readable = UInt128{written} * chunk_rows_ >= UInt128{shape_.rows} * chunks_in_slab_;
  }
  if (is_raw_readable && options == 0 && std::ranges::all_of(filters_, is_own_filter)) {
    method_ = Method::chunks;
    return;
  }
  std::ranges::for_each(filters_, provide_filter);
  // Without a cache that holds one row of chunks, libhdf5 would decode them again for each batch.
  const runtime::Hdf5Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(access.get(), 1021 + 10 * chunks_in_slab_, 2 * slab_bytes_ + (1 << 20), 1);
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
    return load_slab(first / chunk_rows_, scratch)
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

std::span<const char> DatasetReader::load_slab(std::uint64_t number, Scratch& scratch) const {
  if (!scratch.chunk.empty() && scratch.chunk_number == number) return scratch.chunk;
  scratch.chunk = {};
  scratch.chunk_number = number;
  const std::uint64_t first = number * chunk_rows_;
  const bool is_one_chunk =
      chunk_bytes_ == chunk_rows_ * stored_row_bytes() && chunks_in_slab_ == 1;
  const std::span<char> slab = scratch.slab.take(is_one_chunk ? 0 : slab_bytes_);
  for (std::uint64_t at = 0; at < chunks_in_slab_; ++at) {
    Corner corner = {};
    corner[shape_.transposed ? 1 : 0] = number * chunk_lengths_[0];
    for (std::uint64_t axis = lengths_.size(), rest = at; axis-- > 1 && rest > 0;) {
      const std::uint64_t across = (lengths_[axis] - 1) / chunk_lengths_[axis] + 1;
      corner[axis] = rest % across * chunk_lengths_[axis];
      rest /= across;
    }
    const std::span<const char> chunk = load_chunk(corner, scratch);
    if (chunk.empty()) {  // libhdf5 gives the fill value.
      if (!string_offsets_.empty()) refuse_damaged(first, "a chunk is not in its index");
      std::ranges::for_each(filters_, [](const Filter& filter) {
        const Hdf5Lock lock;
        provide_filter(filter);
      });
      const std::size_t rows = std::min(chunk_rows_, shape_.rows - first);
      const std::span<char> filled = scratch.slab.take(rows * row_bytes());
      read_with_library(first, rows, scratch, filled);
      return scratch.chunk = filled;
    }
    if (is_one_chunk) return scratch.chunk = chunk;
    place_in_slab(chunk, corner, slab);
  }
  return scratch.chunk = slab;
}

void DatasetReader::place_in_slab(std::span<const char> chunk, const Corner& corner,
                                  std::span<char> slab) const {
  const std::size_t last = lengths_.size() - 1, value_bytes = stored_row_bytes() / shape_.width;
  const std::uint64_t start = last == 1 && shape_.transposed ? 0 : corner[last];
  const std::size_t run_bytes = chunk_lengths_[last] * value_bytes;
  const std::size_t used_bytes = std::min(run_bytes, (lengths_[last] - start) * value_bytes);
  std::vector<std::uint64_t> index(last);
  for (std::size_t from = 0; from < chunk.size(); from += run_bytes) {
    std::uint64_t cell = index[0];
    bool is_inside = true;
    for (std::size_t axis = 1; axis < last; ++axis) {
      is_inside &= corner[axis] + index[axis] < lengths_[axis];
      cell = cell * lengths_[axis] + corner[axis] + index[axis];
    }
    if (is_inside)
      std::memcpy(&slab[(cell * lengths_[last] + start) * value_bytes], &chunk[from], used_bytes);
    for (std::size_t axis = last; axis-- > 0 && ++index[axis] == chunk_lengths_[axis];)
      index[axis] = 0;
  }
}

std::span<const char> DatasetReader::load_chunk(const Corner& corner, Scratch& scratch) const {
  const std::uint64_t first = scratch.chunk_number * chunk_rows_;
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
  if (stored.empty()) return {};
  const auto decoded = undo_filters(filters_, skipped, stored, chunk_bytes_, scratch.chunk_buffers);
  if (!decoded) refuse_damaged(first, "a chunk fails to decompress, or fails its checksum");
  return *decoded;
}

std::uint64_t DatasetReader::choose_box(std::uint64_t first, std::uint64_t most, Corner& start,
                                        Corner& extent) const {
  // A box is whole along the last dimensions, partial along one, and of length 1 before that.
  std::uint64_t cell = first * shape_.width, cells = 1;
  bool is_whole = true;
  for (std::size_t axis = lengths_.size(); axis-- > 0; cell /= lengths_[axis]) {
    start[axis] = cell % lengths_[axis];
    extent[axis] =
        is_whole ? std::min<hsize_t>(lengths_[axis] - start[axis], most * shape_.width / cells) : 1;
    is_whole &= extent[axis] == lengths_[axis];
    cells *= extent[axis];
  }
  if (shape_.transposed) std::swap(start[0], start[1]), std::swap(extent[0], extent[1]);
  return cells / shape_.width;
}

void DatasetReader::read_with_library(std::uint64_t first, std::size_t count, Scratch& scratch,
                                      std::span<char> out) const {
  const bool reorder = shape_.transposed && shape_.width > 1;
  const std::span<char> target = reorder ? scratch.chunk_buffers[0].take(out.size()) : out;
  std::ranges::fill(target, 0);  // libhdf5 leaves unwritten rows alone if there is no fill value.
  for (std::uint64_t done = 0, taken = 0; done < count; done += taken) {
    Corner start = {}, extent = {};
    taken = choose_box(first + done, count - done, start, extent);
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
        H5Dread(id(), type_.get(), in_memory.get(), in_file.get(), transfer.get(),
                &target[done * row_bytes()]) < 0) {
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

void sample_text(hid_t file, const StoredColumn& stored, ColumnInfo& column) {
  if (column.type != "text" || !column.obstacle.empty()) return;
  const std::size_t rows = std::clamp<std::size_t>((1 << 16) / stored.bytes, 1, 1000);
  try {
    const std::vector<std::string> first = read_labels(file, stored, rows, nullptr);
    learn_from_sample(column, std::vector<std::string_view>(first.begin(), first.end()));
  } catch (const InputError&) {
    column.kind = ColumnKind::text;  // `select` explains it, if the column is wanted.
  }
}

}  // namespace calsweep::input
