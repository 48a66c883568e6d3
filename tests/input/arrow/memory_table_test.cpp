// Arrays built by hand, for what no writer of files produces: offsets at each level, and misuse.
#include "input/formats/arrow/memory_table.hpp"

#include <cerrno>

#include "input/source/source.hpp"
#include "tests/input/read_back.hpp"

namespace calsweep {
namespace {

using namespace input;

/// An array with its type. The buffers belong to the test.
struct Node {
  const char* name = "";
  const char* format = "";
  std::int64_t length = 0;
  std::int64_t offset = 0;
  std::vector<const void*> buffers = {nullptr};
  std::vector<Node> children = {};
  bool is_coded = false;  ///< Then its one child is its dictionary.
};

/// A stream that gives one array `batches` times, and counts what it has lent.
class Producer {
 public:
  explicit Producer(Node table, int batches = 1) : table_(std::move(table)), batches_(batches) {}

  Origin origin() {
    ArrowArrayStream stream = {
        .get_schema =
            [](ArrowArrayStream* self, ArrowSchema* out) {
              *out = *of(self).schema_of(of(self).table_);
              return of(self).lend(out);
            },
        .get_next =
            [](ArrowArrayStream* self, ArrowArray* out) {
              if (of(self).batches_-- == 0) return of(self).last_status;
              *out = *of(self).array_of(of(self).table_);
              return of(self).lend(out);
            },
        .get_last_error = [](ArrowArrayStream*) { return "the query failed"; },
        .release = nullptr,
        .private_data = nullptr};
    lend(&stream);
    return origin_of_stream(&stream, "The frame");
  }

  int lent = 0;
  int last_status = 0;

 private:
  template <class Struct>
  static Producer& of(Struct* lent_struct) {
    return *static_cast<Producer*>(lent_struct->private_data);
  }
  template <class Struct>
  int lend(Struct* out) {
    ++lent;
    out->private_data = this;
    out->release = [](Struct* self) {
      --of(self).lent;
      self->release = nullptr;
    };
    return 0;
  }
  template <class Kept>
  Kept& keep() {
    return *static_cast<Kept*>(kept_.emplace_back(std::make_shared<Kept>()).get());
  }
  template <class Struct>
  Struct* nest(Node& node, Struct* (Producer::*inner_of)(Node&)) {
    auto& made = keep<Struct>();
    auto& children = keep<std::vector<Struct*>>();
    for (Node& child : node.children) children.push_back((this->*inner_of)(child));
    made.dictionary = node.is_coded ? children[0] : nullptr;
    made.n_children = node.is_coded ? 0 : std::ssize(children);
    made.children = children.data();
    return &made;
  }
  ArrowSchema* schema_of(Node& node) {
    ArrowSchema* const schema = nest(node, &Producer::schema_of);
    schema->name = node.name;
    schema->format = node.format;
    return schema;
  }
  ArrowArray* array_of(Node& node) {
    ArrowArray* const array = nest(node, &Producer::array_of);
    array->length = node.length;
    array->offset = node.offset;
    array->null_count = -1;
    array->n_buffers = std::ssize(node.buffers);
    array->buffers = node.buffers.data();
    return array;
  }

  Node table_;
  int batches_;
  std::vector<std::shared_ptr<void>> kept_;
};

Node table_of(Node column, std::int64_t length, std::int64_t offset = 0) {
  return {"", "+s", length, offset, {nullptr}, {std::move(column)}};
}

std::unique_ptr<Source> first_column(Producer& producer, std::size_t element = 0) {
  std::unique_ptr<Source> source = producer.origin().open(InputSettings({}));
  const ColumnRequest request = {.column = 0, .element = element};
  source->select(std::span(&request, 1));
  return source;
}

std::vector<std::string> labels_in(Node table, std::size_t element = 0) {
  Producer producer(std::move(table));
  const auto source = first_column(producer, element);
  std::vector<std::string> labels;
  source->read(on_threads(1, 2), [&](const ColumnBatch& batch, int) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      labels.push_back(label_at(batch.columns[0], row, source->columns[0]));
    }
  });
  return labels;
}

constexpr std::array<double, 8> kCounting = {0, 1, 2, 3, 4, 5, 6, 7};

