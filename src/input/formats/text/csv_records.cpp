#include "input/formats/text/csv_records.hpp"

#include <algorithm>

namespace calsweep::input {
namespace {

static_assert(kBlockPadding >= sizeof(Word));

std::string_view without_padding(const char* first, const char* last) {
  const auto is_padding = [](char letter) { return is_blank(letter) || letter == '\r'; };
  if (first < last && std::min<unsigned char>(*first, last[-1]) > ' ') return {first, last};
  while (first < last && is_padding(*first)) ++first;
  while (first < last && is_padding(last[-1])) --last;
  return {first, last};
}

}  // namespace

CsvRecords::CsvRecords(TextBlock& block, const Dialect& dialect)
    : text_(block.text),
      dialect_(dialect),
      quoted_(next_quoted_field(text_, 0, dialect)),
      next_line_(block.first_line) {}

bool CsvRecords::next() {
  if (end == text_.size()) return false;
  const Dialect dialect = dialect_;
  const char* const text = text_.data();
  std::size_t start = end;
  fields.clear();
  line = next_line_;
  for (std::size_t word = start;; word += 8) {
    const Word letters(text + word);
    for (auto ends = letters.equal_to(dialect.delimiter) | letters.at_most('\r'); ends != 0;
         ends &= ends - 1) {
      const std::size_t at = word + Word::first_of(ends);
      const bool ends_line = !dialect.delimits(text[at]);
      if (ends_line) {
        if (text[at] != '\n' && (text[at] != '\r' || text[at + 1] == '\n')) continue;
        ++next_line_;
      }
      const bool is_quoted = at > quoted_.open;
      if (is_quoted && at < quoted_.close) continue;
      const auto field = is_quoted ? take_quoted() : without_padding(text + start, text + at);
      if (fields.size() < kMostFields && (!field.empty() || is_quoted || !dialect.aligned)) {
        fields.emplace_back(field.data(), field.size());
      }
      start = at + 1;
      if (!ends_line) continue;
      end = start;
      return true;
    }
  }
}

inline std::string_view CsvRecords::take_quoted() {
  const std::size_t first = quoted_.open + 1;
  std::size_t last = quoted_.close;
  if (quoted_.has_quotes) {
    last = first;
    for (std::size_t at = first; at < quoted_.close; ++at) {
      text_[last++] = text_[at];
      if (text_[at] == dialect_.quote) ++at;
    }
  }
  quoted_ = next_quoted_field(text_, quoted_.close + 1, dialect_);
  return {text_.data() + first, last - first};
}

}  // namespace calsweep::input
