#include "chunked_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <span>

#include "calsweep/error.hpp"
#include "core/contract.hpp"

namespace calsweep::python {
namespace {

using input::Owned;

ArrowType imported(const ArrowSchema& schema, const Owner& owner) {
  ArrowType type = {.format = schema.format,
                    .name = schema.name != nullptr ? schema.name : "",
                    .metadata = schema.metadata,
                    .flags = schema.flags,
                    .owner = owner};
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children))
    type.children.push_back(imported(*child, owner));
  if (schema.dictionary != nullptr) type.dictionary.push_back(imported(*schema.dictionary, owner));
  return type;
}

ArrowChunk imported(const ArrowArray& array, const Owner& owner) {
  ArrowChunk chunk = {.length = array.length,
                      .null_count = array.null_count,
                      .offset = array.offset,
                      .buffers = std::vector(array.buffers, array.buffers + array.n_buffers),
                      .owner = owner};
  for (const ArrowArray* child : std::span(array.children, array.n_children))
    chunk.children.push_back(imported(*child, owner));
  if (array.dictionary != nullptr) chunk.dictionary.push_back(imported(*array.dictionary, owner));
  return chunk;
}

ArrowSchema fields_of(ArrowType& type) {
  ArrowSchema schema{};
  schema.format = type.format.c_str();
  schema.name = type.name.c_str();
  schema.metadata = type.metadata;
  schema.flags = type.flags;
  return schema;
}

ArrowArray fields_of(ArrowChunk& chunk) {
  ArrowArray array{};
  array.length = chunk.length;
  array.null_count = chunk.null_count;
  array.offset = chunk.offset;
  array.n_buffers = std::ssize(chunk.buffers);
  array.buffers = chunk.buffers.data();
  return array;
}

/// A type as an ArrowSchema, or a chunk as an ArrowArray. Each child can outlive its parent.
template <class Node, class Struct>
void export_node(const Node& node, Struct& out) {
  struct Private {
    Node node;
    std::deque<Owned<Struct>> inner{};
    std::vector<Struct*> children{};
  };
  std::unique_ptr<Private> kept(new Private{node});
  const auto export_inner = [&](const Node& inner) {
    Struct& added = kept->inner.emplace_back();
    export_node(inner, added);
    return &added;
  };
  for (const Node& child : node.children) kept->children.push_back(export_inner(child));
  Struct* const dictionary = node.dictionary.empty() ? nullptr : export_inner(node.dictionary[0]);
  out = fields_of(kept->node);
  out.n_children = std::ssize(kept->children);
  out.children = kept->children.data();
  out.dictionary = dictionary;
  out.private_data = kept.release();
  out.release = [](Struct* self) {
    delete static_cast<Private*>(self->private_data);
    self->release = nullptr;
  };
}

struct StreamState {
  /// No exception may pass through the C interface.
  static int call(ArrowArrayStream* stream, const auto& action) {
    try {
      action(*static_cast<StreamState*>(stream->private_data));
      return 0;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
  }

  ChunkedArray array;
  std::size_t next = 0;
};

ArrowChunk slice_of(ArrowChunk chunk, std::int64_t first, std::int64_t length) {
  if (chunk.null_count != 0 && length != chunk.length) chunk.null_count = -1;
  chunk.offset += first;
  chunk.length = length;
  return chunk;
}

/// The row after each chunk of any column, in order and once each.
std::vector<std::int64_t> chunk_ends(const NamedArrays& columns) {
  std::vector<std::int64_t> ends;
  for (const auto& [name, column] : columns) {
    std::int64_t end = 0;
    for (const ArrowChunk& chunk : column.chunks) {
      if (chunk.length > 0) ends.push_back(end += chunk.length);
    }
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  return ends;
}

}  // namespace

std::int64_t ChunkedArray::length() const {
  std::int64_t rows = 0;
  for (const ArrowChunk& chunk : chunks) rows += chunk.length;
  return rows;
}

ChunkedArray import_stream(ArrowArrayStream* stream) {
  Owned<ArrowArrayStream> owned(stream);
  if (owned.release == nullptr)
    throw InputError("An Arrow stream was already read. Make it again.");
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* const reason = owned.get_last_error(&owned);
    throw InputError(fmt::format("An Arrow stream could not be read: {}",
                                 reason != nullptr ? reason : std::strerror(status)));
  };
  const auto schema = std::make_shared<Owned<ArrowSchema>>();
  check(owned.get_schema(&owned, schema.get()));
  ChunkedArray array = {imported(*schema, schema), {}};
  while (true) {
    const auto chunk = std::make_shared<Owned<ArrowArray>>();
    check(owned.get_next(&owned, chunk.get()));
    if (chunk->release == nullptr) return array;
    array.chunks.push_back(imported(*chunk, chunk));
  }
}

ChunkedArray import_array(ArrowSchema* schema, ArrowArray* array) {
  const auto type = std::make_shared<Owned<ArrowSchema>>(schema);
  const auto chunk = std::make_shared<Owned<ArrowArray>>(array);
  return {imported(*type, type), {imported(*chunk, chunk)}};
}

void export_stream(ChunkedArray array, ArrowArrayStream& out) {
  out.private_data = new StreamState{std::move(array)};
  out.get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return StreamState::call(self,
                             [&](StreamState& state) { export_node(state.array.type, *schema); });
  };
  out.get_next = [](ArrowArrayStream* self, ArrowArray* chunk) {
    *chunk = {};
    return StreamState::call(self, [&](StreamState& state) {
      const std::vector<ArrowChunk>& chunks = state.array.chunks;
      if (state.next < chunks.size()) export_node(chunks[state.next++], *chunk);
    });
  };
  out.get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; };
  out.release = [](ArrowArrayStream* self) {
    delete static_cast<StreamState*>(self->private_data);
    self->release = nullptr;
  };
}

NamedArrays columns_of(const ChunkedArray& table) {
  if (table.type.format != "+s")
    throw InputError("The data is one column. Give a table of named columns.");
  NamedArrays columns;
  for (const ArrowType& field : table.type.children) columns.push_back({field.name, {field, {}}});
  for (const ArrowChunk& rows : table.chunks) {
    if (rows.null_count != 0 && rows.buffers[0] != nullptr)
      throw InputError("The data has whole rows that are null. Drop them, or unnest it.");
    for (std::size_t at = 0; at < columns.size(); ++at)
      columns[at].second.chunks.push_back(slice_of(rows.children[at], rows.offset, rows.length));
  }
  return columns;
}

ChunkedArray table_of(const NamedArrays& columns) {
  const std::vector<std::int64_t> ends = chunk_ends(columns);
  ChunkedArray table = {{.format = "+s", .flags = 0}, {}};
  for (std::int64_t begin = 0; const std::int64_t end : ends)
    table.chunks.push_back({.length = end - std::exchange(begin, end), .buffers = {nullptr}});
  for (const auto& [name, column] : columns) {
    expect(column.length() == table.length(), "the columns of a table have one length");
    table.type.children.emplace_back(column.type).name = name;
    auto rows = table.chunks.begin();
    for (const ArrowChunk& chunk : column.chunks) {
      for (std::int64_t taken = 0; taken < chunk.length; taken += rows++->length)
        rows->children.push_back(slice_of(chunk, taken, rows->length));
    }
  }
  return table;
}

}  // namespace calsweep::python