TEST(ArrowMemory, OffsetsAddUpThroughStructsAndNulls) {
  const std::uint8_t valid = 0b1110'1111;
  const std::uint8_t outer_valid = 0b1110'1111;
  const Node inner = {"p", "g", 7, 1, {&valid, kCounting.data()}};
  const Node outer = {"outer", "+s", 6, 1, {&outer_valid}, {inner}};
  EXPECT_THAT(labels_in(table_of(outer, 5, 1)), ElementsAre("3", "", "", "6", "7"));
}

TEST(ArrowMemory, BitsStartAtTheirOffset) {
  const std::array<std::uint8_t, 2> bits = {0b1000'0000, 0b10};
  EXPECT_THAT(labels_in(table_of({"b", "b", 3, 7, {nullptr, bits.data()}}, 3)),
              ElementsAre("true", "false", "true"));
}

TEST(ArrowMemory, ADictionaryHasItsOwnOffsetAndNulls) {
  const std::array<std::int32_t, 5> offsets = {0, 1, 3, 3, 6};
  const std::uint8_t valid = 0b1011;
  const std::array<std::uint16_t, 4> indices = {9, 2, 1, 0};
  const Node entries = {"", "u", 3, 1, {&valid, offsets.data(), "abbccc"}};
  EXPECT_THAT(labels_in(table_of({"d", "S", 3, 1, {nullptr, indices.data()}, {entries}, true}, 3)),
              ElementsAre("ccc", "", "bb"));
}

TEST(ArrowMemory, ListsHaveOffsetsAndShortRows) {
  const Node items = {"", "g", 7, 1, {nullptr, kCounting.data()}};
  EXPECT_THAT(labels_in(table_of({"l", "+w:2", 2, 1, {nullptr}, {items}}, 2), 1),
              ElementsAre("4", "6"));
  const std::array<std::int32_t, 5> offsets = {0, 1, 3, 4, 7};
  const Node list = {"l", "+l", 3, 1, {nullptr, offsets.data()}, {items}};
  EXPECT_THAT(labels_in(table_of(list, 3), 1), ElementsAre("3", "", "6"));
  EXPECT_THAT(labels_in(table_of(list, 3), 2), ElementsAre("", "", "7"));
}

TEST(ArrowMemory, NumbersAreNotCopiedAndEachRowIsReadOnce) {
  const std::vector<double> numbers(1000);
  Producer producer(table_of({"p", "g", 1000, 0, {nullptr, numbers.data()}}, 1000), 3);
  const auto source = first_column(producer);
  std::vector<int> times_read(3000);
  ReadOptions options = on_threads(4, 64);
  for (options.parts = 7; options.part < options.parts; ++options.part) {
    source->read(options, [&](const ColumnBatch& batch, int) {
      EXPECT_EQ(std::get<0>(batch.columns[0]).data(), &numbers[batch.first_row % 1000]);
      EXPECT_LE(batch.rows, 64);
      for (std::size_t row = 0; row < batch.rows; ++row) ++times_read[batch.first_row + row];
    });
  }
  EXPECT_THAT(times_read, testing::Each(1));
}

TEST(ArrowMemory, ArraysLiveAsLongAsTheSource) {
  Producer producer(table_of({"p", "g", 8, 0, {nullptr, kCounting.data()}}, 8), 2);
  auto source = first_column(producer);
  EXPECT_EQ(producer.lent, 3);  // The schema and the batches, but not the stream.
  source.reset();
  EXPECT_EQ(producer.lent, 0);
}

TEST(ArrowMemory, MisuseIsRefusedAndReleased) {
  const Node column = {"p", "g", 8, 0, {nullptr, kCounting.data()}};
  Producer failing(table_of(column, 8));
  failing.last_status = EIO;
  EXPECT_THAT(refusal_of([&] { failing.origin(); }),
              AllOf(HasSubstr("The frame"), HasSubstr("the query failed")));
  EXPECT_EQ(failing.lent, 0);
  EXPECT_THAT(refusal_of([&] { labels_in(column); }), HasSubstr("is one column"));
  EXPECT_THAT(refusal_of([&] { labels_in(table_of(column, 9)); }), HasSubstr("\"p\" is damaged"));
}

}  // namespace
}  // namespace calsweep
