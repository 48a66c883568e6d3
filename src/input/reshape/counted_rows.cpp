// Rows that each stand for several forecasts, written out.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/figure_text.hpp"
#include "core/scrambled.hpp"
#include "input/decode/probabilities.hpp"
#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

class CountedRows final : public Stage {
 public:
  CountedRows(SourcePointer source, const InputPlan& plan, std::optional<std::size_t> file_number)
      : Stage(std::move(source)),
        inputs_{find_column(inner(), plan.count, "count")},
        first_number_(file_number.value_or(0) * kMaxRows),
        numbers_rows_(file_number.has_value()) {
    if (!plan.events.empty()) inputs_.push_back(find_column(inner(), plan.events, "events"));
    for (const ColumnRequest& input : inputs_) hide(inner().columns[input.column].name);
    if (numbers_rows_) add(described("question", ColumnKind::number));
    if (plan.events.empty()) return;
    hide(plan.outcome);
    add(described(plan.outcome, ColumnKind::number));
  }

 private:
  struct Scratch {
    std::array<std::vector<double>, 2> counts;  ///< Of forecasts, and of events.
    std::vector<std::size_t> kept;
    std::vector<std::int64_t> questions, outcomes;
  };

  std::optional<Needs> prepare(std::span<const ColumnRequest> /*wanted*/) override {
    return Needs{.inputs = inputs_, .row_bytes = 16, .repeated_row_bytes = 32};
  }

  /// A gap in the events leaves the row's forecasts unresolved.
  void read_counts(const ColumnBatch& batch, Scratch& scratch) const {
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      const ColumnInfo& column = inner().columns[inputs_[at].column];
      probabilities_in(batch.columns[at], column, {}, scratch.counts[at]);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const double count = scratch.counts[at][row];
        const double most = at == 0 ? double{kMaxCount} : scratch.counts[0][row];
        if (at == 1 && is_gap(count)) continue;
        if (count >= 0 && count <= most && count == std::trunc(count)) continue;
        throw InputError(fmt::format(
            "{}, column {}, {}: {} is no whole number from 0 to {}{}", name, in_quotes(column.name),
            place_text(is_text, batch.place(row)),
            in_quotes(label_at(batch.columns[at], row, column)),
            count_text(static_cast<std::uint64_t>(most)),
            at == 0 ? ". Mend it, or if rows only matter more or less, use --weight."
                    : ", which is that row's count. --events is how many of them came true."));
      }
    }
  }

  void write_out(const ColumnBatch& batch, Scratch& scratch, const Emit& emit) const {
    auto& [counts, kept, questions, outcomes] = scratch;
    const auto flush = [&own = scratch, &emit, this] {
      const std::array<Values, 2> added = {own.questions, own.outcomes};
      emit({std::span(added).subspan(numbers_rows_ ? 0 : 1), own.kept});
      own.kept.clear(), own.questions.clear(), own.outcomes.clear();
    };
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const auto count = static_cast<std::uint64_t>(counts[0][row]);
      const double events = inputs_.size() > 1 ? counts[1][row] : kNoNumber;
      const std::uint64_t number = scrambled(first_number_ + batch.place(row));
      for (std::uint64_t copy = 0; copy < count; ++copy) {
        if (kept.size() == most_rows()) flush();
        kept.push_back(row);
        if (numbers_rows_) questions.push_back(static_cast<std::int64_t>((number >> 2) + copy));
        outcomes.push_back(is_gap(events) ? kNoInteger : static_cast<double>(copy) < events);
      }
    }
    flush();
  }

  [[nodiscard]] Worker make_worker() const override {
    return [this, scratch = Scratch()](const ColumnBatch& batch, const Emit& emit) mutable {
      read_counts(batch, scratch);
      write_out(batch, scratch, emit);
    };
  }

  std::vector<ColumnRequest> inputs_;
  std::uint64_t first_number_;
  bool numbers_rows_;
};

}  // namespace

SourcePointer with_counts(SourcePointer source, const InputPlan& plan,
                          std::optional<std::size_t> file_number) {
  return std::make_unique<CountedRows>(std::move(source), plan, file_number);
}

}  // namespace calsweep::input
