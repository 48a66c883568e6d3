#include <arrow/io/file.h>
#include <arrow/memory_pool.h>

#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {

ArrowFile* calsweep_open_arrow_file(const char* path, ArrowFormat format) {
  const ArrowInput input =
      checked(arrow::io::ReadableFile::Open(path, arrow::system_memory_pool()));
  const auto open = format == ArrowFormat::parquet    ? open_parquet
                    : format == ArrowFormat::ipc_file ? open_ipc_file
                                                      : open_ipc_stream;
  return open(input).release();
}

}  // namespace calsweep::input
