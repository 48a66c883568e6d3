#include "input/formats/hdf5/storage_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "core/printable.hpp"
#include "input/formats/hdf5/filters.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

namespace fs = std::filesystem;
using Extent = std::array<hsize_t, H5S_MAX_RANK>;

void report_unwritten(const std::string& hole, StorageFindings& findings) {
  if (!findings.accepts_unwritten) {
    throw InputError(hole +
                     " Did its writer stop early? If those rows are meant to hold the fill value, "
                     "pass --unwritten fill.");
  }
  findings.warnings.push_back(hole + " Those rows are read as the fill value.");
}

void check_filters(hid_t creation, const std::string& subject) {
  static const std::map<H5Z_filter_t, const char*> kKnown = {
      {H5Z_FILTER_SZIP, "szip"}, {307, "bzip2"}, {32004, "lz4"},
      {32008, "bitshuffle"},     {32013, "zfp"}, {32026, "blosc2"}};
  for (const Filter& filter : filters_of(creation)) {
    if (provide_filter(filter)) continue;
    throw InputError(fmt::format(
        "{} needs the filter {} ({}), which is not installed. Set HDF5_PLUGIN_PATH to a folder "
        "that has its plugin, or write the file with gzip, lzf, zstd or blosc.",
        subject, kKnown.contains(filter.id) ? kKnown.at(filter.id) : printable(filter.name),
        filter.id));
  }
}

/// A lookup fails alike for a chunk that was never written and for one whose entry in the index is
/// damaged, and libhdf5 1.10 then reads both as fill. So every chunk listed must also be found.
void check_chunks(hid_t dataset, hid_t space, hid_t creation, const std::string& subject,
                  StorageFindings& findings) {
  Extent extent{};
  Extent chunk{};
  const int rank = checked(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  if (checked(H5Pget_chunk(creation, rank, chunk.data())) != rank ||
      std::count(chunk.begin(), chunk.begin() + rank, 0) > 0) {
    throw Hdf5Failure("its chunks do not fit its shape");
  }
  const auto chunks_along = [&](int axis) { return (extent[axis] - 1) / chunk[axis] + 1; };
  hsize_t expected = 1;
  for (int axis = 0; axis < rank; ++axis) expected *= chunks_along(axis);
  hsize_t listed = 0;
  checked(H5Dget_num_chunks(dataset, space, &listed));
  if (listed < expected) {
    report_unwritten(fmt::format("{} has {} of its {} chunks, and the rest were never written.",
                                 subject, listed, expected),
                     findings);
  }
  hsize_t found = 0;
  for (hsize_t number = 0; number < expected && found < listed; ++number) {
    Extent corner{};
    hsize_t rest = number;
    for (int axis = rank; axis-- > 0; rest /= chunks_along(axis)) {
      corner[axis] = rest % chunks_along(axis) * chunk[axis];
    }
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) >= 0 && bytes > 0) ++found;
  }
  if (found < std::min(listed, expected)) {
    throw Hdf5Failure(fmt::format("its index lists {} chunks, but leads to {}", listed, found));
  }
}

/// libhdf5 pads raw files that are too short with zeros.
void check_external(hid_t creation, hsize_t bytes, const std::string& subject,
                    StorageFindings& findings) {
  for (int at = 0; at < checked(H5Pget_external_count(creation)) && bytes > 0; ++at) {
    std::array<char, 4096> name{};
    off_t offset = 0;
    hsize_t size = 0;
    checked(H5Pget_external(creation, at, name.size() - 1, name.data(), &offset, &size));
    size = std::min(size, bytes);
    bytes -= size;
    std::error_code error;
    if (fs::file_size(name.data(), error) < offset + size || error) {
      throw InputError(fmt::format("{} keeps its values in {}, which is missing or too short.",
                                   subject, printable(name.data())));
    }
    findings.files.emplace_back(name.data());
  }
}

/// Looks where libhdf5 does, in its order.
fs::path find_source(const fs::path& name, const fs::path& home, const std::string& subject) {
  if (name == ".") return home;
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  const char* prefix = std::getenv("HDF5_VDS_PREFIX");
  const fs::path prefixed = prefix != nullptr ? prefix / relative : fs::path();
  for (const fs::path& path : {name.is_absolute() ? name : fs::path(), prefixed,
                               home.parent_path() / relative, relative}) {
    if (std::error_code error; fs::is_regular_file(path, error)) return path;
  }
  throw InputError(fmt::format("{} is virtual, and its source {} is missing. Put it beside {}.",
                               subject, printable(name.string()), printable(home.string())));
}

