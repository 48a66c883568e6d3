#include "input/reshape/question_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "input/decode/advice.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/labels.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

using Cell = QuestionStore::Cell;

constexpr std::size_t kMostFirstQuestions = std::size_t{1} << 21;
constexpr std::uint64_t kLongTextOverhead = sizeof(std::string) + 24;

/// A free slot has the hash 0.
std::uint64_t as_stored(std::uint64_t hash) { return std::max<std::uint64_t>(hash, 1); }
std::size_t slots_for(std::uint64_t questions) { return 16 + questions * 2; }

std::unique_ptr<Source> open_table(const Origin& origin, const InputSettings& settings) {
  try {
    return origin.open(settings);
  } catch (const InputError& error) {
    const bool asks_for_table = std::string_view(error.what()).find("--table") != std::string::npos;
    throw InputError(fmt::format(
        "In --questions, {}{}", error.what(),
        asks_for_table ? "\n  For questions, the table follows the file's name: FILE#TABLE." : ""));
  }
}

template <class Setting>
void agree(Setting& merged, Setting own, std::string_view what, ColumnInfo& column) {
  if (merged == Setting::unknown) merged = own;
  if (own == Setting::unknown || own == merged) return;
  column.obstacle =
      fmt::format("has another {} in each file of --questions. Make them agree.", what);
}

}  // namespace

void require_whole_keys(const Source& source, const ColumnBatch& batch, std::size_t at,
                        const ColumnInfo& key) {
  const std::vector<std::size_t> rows = rows_with_lost_digits(batch.columns[at], key);
  if (rows.empty()) return;
  throw InputError(fmt::format("{}, column {}, {}: {} Questions cannot be told apart by them.",
                               source.name, in_quotes(key.name),
                               place_text(source.is_text, batch.place(rows[0])),
                               lost_digits_text(label_at(batch.columns[at], rows[0], key))));
}

QuestionStore::QuestionStore(std::span<const Origin> origins, const std::string& key,
                             const InputPlan& plan)
    : missing_label_(plain_label(plan.missing_label)) {
  InputPlan own = plan;
  own.probability = own.outcome = key.substr(0, key.find(','));  // They show the header or table.
  own.table.clear();
  own.header_line = 0;
  const InputSettings settings(own);
  for (const Origin& origin : origins) {
    SourcePointer source = open_table(origin, settings);
    source->find_every_column();
    add_table(with_key(with_partitions(std::move(source), origin.file), key), key);
  }
}

void QuestionStore::add_table(std::unique_ptr<Source> source, const std::string& key) {
  warnings.insert(warnings.end(), source->warnings.begin(), source->warnings.end());
  const bool by_id = !has_column(source->columns, key) && has_column(source->columns, "id");
  if (by_id) {
    warnings.push_back(fmt::format("{} has no column {}, so it is joined by its column \"id\".",
                                   source->name, in_quotes(key)));
  }
  const ColumnRequest own_key = find_column(*source, by_id ? "id" : key, "question");
  Table& table = tables_.emplace_back(Table{std::move(source), own_key, {}});
  for (std::size_t at = 0; at < table.source->columns.size(); ++at) {
    if (at == own_key.column) continue;
    table.source->sample_column(at);
    const ColumnInfo& column = table.source->columns[at];
    for (std::size_t element = 0; element < column.width; ++element) {
      add_column(table, {at, element}, element_name(column, element));
    }
  }
}

void QuestionStore::add_column(Table& table, const ColumnRequest& request, std::string name) {
  const ColumnInfo& own = table.source->columns[request.column];
  const auto known = std::ranges::find_if(
      columns, [&](const ColumnInfo& column) { return alike_names(column.name, name); });
  const auto at = static_cast<std::size_t>(known - columns.begin());
  const bool is_new = known == columns.end();
  if (is_new) {
    if (at == kMaxColumns) {
      throw InputError(fmt::format("--questions has more columns than the limit of {}.", at));
    }
    ColumnInfo& added = columns.emplace_back();
    added.name = std::move(name);
    added.type = "text";
    added.kind = own.kind;
  }
  ColumnInfo& column = columns[at];
  if (!own.obstacle.empty()) column.obstacle = own.obstacle;
  if (!own.time_obstacle.empty()) column.time_obstacle = own.time_obstacle;
  if (std::ranges::count(table.own, at, [](const auto& entry) { return entry.first; }) > 0) {
    column.obstacle = fmt::format("is in {} twice. Rename one.", table.source->name);
  }
  const bool is_spelt_here = !table.source->is_text && own.type != "text";
  const bool is_unproven = own.mark == DecimalMark::either && !is_new;
  if (column.mark == DecimalMark::either) column.mark = DecimalMark::unknown;
  if (!is_unproven)
    agree(column.mark, is_spelt_here ? DecimalMark::point : own.mark, "decimal mark", column);
  agree(column.date_order, own.date_order, "order of day and month", column);
  table.own.emplace_back(at, request);
}

std::size_t QuestionStore::use(const ColumnRequest& request) {
  const auto known = std::ranges::find(used_, request.column, &ColumnRequest::column);
  if (known != used_.end()) return known - used_.begin();
  used_.push_back(request);
  is_loaded_ = false;
  select();
  return used_.size() - 1;
}

/// Returns how many rows to expect in the longest table.
std::uint64_t QuestionStore::select() {
  std::uint64_t rows = 0;
  for (Table& table : tables_) {
    table.places.clear();
    table.selected = {table.key};
    for (const auto& [column, request] : table.own) {
      const auto use = std::ranges::find(used_, column, &ColumnRequest::column);
      if (use == used_.end()) continue;
      table.places.push_back(use - used_.begin());
      table.selected.push_back({request.column, request.element, use->is_outcome});
    }
    if (!table.places.empty()) rows = std::max(rows, table.source->select(table.selected).rows);
  }
  return rows;
}

