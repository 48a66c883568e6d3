// The plug-in's readers, and what they share.
#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <parquet/exception.h>

#include <memory>
#include <stdexcept>

#include "input/formats/arrow/plugin/arrow_file.hpp"

namespace calsweep::input {

using ArrowInput = std::shared_ptr<arrow::io::RandomAccessFile>;

std::unique_ptr<ArrowFile> open_parquet(const ArrowInput& input);
std::unique_ptr<ArrowFile> open_ipc_file(const ArrowInput& input);
std::unique_ptr<ArrowFile> open_ipc_stream(const ArrowInput& input);

inline void check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw parquet::ParquetStatusException(status);  // As Parquet's own.
  if (status.IsNotImplemented()) throw std::domain_error(status.message());
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace calsweep::input
