#include "results/files/table_buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace calsweep::results {
namespace {

/// Whether `piece` can go on from `held`, which it widens for its texts unless that is `fixed`.
bool fit(const Column& piece, std::size_t rows, Column& held, bool fixed) {
  if (piece.name != held.name || piece.values.index() != held.values.index() ||
      std::visit([](const auto& values) { return values.size(); }, piece.values) != rows) {
    return false;
  }
  std::size_t longest = 0;
  if (const auto* texts = std::get_if<Column::Texts>(&piece.values)) {
    for (const std::string& text : *texts) longest = std::max(longest, text.size());
  }
  if (!fixed) held.max_text_bytes = std::max({held.max_text_bytes, piece.max_text_bytes, longest});
  return longest <= held.max_text_bytes;
}

void copy_rows(const Column& piece, std::size_t first, std::size_t count, Column& held) {
  std::visit(
      [&]<class Values>(Values& target) {
        const auto begin = std::get<Values>(piece.values).begin() + first;
        target.insert(target.end(), begin, begin + count);
      },
      held.values);
}

}  // namespace

TableBuffer::TableBuffer(const Table& first_piece) : block_{first_piece.name, {}} {
  for (const Column& column : first_piece.columns) {
    std::visit(
        [&]<class Values>(const Values&) {
          block_.columns.push_back({column.name, Values{}, 1});
        },
        column.values);
  }
}

void TableBuffer::append(const Table& piece, const std::function<void(const Table&)>& write) {
  std::vector<Column>& held = block_.columns;
  for (std::size_t at = 0; at < held.size(); ++at) {
    if (piece.columns.size() != held.size() ||
        !fit(piece.columns[at], piece.rows(), held[at], written_)) {
      throw std::logic_error(
          fmt::format("A piece does not fit the column {}.{}.", block_.name, held[at].name));
    }
  }
  for (std::size_t first = 0; first < piece.rows();) {
    const std::size_t count = std::min(piece.rows() - first, kTableBlockRows - block_.rows());
    for (std::size_t at = 0; at < held.size(); ++at) {
      copy_rows(piece.columns[at], first, count, held[at]);
    }
    first += count;
    if (block_.rows() < kTableBlockRows) break;
    write(block_);
    written_ = true;
    for (Column& column : held) std::visit([](auto& values) { values.clear(); }, column.values);
  }
}

}  // namespace calsweep::results
