#include "input/formats/arrow/memory_table.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "input/formats/arrow/arrow_table.hpp"

namespace calsweep::input {
namespace {

class MemoryTable final : public ArrowTable {
 public:
  MemoryTable(ArrowArrayStream& stream, std::string table_name) {
    name = std::move(table_name);
    is_in_memory = true;
    if (stream.release == nullptr) {
      throw InputError(fmt::format("{} is a stream that was already read. Make it again.", name));
    }
    const auto check = [&](int status) {
      if (status == 0) return;
      const char* const reason = stream.get_last_error(&stream);
      throw InputError(fmt::format("{} could not be read: {}", name,
                                   reason != nullptr ? reason : std::strerror(status)));
    };
    check(stream.get_schema(&stream, &schema));
    if (std::string_view(schema.format) != "+s") {
      throw InputError(fmt::format("{} is one column. Give a table of named columns.", name));
    }
    while (true) {
      const auto batch = std::make_shared<Owned<ArrowArray>>();
      check(stream.get_next(&stream, batch.get()));
      if (batch->release == nullptr) break;
      piece_rows.push_back(batch->length);
      batches_.push_back(batch);
    }
  }

  [[nodiscard]] PieceReader open_piece(std::size_t piece, std::span<const int> fields,
                                       std::size_t) const override {
    Records records = {batches_[piece], {}};
    for (const int field : fields) records.fields.push_back(records.array->children[field]);
    return [records]() mutable { return std::exchange(records, {}); };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int>) const override { return 0; }

 private:
  std::vector<std::shared_ptr<const ArrowArray>> batches_;
};

}  // namespace

std::shared_ptr<const ArrowTable> table_of_stream(ArrowArrayStream* stream, std::string name) {
  Owned<ArrowArrayStream> owned(stream);
  return std::make_shared<const MemoryTable>(owned, std::move(name));
}

}  // namespace calsweep::input
