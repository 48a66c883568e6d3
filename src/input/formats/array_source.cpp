// Columns in the caller's memory.
#include <algorithm>

#include "input/formats/arrow/arrow_table.hpp"
#include "input/formats/arrow/memory_table.hpp"
#include "input/formats/open_source.hpp"
#include "input/formats/origin.hpp"

namespace calsweep::input {
namespace {

template <class Value>
Values values_of(std::span<const Value> run, ValueBuffer&) {
  return run;
}
Values values_of(std::span<const float> run, ValueBuffer& buffer) {
  buffer.numbers.assign(run.begin(), run.end());
  return buffer.numbers;
}
Values values_of(std::span<const std::string> run, ValueBuffer& buffer) {
  buffer.texts.assign(run.begin(), run.end());
  return buffer.texts;
}

class ArraySource final : public Source {
 public:
  ArraySource(Forecasts arrays, const InputSettings& settings) : arrays_(std::move(arrays)) {
    name = "The archive in memory";
    for (const ForecastColumn& array : arrays_) {
      ColumnInfo& column = columns.emplace_back();
      column.name = array.name;
      column.kind = ColumnKind::number;
      column.mark = settings.mark;
      column.date_order = settings.date_order;
      if (std::holds_alternative<std::span<const float>>(array.values)) {
        column.precision = Precision::single;
      }
      if (const auto* texts = std::get_if<std::span<const std::string>>(&array.values)) {
        const auto first = texts->first(std::min<std::size_t>(texts->size(), 1000));
        learn_from_sample(column, std::vector<std::string_view>(first.begin(), first.end()));
      }
    }
  }

  SourceSize select(std::span<const ColumnRequest> requests) override {
    requests_.assign(requests.begin(), requests.end());
    rows_ = common_length(*this, requests, [&](std::size_t column) {
      return std::visit([](auto values) { return values.size(); }, arrays_[column].values);
    });
    return {.rows = rows_, .row_bytes = requests.size() * sizeof(std::string_view)};
  }

  void read(const ReadOptions& options, const BatchConsumer& consume) override {
    std::vector buffers(options.threads, std::vector<ValueBuffer>(requests_.size()));
    read_row_ranges(rows_, kBatchRows, 1, options, consume, [&](ColumnBatch& batch, int worker) {
      for (std::size_t at = 0; at < requests_.size(); ++at) {
        const auto take = [&](auto values) {
          return values_of(values.subspan(batch.first_row, batch.rows), buffers[worker][at]);
        };
        batch.columns.push_back(std::visit(take, arrays_[requests_[at].column].values));
      }
    });
  }

 private:
  Forecasts arrays_;
  std::vector<ColumnRequest> requests_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const Forecasts& arrays, const InputSettings& settings) {
  return std::make_unique<ArraySource>(arrays, settings);
}

Origin origin_of_stream(ArrowArrayStream* stream, std::string name) {
  const auto table = table_of_stream(stream, std::move(name));
  return {{},
          [table](const InputSettings& settings) { return open_arrow_source(table, settings); }};
}

}  // namespace calsweep::input