/// Whether the source still has every value that the mapping takes from it.
bool covers(hid_t source, hid_t taken, hssize_t values) {
  const runtime::Hdf5Handle space = owned(H5Dget_space(source));
  if (H5Sget_select_type(taken) == H5S_SEL_ALL) {
    return H5Sget_simple_extent_npoints(space.get()) >= values;
  }
  Extent extent{};
  Extent first{};
  Extent last{};
  checked(H5Sget_simple_extent_dims(space.get(), extent.data(), nullptr));
  checked(H5Sget_select_bounds(taken, first.data(), last.data()));
  for (int axis = 0; axis < H5Sget_simple_extent_ndims(taken); ++axis) {
    if (last[axis] >= extent[axis]) return false;
  }
  return true;
}

void check_virtual(hid_t dataset, hid_t space, hid_t creation, const std::string& subject,
                   StorageFindings& findings, int depth) {
  std::size_t mappings = 0;
  checked(H5Pget_virtual_count(creation, &mappings));
  const runtime::Hdf5Handle mapped = owned(H5Scopy(space));
  H5Sselect_none(mapped.get());
  for (std::size_t at = 0; at < mappings; ++at) {
    const runtime::Hdf5Handle target = owned(H5Pget_virtual_vspace(creation, at));
    const hssize_t values = H5Sget_select_npoints(target.get());
    if (values < 0 || depth > 4 || findings.files.size() > kMaxObjects) {
      throw InputError(
          fmt::format("{} is virtual, with sources that are unlimited or nested too "
                      "deeply to check. Name the source files themselves.",
                      subject));
    }
    const fs::path path = find_source(name_from([&](char* name, std::size_t size) {
                                        return H5Pget_virtual_filename(creation, at, name, size);
                                      }),
                                      file_of(dataset), subject);
    const std::string inner = name_from([&](char* name, std::size_t size) {
      return H5Pget_virtual_dsetname(creation, at, name, size);
    });
    const std::string source_subject =
        fmt::format("{} is virtual. Its source {}", subject, dataset_subject(path, inner));
    const runtime::Hdf5Handle file = open_hdf5_file(path);
    const runtime::Hdf5Handle source = about(
        source_subject, [&] { return owned(H5Dopen2(file.get(), inner.c_str(), H5P_DEFAULT)); });
    if (!covers(source.get(), owned(H5Pget_virtual_srcspace(creation, at)).get(), values)) {
      throw InputError(
          fmt::format("{} is shorter than it was when it was mapped.", source_subject));
    }
    about(source_subject,
          [&] { check_storage(source.get(), source_subject, findings, depth + 1); });
    if (H5Sget_select_type(target.get()) == H5S_SEL_ALL) H5Sselect_all(mapped.get());
    if (H5Sget_select_type(mapped.get()) == H5S_SEL_NONE) {
      H5Sselect_copy(mapped.get(), target.get());
    } else if (H5Sget_select_type(mapped.get()) == H5S_SEL_HYPERSLABS) {
      H5Smodify_select(mapped.get(), H5S_SELECT_OR, target.get());
    }
  }
  const hssize_t holes = H5Sget_simple_extent_npoints(space) - H5Sget_select_npoints(mapped.get());
  if (holes <= 0) return;
  report_unwritten(
      fmt::format("{} is virtual, and {} of its values have no source.", subject, holes), findings);
}

}  // namespace

void check_storage(hid_t dataset, const std::string& subject, StorageFindings& findings,
                   int depth) {
  findings.files.push_back(file_of(dataset));
  const runtime::Hdf5Handle space = owned(H5Dget_space(dataset));
  const runtime::Hdf5Handle creation = owned(H5Dget_create_plist(dataset));
  const hssize_t values = checked(H5Sget_simple_extent_npoints(space.get()));
  if (values == 0) return;
  check_filters(creation.get(), subject);
  const H5D_layout_t layout = checked(H5Pget_layout(creation.get()));
  if (layout == H5D_CHUNKED) {
    check_chunks(dataset, space.get(), creation.get(), subject, findings);
  } else if (layout == H5D_VIRTUAL) {
    check_virtual(dataset, space.get(), creation.get(), subject, findings, depth);
  } else if (checked(H5Pget_external_count(creation.get())) > 0) {
    const std::size_t bytes = H5Tget_size(owned(H5Dget_type(dataset)).get());
    check_external(creation.get(), values * bytes, subject, findings);
  } else if (H5Dget_storage_size(dataset) == 0) {
    report_unwritten(fmt::format("{} was never written.", subject), findings);
  } else if (layout == H5D_CONTIGUOUS &&
             UInt128{H5Dget_offset(dataset)} + H5Dget_storage_size(dataset) >
                 raw_file_of(dataset).bytes) {
    throw Hdf5Failure("its values lie past the end of the file");  // libhdf5 1.10 may give zeros.
  }
}

}  // namespace calsweep::input
