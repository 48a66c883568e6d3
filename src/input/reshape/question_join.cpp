// The columns of --questions, beside each forecast.
#include <algorithm>

#include "input/decode/labels.hpp"
#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

class QuestionJoin final : public Stage {
 public:
  QuestionJoin(SourcePointer source, const std::string& key, QuestionStore& store,
               const StageContext& context)
      : Stage(std::move(source)),
        key_(find_column(inner(), key, "question")),
        store_(store),
        context_(context) {
    for (ColumnInfo column : store.columns) {
      // The usual names stand for the key, whichever table has them.
      if (has_column(inner().columns, column.name) || !usual_question({&column, 1}).empty()) {
        column.name.insert(0, "questions.");
      }
      add(std::move(column));
    }
    warnings.insert(warnings.end(), store.warnings.begin(), store.warnings.end());
  }

 private:
  struct Use {
    std::size_t added = 0;
    std::size_t cell = 0;
  };
  struct Scratch {
    std::vector<std::uint64_t> hashes;
    std::vector<QuestionStore::Cell> cells;  ///< Copies, which stay in the cache.
    std::vector<std::vector<std::string_view>> runs;
  };

  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    uses_.clear();
    for (const ColumnRequest& request : wanted)
      uses_.push_back({request.column, store_.use(request)});
    if (uses_.empty()) return {};
    return Needs{{key_},
                 sizeof(std::uint64_t) +
                     uses_.size() * (sizeof(std::string_view) + sizeof(QuestionStore::Cell))};
  }

  void start_reading() override { store_.load(); }

  [[nodiscard]] Worker make_worker() const override {
    return [this, scratch = Scratch()](const ColumnBatch& batch, const Emit& emit) mutable {
      look_up(batch, scratch);
      std::vector<Values> added(store_.columns.size());
      for (std::size_t at = 0; at < uses_.size(); ++at) added[uses_[at].added] = scratch.runs[at];
      emit({added});
    };
  }

  void look_up(const ColumnBatch& batch, Scratch& scratch) const {
    constexpr std::size_t kAhead = 32;
    auto& [hashes, copies, runs] = scratch;
    const ColumnInfo& key = inner().columns[key_.column];
    hashes.resize(batch.rows);
    hash_labels(batch.columns[0], key, hashes);
    require_whole_keys(inner(), batch, 0, key);
    copies.resize(batch.rows * uses_.size());
    runs.resize(uses_.size());
    for (auto& run : runs) run.resize(batch.rows);
    std::size_t unmatched = 0;
    std::size_t first_unmatched = 0;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      store_.prefetch(hashes[std::min(row + kAhead, batch.rows - 1)]);
      const QuestionStore::Cell* const cells = store_.find(hashes[row]);
      bool is_matched = cells != nullptr;
      for (std::size_t at = 0; at < uses_.size(); ++at) {
        QuestionStore::Cell& copy = copies[at * batch.rows + row];
        copy = cells != nullptr ? cells[uses_[at].cell] : QuestionStore::Cell();
        runs[at][row] = store_.text(copy);
        is_matched = is_matched && copy.mark != QuestionStore::Cell::kUnset;
      }
      if (!is_matched && unmatched++ == 0) first_unmatched = row;
    }
    context_.note(&ReshapeDoubts::unmatched, unmatched, batch.place(first_unmatched),
                  label_at(batch.columns[0], first_unmatched, key));
    const std::scoped_lock lock(context_.doubts.mutex);
    context_.doubts.found.matched += batch.rows - unmatched;
  }

  ColumnRequest key_;
  QuestionStore& store_;
  StageContext context_;
  std::vector<Use> uses_;
};

}  // namespace

SourcePointer with_questions(SourcePointer source, const std::string& key, QuestionStore& store,
                             const StageContext& context) {
  return std::make_unique<QuestionJoin>(std::move(source), key, store, context);
}

}  // namespace calsweep::input
