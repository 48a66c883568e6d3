#include "input/formats/text/csv_records.hpp"

#include <bit>
#include <cstring>

namespace calsweep::input {
namespace {

/// Of eight bytes, sets the top bit of each delimiter, and of the control codes up to CR.
std::uint64_t possible_ends(const char* bytes, char delimiter) {
  static_assert(std::endian::native == std::endian::little && kBlockPadding >= 8);
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  const auto at_least = [](std::uint64_t word, unsigned least) {
    return ((word & kOnes * 0x7F) + kOnes * (0x80 - least)) | word;
  };
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, 8);
  const std::uint64_t differences = word ^ (kOnes * static_cast<unsigned char>(delimiter));
  return ~(at_least(differences, 1) & at_least(word, '\r' + 1)) & kOnes * 0x80;
}

std::string_view without_padding(const char* first, const char* last) {
  const auto is_padding = [](char letter) {
    return static_cast<unsigned char>(letter) <= ' ' && (is_blank(letter) || letter == '\r');
  };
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
    for (auto ends = possible_ends(text + word, dialect.delimiter); ends != 0; ends &= ends - 1) {
      const std::size_t at = word + std::countr_zero(ends) / 8;
      const bool ends_line = !dialect.delimits(text[at]);
      if (ends_line) {
        if (text[at] != '\n' && (text[at] != '\r' || text[at + 1] == '\n')) continue;
        ++next_line_;
      }
      const bool is_quoted = at > quoted_.open;
      if (is_quoted && at < quoted_.close) continue;
      const auto field = is_quoted ? take_quoted() : without_padding(text + start, text + at);
      const bool in_run = dialect.aligned && field.empty() && !is_quoted;
      if (!in_run && fields.size() < kMostFields) fields.emplace_back(field.data(), field.size());
      start = at + 1;
      if (!ends_line) continue;
      end = start;
      return true;
    }
  }
}

std::string_view CsvRecords::take_quoted() {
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
