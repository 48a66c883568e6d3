// What the plug-in that links Apache Arrow offers. No type of Arrow's C++ library crosses it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

struct ArrowArray;
struct ArrowSchema;

namespace calsweep::input {

enum class ArrowFormat { parquet, ipc_file, ipc_stream };

/// The functions are those of `ArrowTable`. They throw the library's reason as a std::exception,
/// which is a std::domain_error if the file is sound and the library cannot read it.
class ArrowFile {
 public:
  /// Fills a struct array of the chosen fields, or leaves it released after the piece's last rows.
  using Reader = std::function<void(ArrowArray* out)>;

  virtual ~ArrowFile() = default;

  virtual void export_schema(ArrowSchema* out) const = 0;
  [[nodiscard]] virtual Reader open_piece(std::size_t piece, std::span<const int> fields,
                                          std::size_t batch_rows) const = 0;
  [[nodiscard]] virtual std::size_t reader_bytes(std::span<const int> fields,
                                                 std::size_t batch_rows) const = 0;

  std::vector<std::int64_t> piece_rows;
  bool lacks_end_marker = false;
};

/// The plug-in's one symbol. The caller owns the result.
extern "C" ArrowFile* calsweep_open_arrow_file(const char* path, ArrowFormat format);

}  // namespace calsweep::input
