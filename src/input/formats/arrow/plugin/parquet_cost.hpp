// The memory that reading a column of a Parquet file takes.
#pragma once

#include <parquet/arrow/reader.h>

#include <cstddef>

namespace calsweep::input {

inline constexpr std::size_t kStreamBufferBytes = 64 << 10;

struct LeafCost {
  std::size_t page_bytes = 0;  ///< With the dictionary.
  std::size_t row_bytes = 0;
};

/// The footer does not give the size of pages, so the first ones of the largest chunk are read.
LeafCost leaf_cost(const parquet::arrow::FileReader& file, int leaf);

}  // namespace calsweep::input
