// The rows and sizes of an IPC file's batches, which Arrow tells only by unpacking them.
// A capped memory pool could stop at a batch that is too large, but not say what it needs.
#pragma once

#include <arrow/ipc/message.h>
#include <arrow/type_fwd.h>

#include "input/formats/arrow/plugin/readers.hpp"

namespace calsweep::input {

/// The headers of the messages, without their bodies.
class IpcIndex {
 public:
  /// Arrow's own error for a file that is cut short is about streams.
  static void require_footer(const ArrowInput& input);
  /// Arrow must have opened the file, and so verified its footer.
  static IpcIndex of_file(const ArrowInput& input);
  static IpcIndex of_stream(const ArrowInput& input);

  [[nodiscard]] std::vector<std::int64_t> batch_rows() const;
  /// Of these fields in the batch where they are largest, both packed and unpacked.
  [[nodiscard]] std::size_t batch_bytes(const arrow::Schema& schema,
                                        std::span<const int> fields) const;
  [[nodiscard]] std::size_t largest_body_bytes() const;
  /// Of those that are held at once.
  [[nodiscard]] std::size_t dictionary_bytes() const;

  bool has_end_marker = false;

 private:
  struct Header {
    std::unique_ptr<arrow::ipc::Message> message;
    std::int64_t body = 0;  ///< Where it starts in the file.
  };

  explicit IpcIndex(ArrowInput input) : input_(std::move(input)) {}
  /// Returns where the next message starts.
  std::int64_t add_message(std::int64_t start);

  ArrowInput input_;
  std::vector<Header> batches_;
  std::vector<Header> dictionaries_;
};

}  // namespace calsweep::input
