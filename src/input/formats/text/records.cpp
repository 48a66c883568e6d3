#include "input/formats/text/records.hpp"

#include <algorithm>

namespace calsweep::input {
namespace {

constexpr auto kEndsLine = [](char letter) { return letter == '\n' || letter == '\r'; };

std::size_t last_line_start(std::string_view text) {
  return text.rend() - std::find_if(text.rbegin(), text.rend(), kEndsLine);
}

/// Whether each line that the field touches would be a row, were quotes letters.
bool swallows_rows(std::string_view text, const QuotedField& field, const Dialect& dialect,
                   std::size_t row_fields) {
  std::size_t at = last_line_start(text.substr(0, field.open));
  while (at <= field.close) {
    const std::string_view line = first_line(text.substr(at));
    std::size_t fields = dialect.aligned ? 0 : 1;
    char before = '\n';
    for (const char letter : line) {
      fields += dialect.aligned ? dialect.ends_field(before) && !dialect.ends_field(letter)
                                : dialect.delimits(letter);
      before = letter;
    }
    if (fields != row_fields && !kEndsLine(line[0])) return false;
    at += line.size();
  }
  return true;
}

}  // namespace

RecordScan scan_records(std::string_view text, const Dialect& dialect, std::size_t row_fields) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  RecordScan scan;
  std::size_t from = 0;  // Past the last quoted line end.
  std::size_t next_feed = 0;
  std::size_t next_return = 0;
  for (std::size_t outside = 0;;) {
    const QuotedField field = next_quoted_field(text, outside, dialect);
    outside = field.close + 1;
    if (next_feed <= field.open) next_feed = text.find('\n', field.open);
    if (next_return <= field.open) next_return = text.find('\r', field.open);
    if (field.sound && field.close < std::min(next_feed, next_return)) continue;
    const std::size_t whole_lines = last_line_start(text.substr(from, field.open - from));
    if (whole_lines > 0) scan.end = from + whole_lines;
    if (!field.sound) {
      scan.unsound = field;
      return scan;
    }
    if (scan.swallowing_quote == kNowhere && swallows_rows(text, field, dialect, row_fields)) {
      scan.swallowing_quote = field.open;
    }
    from = field.close;
  }
}

std::string_view first_line(std::string_view text) {
  const std::size_t end = std::ranges::find_if(text, kEndsLine) - text.begin();
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t ends = 0;
  for (std::size_t from = 0; from < text.size(); from += 240) {
    std::uint8_t some = 0;  // A byte counter vectorises best.
    for (const char letter : text.substr(from, 240)) some += static_cast<int>(letter == '\n');
    ends += some;
  }
  for (std::size_t at = text.find('\r'); at != kNowhere; at = text.find('\r', at + 1)) {
    if (at + 1 == text.size() || text[at + 1] != '\n') ++ends;
  }
  return ends;
}

}  // namespace calsweep::input
