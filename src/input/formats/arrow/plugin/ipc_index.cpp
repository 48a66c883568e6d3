#include "input/formats/arrow/plugin/ipc_index.hpp"

#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/type.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace calsweep::input {
namespace {

template <class Number>
Number number_at(const std::uint8_t* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

void require_inside(const ArrowInput& input, std::int64_t start, std::int64_t count) {
  if (start < 0 || count < 0 || count > checked(input->GetSize()) - start) {
    throw std::runtime_error("it ends in the middle of a batch");
  }
}

std::shared_ptr<arrow::Buffer> bytes_at(const ArrowInput& input, std::int64_t start,
                                        std::int64_t count) {
  require_inside(input, start, count);
  return checked(input->ReadAt(start, count));
}

template <class Number>
Number number_at(const ArrowInput& input, std::int64_t start) {
  return number_at<Number>(bytes_at(input, start, sizeof(Number))->data());
}

/// A FlatBuffers table that Arrow has verified. Members go by their places in Arrow's format/*.fbs.
class FlatTable {
 public:
  explicit FlatTable(const void* start) : start_(static_cast<const std::uint8_t*>(start)) {
    if (start == nullptr) throw std::runtime_error("a batch has no header");
  }

  [[nodiscard]] bool has(int member) const { return place_of(member) != nullptr; }
  template <class Number>
  [[nodiscard]] Number number(int member) const {
    return has(member) ? number_at<Number>(place_of(member)) : 0;
  }
  [[nodiscard]] FlatTable table(int member) const { return FlatTable(target_of(member)); }
  /// A vector of structs of `words` 64-bit words each.
  [[nodiscard]] std::vector<std::int64_t> words(int member, std::size_t words) const {
    const std::uint8_t* const vector = target_of(member);
    std::vector<std::int64_t> all(vector != nullptr ? words * number_at<std::uint32_t>(vector) : 0);
    if (!all.empty()) std::memcpy(all.data(), vector + 4, all.size() * sizeof all[0]);
    return all;
  }

 private:
  [[nodiscard]] const std::uint8_t* place_of(int member) const {
    const std::uint8_t* const places = start_ - number_at<std::int32_t>(start_);
    const int slot = 4 + 2 * member;
    const int place =
        slot < number_at<std::uint16_t>(places) ? number_at<std::uint16_t>(places + slot) : 0;
    return place != 0 ? start_ + place : nullptr;
  }
  [[nodiscard]] const std::uint8_t* target_of(int member) const {
    return has(member) ? place_of(member) + number<std::uint32_t>(member) : nullptr;
  }

  const std::uint8_t* start_;
};

enum FooterMember { kDictionaryBlocks = 2, kBatchBlocks = 3 };
enum BatchMember { kLength = 0, kBuffers = 2, kCompression = 3, kViewBufferCounts = 4 };
enum DictionaryMember { kDictionaryId = 0, kDictionaryBatch = 1, kIsDelta = 2 };

/// Walks the buffers of one batch.
class BufferWalk {
 public:
  BufferWalk(const ArrowInput& input, const FlatTable& batch, std::int64_t body)
      : input_(input),
        body_(body),
        is_packed_(batch.has(kCompression)),
        spans_(batch.words(kBuffers, 2)),
        view_counts_(batch.words(kViewBufferCounts, 1)) {}

  /// Passes the buffers of a field, and returns how many they are.
  std::size_t count_of(const arrow::DataType& type) {
    if (type.id() == arrow::Type::EXTENSION) {
      return count_of(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    }
    const arrow::DataTypeLayout layout = type.layout();
    std::size_t count = std::ranges::count_if(layout.buffers, [](const auto& buffer) {
      return buffer.kind != arrow::DataTypeLayout::ALWAYS_NULL;
    });
    if (layout.variadic_spec && views_ < view_counts_.size()) count += view_counts_[views_++];
    for (const auto& child : type.fields()) count += count_of(*child->type());
    return count;
  }

  /// A packed buffer starts with its unpacked size, or with -1 if packing did not pay.
  [[nodiscard]] std::size_t bytes_of(std::size_t first, std::size_t end) const {
    std::size_t bytes = 0;
    for (std::size_t at = first; at < std::min(end, spans_.size() / 2); ++at) {
      const std::uint64_t start = spans_[2 * at];
      const std::int64_t stored = spans_[2 * at + 1];
      bytes += sane(stored);
      if (is_packed_ && stored >= 8) bytes += sane(number_at<std::int64_t>(input_, body_ + start));
    }
    return bytes;
  }

 private:
  static std::size_t sane(std::int64_t bytes) {
    if (bytes < -1 || bytes > std::int64_t{1} << 40)
      throw std::runtime_error("a buffer has an impossible size");
    return std::max<std::int64_t>(bytes, 0);
  }

  const ArrowInput& input_;
  std::int64_t body_;
  bool is_packed_;
  std::vector<std::int64_t> spans_;
  std::vector<std::int64_t> view_counts_;
  std::size_t views_ = 0;
};

}  // namespace

void IpcIndex::require_footer(const ArrowInput& input) {
  if (bytes_at(input, checked(input->GetSize()) - 6, 6)->ToString() != "ARROW1") {
    throw std::runtime_error("it ends before its footer");
  }
}

// A file ends with its footer, the footer's length, and six letters.
IpcIndex IpcIndex::of_file(const ArrowInput& input) {
  const std::int64_t footer_end = checked(input->GetSize()) - 10;
  const auto length = number_at<std::int32_t>(input, footer_end);
  const auto bytes = bytes_at(input, footer_end - length, length);
  const FlatTable footer(bytes->data() + number_at<std::uint32_t>(bytes->data()));
  IpcIndex index(input);
  for (const int member : {kDictionaryBlocks, kBatchBlocks}) {
    const std::vector<std::int64_t> blocks = footer.words(member, 3);
    for (std::size_t at = 0; at < blocks.size(); at += 3) index.add_message(blocks[at]);
  }
  return index;
}

IpcIndex IpcIndex::of_stream(const ArrowInput& input) {
  const std::int64_t size = checked(input->GetSize());
  IpcIndex index(input);
  std::int64_t start = 0;
  while (start < size && !index.has_end_marker) start = index.add_message(start);
  if (start < size) throw std::runtime_error("more follows the end of its stream");
  return index;
}

// A message is -1 (not before Arrow 0.15), its header's length, the header, and the body.
std::int64_t IpcIndex::add_message(std::int64_t start) {
  if (number_at<std::int32_t>(input_, start) == -1) start += 4;
  const auto length = number_at<std::int32_t>(input_, start);
  const std::int64_t body = start + 4 + length;
  has_end_marker = length == 0;
  if (has_end_marker) return body;
  auto message = checked(arrow::ipc::Message::Open(bytes_at(input_, start + 4, length), nullptr));
  const std::int64_t body_bytes = message->body_length();
  require_inside(input_, body, body_bytes);
  const arrow::ipc::MessageType type = message->type();
  if (type == arrow::ipc::MessageType::RECORD_BATCH) {
    batches_.push_back({std::move(message), body});
  } else if (type == arrow::ipc::MessageType::DICTIONARY_BATCH) {
    dictionaries_.push_back({std::move(message), body});
  }
  return body + body_bytes;
}

std::vector<std::int64_t> IpcIndex::batch_rows() const {
  std::vector<std::int64_t> rows;
  rows.reserve(batches_.size());
  for (const Header& batch : batches_) {
    rows.push_back(FlatTable(batch.message->header()).number<std::int64_t>(kLength));
  }
  return rows;
}

std::size_t IpcIndex::batch_bytes(const arrow::Schema& schema, std::span<const int> fields) const {
  std::size_t most = 0;
  for (const Header& batch : batches_) {
    BufferWalk buffers(input_, FlatTable(batch.message->header()), batch.body);
    std::size_t bytes = 0;
    std::size_t first = 0;
    for (int field = 0; field <= fields.back(); ++field) {
      const std::size_t end = first + buffers.count_of(*schema.field(field)->type());
      if (std::ranges::binary_search(fields, field)) bytes += buffers.bytes_of(first, end);
      first = end;
    }
    most = std::max(most, bytes);
  }
  return most;
}

std::size_t IpcIndex::largest_body_bytes() const {
  std::int64_t most = 0;
  for (const Header& batch : batches_) most = std::max(most, batch.message->body_length());
  return most;
}

// A stream may add to a dictionary, which Arrow then copies, or replace it.
std::size_t IpcIndex::dictionary_bytes() const {
  std::map<std::int64_t, std::size_t> held;
  std::size_t total = 0;
  std::size_t most = 0;
  for (const Header& header : dictionaries_) {
    const FlatTable dictionary(header.message->header());
    std::size_t& own = held[dictionary.number<std::int64_t>(kDictionaryId)];
    const std::size_t before = own;
    if (dictionary.number<std::uint8_t>(kIsDelta) == 0) own = 0;
    own +=
        BufferWalk(input_, dictionary.table(kDictionaryBatch), header.body).bytes_of(0, SIZE_MAX);
    most = std::max(most, total + own);
    total += own - before;
  }
  return most;
}

}  // namespace calsweep::input
