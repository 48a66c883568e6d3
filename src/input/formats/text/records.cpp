#include "input/formats/text/records.hpp"

#include <algorithm>

namespace calsweep::input {
namespace {

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

bool is_padding(char letter, char delimiter) {
  return (letter == ' ' || letter == '\t') && letter != delimiter;
}

/// As in libcsv, a quote anywhere else is a letter like any other.
bool opens_field(std::string_view text, std::size_t quote, char delimiter) {
  while (quote > 0 && is_padding(text[quote - 1], delimiter)) --quote;
  return quote == 0 || text[quote - 1] == delimiter || ends_line(text[quote - 1]);
}

bool closes_field(std::string_view text, std::size_t quote, char delimiter) {
  std::size_t next = quote + 1;
  while (next < text.size() && is_padding(text[next], delimiter)) ++next;
  return next == text.size() || text[next] == delimiter || ends_line(text[next]);
}

std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t quote = text.find('"', open + 1);
  while (quote != kNowhere && quote + 1 < text.size() && text[quote + 1] == '"') {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

}  // namespace

RecordScan scan_records(std::string_view text, char delimiter, WhichRecord which) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const bool first = which == WhichRecord::first;
  RecordScan scan;
  for (std::size_t from = 0; from < text.size();) {
    // `stop` ends a stretch that is outside quotes.
    const std::size_t stop = first ? text.find_first_of(delimiter == '\0' ? "\r\n" : "\r\n\"", from)
                             : delimiter == '\0' ? kNowhere
                                                 : text.find('"', from);
    if (first && stop != kNowhere && text[stop] != '"') {
      return {.end = stop + (text.substr(stop).starts_with("\r\n") ? 2 : 1)};
    }
    const std::string_view plain = text.substr(from, stop - from);
    const auto last_end = std::find_if(plain.rbegin(), plain.rend(), ends_line);
    if (last_end != plain.rend()) scan.end = from + (plain.rend() - last_end);
    if (stop == kNowhere) break;
    from = stop + 1;
    if (!opens_field(text, stop, delimiter)) continue;
    const std::size_t close = closing_quote(text, stop);
    if (close == kNowhere || !closes_field(text, close, delimiter)) {
      scan.open_quote = stop;
      scan.bad_quote = close;
      break;
    }
    from = close + 1;
  }
  return scan;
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
