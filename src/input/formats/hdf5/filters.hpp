// The HDF5 filters that are undone here, outside libhdf5's lock.
#pragma once

#include <hdf5.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/source/input_file.hpp"

namespace calsweep::input {

struct Filter {
  H5Z_filter_t id = 0;
  std::string name;
  std::vector<unsigned> values;
};

/// A dataset's filters in the order that they were applied.
std::vector<Filter> filters_of(hid_t creation);

/// Deflate, shuffle, Fletcher32, LZF, Zstandard and Blosc.
bool is_own_filter(const Filter& filter);

/// Undoes the filters, but for those whose bits are set in `skipped`. The stored bytes are in
/// `buffers[0]`, and the result is in either. Nothing if it is corrupt, or not of `chunk_bytes`.
std::optional<std::span<const char>> undo_filters(std::span<const Filter> filters,
                                                  std::uint32_t skipped,
                                                  std::span<const char> stored,
                                                  std::size_t chunk_bytes,
                                                  std::array<ByteBuffer, 2>& buffers);

/// Whether libhdf5 can undo the filter. If it has no plugin for LZF, Zstandard or Blosc, it is
/// given the decoder here.
bool provide_filter(const Filter& filter);

}  // namespace calsweep::input
