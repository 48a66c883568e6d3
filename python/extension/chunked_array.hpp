// Arrow arrays whose buffers belong to others, to be put side by side and streamed without a copy.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "input/formats/arrow/c_interface.hpp"

namespace calsweep::python {

/// Keeps alive what the pointers beside it point to.
using Owner = std::shared_ptr<const void>;

struct ArrowType {
  std::string format;
  std::string name{};
  const char* metadata = nullptr;
  std::int64_t flags = ARROW_FLAG_NULLABLE;
  std::vector<ArrowType> children{};
  std::vector<ArrowType> dictionary{};  ///< At most one.
  Owner owner{};
};

struct ArrowChunk {
  std::int64_t length = 0;
  std::int64_t null_count = 0;  ///< -1 if it is not known.
  std::int64_t offset = 0;
  std::vector<const void*> buffers{};
  std::vector<ArrowChunk> children{};
  std::vector<ArrowChunk> dictionary{};  ///< At most one.
  Owner owner{};
};

struct ChunkedArray {
  [[nodiscard]] std::int64_t length() const;

  ArrowType type;
  std::vector<ArrowChunk> chunks;
};

using NamedArrays = std::vector<std::pair<std::string, ChunkedArray>>;

/// These take over their arguments. They throw InputError.
ChunkedArray import_stream(ArrowArrayStream* stream);
ChunkedArray import_array(ArrowSchema* schema, ArrowArray* array);

void export_stream(ChunkedArray array, ArrowArrayStream& out);

/// The fields of a table. Throws InputError for anything else.
NamedArrays columns_of(const ChunkedArray& table);
/// A table of columns of one length, in chunks that end wherever one of theirs does.
ChunkedArray table_of(const NamedArrays& columns);

}  // namespace calsweep::python
