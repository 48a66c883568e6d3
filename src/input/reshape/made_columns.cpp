// Columns that are made on request from the text or the lists of others.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/printable.hpp"
#include "core/words.hpp"
#include "input/decode/advice.hpp"
#include "input/decode/labels.hpp"
#include "input/decode/probabilities.hpp"
#include "input/reshape/class_values.hpp"
#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

/// Its values are `make(source, inputs, buffer)`. Each thread has a copy of `make`.
class MadeColumn final : public Stage {
 public:
  using Make = std::function<Values(const Source&, const ColumnBatch&, ValueBuffer&)>;

  MadeColumn(SourcePointer source, ColumnInfo column, std::vector<ColumnRequest> inputs, Make make)
      : Stage(std::move(source)), inputs_(std::move(inputs)), make_(std::move(make)) {
    add(std::move(column));
  }

 private:
  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    if (wanted.empty()) return {};
    return Needs{inputs_, 160 + sizeof(double) * inputs_.size()};
  }

  [[nodiscard]] Worker make_worker() const override {
    return [this, make = make_, buffer = ValueBuffer()](const ColumnBatch& batch,
                                                        const Emit& emit) mutable {
      emit({std::array{make(inner(), batch, buffer)}});
    };
  }

  std::vector<ColumnRequest> inputs_;
  Make make_;
};

/// `cut(text)` gives a part of the text.
SourcePointer with_cut_text(SourcePointer source, const std::string& name, ColumnRequest input,
                            auto cut) {
  const auto make = [input, cut](const Source& own, const ColumnBatch& batch,
                                 ValueBuffer& buffer) mutable {
    const auto texts = labels_of(batch.columns[0], own.columns[input.column], buffer);
    buffer.texts.resize(batch.rows);
    std::ranges::transform(texts, buffer.texts.begin(), std::ref(cut));
    return Values(buffer.texts);
  };
  return std::make_unique<MadeColumn>(std::move(source), described(name, ColumnKind::text),
                                      std::vector{input}, make);
}

std::string_view part_of(std::string_view text, std::string_view separator, std::int64_t place) {
  for (; place > 1; --place) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + separator.size());
  }
  if (place == 1) return text.substr(0, text.find(separator));
  for (;; ++place) {
    const std::size_t at = text.rfind(separator);
    if (at == std::string_view::npos) return place == -1 ? text : std::string_view();
    if (place == -1) return text.substr(at + separator.size());
    text = text.substr(0, at);
  }
}

/// The mean of a list's values, or the share of them that lie above a threshold.
struct ListSummary {
  Values operator()(const Source& source, const ColumnBatch& batch, ValueBuffer& buffer) {
    const ColumnInfo& column = source.columns[list.columns[0].column];
    values.read(list, source, batch.columns);
    if (threshold_column) {
      probabilities_in(batch.columns.back(), source.columns[threshold_column->column], {},
                       thresholds);
    } else {
      thresholds.assign(batch.rows, threshold.value_or(0));
    }
    buffer.numbers.resize(batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      // A float32 of 0.1 stands for that decimal, and is not above it.
      const double limit = column.precision == Precision::single
                               ? static_cast<float>(thresholds[row])
                               : thresholds[row];
      double sum = 0, given = 0;
      for (const double value : values.of_row(row)) {
        if (is_gap(value)) continue;
        if (std::isinf(value) || std::isinf(limit)) {
          throw InputError(fmt::format("{}, {}: {} meets a value that is no number. Mend it.",
                                       source.name, place_text(source.is_text, batch.place(row)),
                                       printable(name)));
        }
        sum += !threshold && !threshold_column ? value : value > limit ? 1 : 0;
        ++given;
      }
      buffer.numbers[row] = given > 0 && !is_gap(limit) ? sum / given : kNoNumber;
    }
    return buffer.numbers;
  }

  std::string name;
  ForecasterColumns list;
  std::optional<double> threshold = std::nullopt;
  std::optional<ColumnRequest> threshold_column = std::nullopt;
  ClassValues values{{}};
  std::vector<double> thresholds = {};
};

}  // namespace

SourcePointer with_call(SourcePointer source, const ColumnCall& call, const InputPlan& plan) {
  if (call.function == ColumnCall::Function::part) {
    const ColumnRequest text = find_column(*source, call.column, "");
    return with_cut_text(std::move(source), call.name(), text, [call](std::string_view whole) {
      return part_of(whole, call.separator, call.place);
    });
  }
  ListSummary summary = {call.name(), find_list(*source, call.column, plan)};
  std::vector<ColumnRequest> inputs = summary.list.columns;
  if (const auto number = parse_number(call.threshold, DecimalMark::point)) {
    summary.threshold = number->value;
  } else if (!call.threshold.empty()) {
    summary.threshold_column = inputs.emplace_back(find_column(*source, call.threshold, ""));
  }
  return std::make_unique<MadeColumn>(std::move(source), described(call.name(), ColumnKind::number),
                                      std::move(inputs), std::move(summary));
}

SourcePointer with_list_item(SourcePointer source, const std::string& column) {
  const auto [list, index] = split_index(column);
  const auto is_list = [&own = list](const ColumnInfo& other) {
    return alike_names(other.name, own);
  };
  const auto is_it = [&](const ColumnInfo& other) { return alike_names(other.name, column); };
  if (!index || std::ranges::any_of(source->columns, is_it) ||
      std::ranges::count_if(source->columns, is_list) != 1)
    return source;
  const std::size_t at = std::ranges::find_if(source->columns, is_list) - source->columns.begin();
  source->sample_column(at);
  const ColumnInfo& found = source->columns[at];
  if (found.width > 1 || found.kind != ColumnKind::text || !found.obstacle.empty()) return source;
  return with_cut_text(
      std::move(source), column, {at},
      [place = *index, items = std::vector<std::string_view>()](std::string_view text) mutable {
        split_list(text, items);
        return place < items.size() ? items[place] : std::string_view();
      });
}

SourcePointer with_key(SourcePointer source, const std::string& key) {
  const std::vector<std::string> names = comma_list(key);
  if (names.size() < 2 || has_column(source->columns, key)) return source;
  std::vector<ColumnRequest> parts;
  parts.reserve(names.size());
  for (const std::string& name : names) parts.push_back(find_column(*source, name, "question"));
  const auto make = [parts](const Source& own, const ColumnBatch& batch, ValueBuffer& keys) {
    keys.spelt.resize(batch.rows);
    keys.texts.assign(batch.rows, ",");
    ValueBuffer buffer;
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const ColumnInfo& column = own.columns[parts[at].column];
      require_whole_keys(own, batch, at, column);
      const auto labels = labels_of(batch.columns[at], column, buffer);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        std::string& spelt = keys.spelt[row];
        spelt.resize(at == 0 ? 0 : spelt.size() + 1, ',');
        const std::string_view label = plain_label(labels[row]);
        for (const char letter : label)
          spelt.append(letter == ',' || letter == '\\' ? "\\" : "").push_back(letter);
        // A key that lacks a part is a gap.
        keys.texts[row] = label.empty() || keys.texts[row].empty() ? std::string_view() : spelt;
      }
    }
    return Values(keys.texts);
  };
  return std::make_unique<MadeColumn>(std::move(source), described(key, ColumnKind::text), parts,
                                      make);
}

}  // namespace calsweep::input
