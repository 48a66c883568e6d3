// A table of Arrow arrays, in memory or in a file, and the source that reads one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "input/formats/arrow/c_interface.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// Consecutive rows of some of a table's fields.
struct Records {
  std::shared_ptr<const ArrowArray> array;  ///< A struct array; null after a piece's last rows.
  std::vector<const ArrowArray*> fields;    ///< Those of its children that were asked for.
};

/// Gives a piece's records in order.
using PieceReader = std::function<Records()>;

/// Its pieces, such as row groups, can be read at once by different threads.
class ArrowTable {
 public:
  virtual ~ArrowTable() = default;

  /// `fields` rise. No records have more than `batch_rows` unless they are stored so.
  [[nodiscard]] virtual PieceReader open_piece(std::size_t piece, std::span<const int> fields,
                                               std::size_t batch_rows) const = 0;
  /// The most memory that one reader of these fields and its records hold.
  [[nodiscard]] virtual std::size_t reader_bytes(std::span<const int> fields) const = 0;

  std::string name;
  bool is_in_memory = false;
  Owned<ArrowSchema> schema;
  std::vector<std::uint64_t> piece_rows;
  std::vector<std::string> warnings;
};

std::unique_ptr<Source> open_arrow_source(std::shared_ptr<const ArrowTable> table,
                                          const InputSettings& settings);

}  // namespace calsweep::input
