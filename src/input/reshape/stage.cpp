#include "input/reshape/stage.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <type_traits>
#include <utility>

namespace calsweep::input {
namespace {

Values rows_of(const Values& values, std::size_t stored_rows, std::span<const std::size_t> rows,
               ValueBuffer& buffer) {
  const auto take = [&](auto run, auto& taken) -> Values {
    const std::size_t width = run.size() / stored_rows;
    taken.resize(rows.size() * width);
    if (width == 1) {
      std::ranges::transform(rows, taken.begin(), [&](std::size_t row) { return run[row]; });
      return taken;
    }
    for (std::size_t at = 0; at < rows.size(); ++at)
      std::ranges::copy(run.subspan(rows[at] * width, width), &taken[at * width]);
    return taken;
  };
  return std::visit(
      [&]<class Value>(std::span<const Value> run) {
        if constexpr (std::is_same_v<Value, double>) {
          return take(run, buffer.numbers);
        } else if constexpr (std::is_same_v<Value, std::string_view>) {
          return take(run, buffer.texts);
        } else {
          return take(run, buffer.integers);
        }
      },
      values);
}

}  // namespace

ColumnInfo described(std::string name, ColumnKind kind) {
  ColumnInfo column;
  column.name = std::move(name);
  column.kind = kind;
  column.type = kind == ColumnKind::text ? "text" : "number";
  if (kind == ColumnKind::time) column.time_scale = TimeScale{1000, 0};
  return column;
}

/// One thread's batches, from the inner source to the consumer.
class Stage::Copier {
 public:
  explicit Copier(const Stage& stage)
      : stage_(stage), work_(stage.make_worker()), buffers_(stage.selected_.size()) {}

  void pass_on(const ColumnBatch& stored, const std::function<void(const ColumnBatch&)>& consume) {
    ColumnBatch copy = stored;
    if (stored.copy == 0) copies_ = 0;
    const auto emit = [&](const Copy& made) {
      fill(copy, stored, made.added, made.kept);
      if (made.classes != nullptr) copy.classes = made.classes;
      copy.copy = copies_++;
      consume(copy);
      copy.skipped_lines = {};
      copy.share = 0;
    };
    if (!stage_.works_ || stored.rows == 0) return emit({std::vector<Values>(stage_.added_)});
    ColumnBatch inputs = stored;
    inputs.columns.clear();
    for (const std::size_t at : stage_.inputs_) inputs.columns.push_back(stored.columns[at]);
    work_(inputs, emit);
  }

 private:
  void fill(ColumnBatch& copy, const ColumnBatch& stored, std::span<const Values> added,
            std::optional<std::span<const std::size_t>> kept) {
    copy.columns.clear();
    for (const auto [is_added, at] : stage_.selected_) {
      ValueBuffer& buffer = buffers_[copy.columns.size()];
      copy.columns.push_back(is_added ? added[at]
                             : kept   ? rows_of(stored.columns[at], stored.rows, *kept, buffer)
                                      : stored.columns[at]);
    }
    copy.rows = kept ? kept->size() : stored.rows;
    copy.lines = stored.lines;
    if (!kept) return;
    places_.resize(kept->size());
    std::ranges::transform(*kept, places_.begin(), [&](auto row) { return stored.place(row); });
    copy.lines = places_;
  }

  const Stage& stage_;
  Worker work_;
  std::vector<ValueBuffer> buffers_;
  std::vector<std::uint64_t> places_;
  std::size_t copies_ = 0;  ///< Of the rows that the innermost source gave last.
};

Stage::Stage(std::unique_ptr<Source> inner) : Source(*inner), inner_(std::move(inner)) {
  for (std::size_t at = 0; at < columns.size(); ++at) places_.push_back({false, at});
}

bool Stage::hide(std::string_view column) {
  const std::size_t before = columns.size();
  for (std::size_t at = before; at-- > 0;) {
    if (!same_word(trimmed(columns[at].name), trimmed(column))) continue;
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(at));
    places_.erase(places_.begin() + static_cast<std::ptrdiff_t>(at));
  }
  return columns.size() < before;
}

void Stage::add(ColumnInfo column) {
  columns.push_back(std::move(column));
  places_.push_back({true, added_++});
}

void Stage::sample_column(std::size_t column) {
  const auto [is_added, at] = places_[column];
  if (is_added) return;
  inner_->sample_column(at);
  columns[column] = inner_->columns[at];
}

SourceSize Stage::select(std::span<const ColumnRequest> requests) {
  std::vector<ColumnRequest> needed;
  std::map<std::tuple<std::size_t, std::size_t, bool>, std::size_t> known;
  const auto need = [&](const ColumnRequest& request) {
    const auto [entry, is_new] =
        known.try_emplace({request.column, request.element, request.is_outcome}, needed.size());
    if (is_new) needed.push_back(request);
    return entry->second;
  };
  std::vector<ColumnRequest> wanted;
  selected_.clear();
  for (ColumnRequest request : requests) {
    const Place place = places_[request.column];
    request.column = place.at;
    if (place.is_added) wanted.push_back(request);
    selected_.push_back(place.is_added ? place : Place{false, need(request)});
  }
  const std::optional<Needs> own = prepare(wanted);
  works_ = own.has_value();
  const Needs needs = own.value_or(Needs{});
  inputs_.clear();
  for (const ColumnRequest& input : needs.inputs) inputs_.push_back(need(input));
  if (needed.empty()) need({});  // For the number of rows.

  SourceSize size = inner_->select(needed);
  size.rows *= needs.copies;
  size.row_bytes += needs.row_bytes;
  if (needs.repeated_row_bytes > 0) {
    std::size_t values = 0;
    for (const ColumnRequest& request : requests) values += width_of(request);
    if (values == requests.size() && size.batch_rows < kBatchRows) {
      size.fixed_bytes += std::exchange(size.row_bytes, 0) * size.batch_rows;
      size.batch_rows = kBatchRows;
    }
    size.row_bytes += needs.repeated_row_bytes + values * sizeof(std::string_view);
  }
  batch_rows_ = size.batch_rows;
  linked_files = inner_->linked_files;
  take_warnings(*inner_, warnings);
  return size;
}

void Stage::read(const ReadOptions& options, const BatchConsumer& consume) {
  if (works_) start_reading();
  chunk_rows_ = std::max<std::size_t>(options.chunk_rows, 1);
  std::vector<std::optional<Copier>> copiers(options.threads);
  inner_->read(options, [&](const ColumnBatch& stored, int worker) {
    std::optional<Copier>& copier = copiers[worker];
    if (!copier) copier.emplace(*this);
    copier->pass_on(stored, [&](const ColumnBatch& copy) { consume(copy, worker); });
  });
  take_warnings(*inner_, warnings);
}

}  // namespace calsweep::input
