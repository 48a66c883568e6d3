// Strings of variable length, read from HDF5's global heap without libhdf5. Version 1.10 trusts the
// heap's sizes, and so crashes on a damaged one or gives other strings. It also takes twice as long
// or more, and serves one thread at a time.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "input/formats/hdf5/library.hpp"

namespace calsweep::input {

/// Where an element in memory has pointers to strings, in order. Nothing if it has other pointers.
std::optional<std::vector<std::size_t>> string_offsets(hid_t type);

/// How much larger the file's reference to a string is than a pointer.
inline constexpr std::size_t kReferenceExcess = 16 - sizeof(char*);

/// Copies elements as the file stores them to `out`, as libhdf5 would give them: each reference
/// becomes a pointer into `arena`, or null. Throws Hdf5Failure if the heap is damaged.
void resolve_strings(const RawFile& file, std::span<const std::size_t> offsets,
                     std::size_t element_bytes, std::span<const char> stored, std::span<char> out,
                     std::pmr::memory_resource& arena);

}  // namespace calsweep::input
