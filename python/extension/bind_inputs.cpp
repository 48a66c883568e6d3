// Tables on their way in, through Arrow's PyCapsule interface.
#include "bindings.hpp"
#include "chunked_array.hpp"
#include "input/formats/arrow/memory_table.hpp"
#include "input/formats/origin.hpp"
#include "input/source/source.hpp"

namespace calsweep::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";

using Buffer = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Buffers = std::vector<std::optional<Buffer>>;

template <class Struct>
Struct* contents_of(const nb::handle& capsule, const char* name) {
  void* const pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<Struct*>(pointer);
}

ChunkedArray array_of_buffers(const std::string& format, std::int64_t length,
                              std::int64_t null_count, const Buffers& buffers,
                              const std::optional<ChunkedArray>& inner) {
  ArrowType type = {.format = format};
  ArrowChunk chunk = {
      .length = length, .null_count = null_count, .owner = std::make_shared<Buffers>(buffers)};
  for (const std::optional<Buffer>& buffer : buffers)
    chunk.buffers.push_back(buffer ? buffer->data() : nullptr);
  if (inner) {
    const bool is_list = format.starts_with('+');
    (is_list ? type.children : type.dictionary).push_back(inner->type);
    (is_list ? chunk.children : chunk.dictionary).push_back(inner->chunks.at(0));
  }
  return {std::move(type), {std::move(chunk)}};
}

nb::capsule stream_of(const ChunkedArray& array) {
  using Stream = input::Owned<ArrowArrayStream>;
  auto stream = std::make_unique<Stream>();
  export_stream(array, *stream);
  return {stream.release(), kStreamCapsule,
          [](void* owned) noexcept { delete static_cast<Stream*>(owned); }};
}

/// A column with an obstacle is refused only if it is used.
input::Origin origin_of_capsule(const nb::handle& capsule, const std::string& name,
                                const std::map<std::string, std::string>& obstacles) {
  input::Origin origin =
      input::origin_of_stream(contents_of<ArrowArrayStream>(capsule, kStreamCapsule), name);
  origin.open = [open = origin.open, obstacles](const input::InputSettings& settings) {
    std::unique_ptr<input::Source> source = open(settings);
    for (input::ColumnInfo& column : source->columns) {
      const auto found = obstacles.find(column.name);
      if (found != obstacles.end() && column.type == "null") column.obstacle = found->second;
    }
    return source;
  };
  return origin;
}

}  // namespace

void bind_inputs(nb::module_& module) {
  using nb::arg;
  nb::class_<ChunkedArray>(module, "Array")
      .def_static("of_buffers", array_of_buffers, arg("format"), arg("length"), arg("null_count"),
                  arg("buffers"), arg("inner") = nb::none())
      .def_static("of_stream",
                  [](const nb::handle& stream) {
                    return import_stream(contents_of<ArrowArrayStream>(stream, kStreamCapsule));
                  })
      .def_static("of_array",
                  [](const nb::handle& schema, const nb::handle& array) {
                    return import_array(contents_of<ArrowSchema>(schema, "arrow_schema"),
                                        contents_of<ArrowArray>(array, "arrow_array"));
                  })
      .def_static("of_columns", table_of)
      .def("columns", columns_of)
      .def("stream", stream_of)
      .def("__len__", &ChunkedArray::length);
  nb::class_<input::Origin>(module, "Origin")
      .def_static(
          "of_path",
          [](const std::filesystem::path& path) { return input::Origins(&path, 1).forecasts; })
      .def_static("of_stream", origin_of_capsule);
}

}  // namespace calsweep::python
