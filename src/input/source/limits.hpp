// The limits on input. docs/input.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace calsweep::input {

inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxLabelBytes = std::size_t{64} << 10;
inline constexpr std::size_t kMaxColumns = 20'000;
/// Cells, the absent ones too, in one block of a text file.
inline constexpr std::size_t kMaxBlockCells = 8'000'000;
inline constexpr std::size_t kMaxNesting = 64;
inline constexpr std::size_t kMaxObjects = 200'000;  ///< Groups and datasets in an HDF5 file.
inline constexpr std::size_t kMaxChunkBytes = std::size_t{1} << 30;
inline constexpr std::uint64_t kMaxRows = 1'000'000'000'000;
inline constexpr std::uint64_t kMaxCount = 10'000'000'000;  ///< The forecasts in one counted row.

/// Of weights above 0. The ratio of any two is then a double.
inline constexpr double kLeastWeight = 1e-100, kGreatestWeight = 1e100;

}  // namespace calsweep::input
