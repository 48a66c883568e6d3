#include "input/formats/text/text_source.hpp"

#include <array>
#include <numeric>

namespace calsweep::input {
namespace {

/// The mark that some of the cells prove and none contradicts.
DecimalMark mark_of(std::span<const std::string_view> cells) {
  DecimalMark found = DecimalMark::unknown;
  for (const std::string_view cell : cells.first(std::min<std::size_t>(cells.size(), 1000))) {
    const DecimalMark mark = proven_mark(trimmed(cell));
    if (mark == DecimalMark::unknown) continue;
    if (found != DecimalMark::unknown && mark != found) return DecimalMark::unknown;
    found = mark;
  }
  return found;
}

}  // namespace

TextSource::TextSource(const std::filesystem::path& path, InputSettings settings)
    : settings_(std::move(settings)) {
  name = path.string();
  is_text = true;
}

void TextSource::learn_from(const std::function<void(const Slots&, ParsedRows&)>& parse_first) {
  Slots every(columns.size());
  std::iota(every.begin(), every.end(), 0);
  ParsedRows rows;
  rows.reset(columns.size());
  try {
    parse_first(every, rows);
  } catch (const InputError&) {
    rows.lines.clear();  // `read` will come to the fault. The cells before it still serve.
  }
  std::array<bool, 3> proven{};
  for (std::size_t at = 0; at < columns.size(); ++at) {
    ColumnInfo& column = columns[at];
    column.date_order = settings_.date_order;
    learn_from_sample(column, rows.cells[at]);
    column.type = "text";
    column.mark = settings_.mark != DecimalMark::unknown ? settings_.mark : mark_of(rows.cells[at]);
    if (column.kind == ColumnKind::number) proven[static_cast<int>(column.mark)] = true;
  }
  // A column that proves no mark follows the others, if they agree.
  const bool point = proven[static_cast<int>(DecimalMark::point)];
  if (point == proven[static_cast<int>(DecimalMark::comma)]) return;
  for (ColumnInfo& column : columns) {
    if (column.mark != DecimalMark::unknown) continue;
    column.mark = point ? DecimalMark::point : DecimalMark::comma;
  }
}

void TextSource::assign_slots(std::span<const ColumnRequest> requests) {
  slots_.assign(columns.size(), kNoSlot);
  requested_slots_.clear();
  used_slots_ = 0;
  for (const ColumnRequest& request : requests) {
    if (slots_[request.column] == kNoSlot) slots_[request.column] = used_slots_++;
    requested_slots_.push_back(slots_[request.column]);
  }
}

void TextSource::fill_batch(ColumnBatch& batch, const ParsedRows& rows, std::size_t first) const {
  batch.lines = std::span(rows.lines).subspan(first, batch.rows);
  for (const int slot : requested_slots_) {
    batch.columns.emplace_back(std::span(rows.cells[slot]).subspan(first, batch.rows));
  }
}

}  // namespace calsweep::input