std::vector<std::filesystem::path> QuestionStore::linked_files() const {
  std::vector<std::filesystem::path> files;
  for (const Table& table : tables_) {
    files.insert(files.end(), table.source->linked_files.begin(), table.source->linked_files.end());
  }
  return files;
}

std::uint64_t QuestionStore::load(std::uint64_t most_bytes) {
  const std::uint64_t slot_bytes = stride() * sizeof(Cell);
  if (!is_loaded_ && !used_.empty()) {
    cells_ = {};
    memory_ = {};
    long_texts_.clear();
    slots_ = questions_ = long_bytes_ = 0;
    overflowed_ = false;
    make_room(slots_for(std::min({select(), kMostFirstQuestions, most_bytes / slot_bytes / 2})));
    for (const Table& table : tables_) {
      if (table.places.empty()) continue;
      table.source->read({},
                         [&](const ColumnBatch& batch, int) { hold(table, batch, most_bytes); });
    }
    is_loaded_ = !overflowed_;
  }
  // While the slots double, the old ones are there too.
  if (overflowed_)
    return std::max(most_bytes + 1, 3 * slots_for(questions_) * slot_bytes + long_bytes_);
  return slots_ * slot_bytes + long_bytes_;
}

void QuestionStore::hold(const Table& table, const ColumnBatch& batch, std::uint64_t most_bytes) {
  const auto column = [&](std::size_t at) -> const ColumnInfo& {
    return table.source->columns[table.selected[at].column];
  };
  if (questions_ + batch.rows > slots_ * 3 / 4 && !overflowed_) {
    const std::size_t slots = std::max(2 * slots_, slots_for(questions_ + batch.rows));
    overflowed_ = (slots_ + slots) * stride() * sizeof(Cell) + long_bytes_ > most_bytes;
    if (!overflowed_) make_room(slots);
  }
  overflowed_ = overflowed_ || cells_.size() * sizeof(Cell) + long_bytes_ > most_bytes;

  std::vector<std::uint64_t> hashes(batch.rows);
  hash_labels(batch.columns[0], column(0), hashes);
  require_whole_keys(*table.source, batch, 0, column(0));
  const std::array<std::uint64_t, 2> no_key = {hash_label(""), hash_label(missing_label_)};
  if (first_key.empty() && batch.rows > 0) first_key = label_at(batch.columns[0], 0, column(0));
  ValueBuffer buffer;
  for (std::size_t at = 1; at < batch.columns.size(); ++at) {
    const auto labels = labels_of(batch.columns[at], column(at), buffer);
    const std::string fill = label_of(gap_fill(column(at)), column(at));
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (std::ranges::count(no_key, hashes[row]) > 0) continue;
      const std::string_view label = labels[row] == fill ? std::string_view() : labels[row];
      if (overflowed_) {  // The rest is only measured, so that the refusal can name a size.
        questions_ += at == 1 ? 1 : 0;
        long_bytes_ += label.size() > Cell().bytes.size() ? label.size() + kLongTextOverhead : 0;
        continue;
      }
      prefetch(hashes[std::min(row + 16, batch.rows - 1)]);
      Cell* const slot = &cells_[slot_of(hashes[row]) * stride()];
      if (std::bit_cast<std::uint64_t>(*slot) == 0) ++questions_;
      *slot = std::bit_cast<Cell>(as_stored(hashes[row]));
      Cell& cell = slot[1 + table.places[at - 1]];
      if (cell.mark == Cell::kUnset) set(cell, label);
      if (plain_label(text(cell)) == plain_label(label)) continue;
      throw InputError(fmt::format(
          "{}, {}: the question {} has {} in column {}, but an earlier row of --questions gives it "
          "{}. Keep one row for each question, or join by a column that tells them apart, with "
          "--question.",
          table.source->name, place_text(table.source->is_text, batch.place(row)),
          in_quotes(label_at(batch.columns[0], row, column(0))), in_quotes(label),
          in_quotes(column(at).name), in_quotes(text(cell))));
    }
  }
}

void QuestionStore::make_room(std::size_t slots) {
  const runtime::HostArray<Cell> old_memory = std::move(memory_);
  memory_ = {};
  const std::span<const Cell> old = std::exchange(cells_, memory_.zeros(slots * stride()));
  slots_ = slots;
  for (std::size_t at = 0; at < old.size(); at += stride()) {
    const auto hash = std::bit_cast<std::uint64_t>(old[at]);
    if (hash != 0) std::copy_n(&old[at], stride(), &cells_[slot_of(hash) * stride()]);
  }
}

std::size_t QuestionStore::slot_of(std::uint64_t hash) const {
  for (std::size_t slot = first_slot(hash);; slot = slot + 1 == slots_ ? 0 : slot + 1) {
    const auto stored = std::bit_cast<std::uint64_t>(cells_[slot * stride()]);
    if (stored == as_stored(hash) || stored == 0) return slot;
  }
}

void QuestionStore::set(Cell& cell, std::string_view label) {
  if (label.size() <= cell.bytes.size()) {
    cell.mark = static_cast<std::uint8_t>(label.copy(cell.bytes.data(), label.size()) + 1);
    return;
  }
  static_assert(std::endian::native == std::endian::little);
  cell = std::bit_cast<Cell>(long_texts_.size() << 8 | Cell::kLong);
  long_texts_.emplace_back(label);
  long_bytes_ += label.size() + kLongTextOverhead;
}

}  // namespace calsweep::input
