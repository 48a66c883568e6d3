#include "input/formats/text/csv_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "calsweep/error.hpp"
#include "input/formats/text/csv_records.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kMostRecords = 200;
constexpr std::size_t kMostFields = 1 << 18;

struct Record {
  Record(std::span<const std::string_view> texts, const Dialect& dialect) {
    for (const std::string_view text : texts) fields.emplace_back(trimmed(text));
    // NumPy and gnuplot write the header as a comment.
    if (dialect.delimiter == ' ' && fields.size() > 1 && fields[0] == "#") {
      fields.erase(fields.begin());
    } else if (!fields.empty() && fields[0].starts_with(dialect.delimiter == ' ' ? "#" : "# ")) {
      fields[0] = trimmed(fields[0].substr(1));
    }
    for (std::size_t at = 0; at < fields.size(); ++at) {
      if (fields[at].empty()) continue;
      ++filled;
      width = at + 1;
    }
  }

  std::uint64_t line = 0;
  std::size_t end = 0;
  bool starts_quoted = false;
  std::vector<std::string> fields;
  std::size_t filled = 0;  ///< Fields that are not empty.
  std::size_t width = 0;   ///< Up to the last of those.

  [[nodiscard]] auto find(std::string_view wanted) const {
    return std::ranges::find_if(fields,
                                [&](const auto& name) { return names_column(wanted, name); });
  }
};

/// The first records that are not empty, from `header_line` on.
std::vector<Record> first_records(std::string_view text, const Dialect& dialect,
                                  std::uint64_t header_line) {
  std::vector<Record> records;
  std::size_t fields = 0;
  const auto wants_more = [&] { return records.size() < kMostRecords && fields < kMostFields; };
  std::uint64_t line = 1;
  std::size_t from = 0;
  for (; line < header_line && from < text.size(); ++line) {
    from += first_line(text.substr(from)).size();
  }
  while (from < text.size() && wants_more()) {
    const std::string_view rest = text.substr(from);
    std::string_view lines = rest.substr(0, scan_records(rest, dialect).end);
    const bool sound = !lines.empty();  // A title's quotes need not be.
    if (!sound) lines = first_line(rest);
    TextBlock block(lines, line);
    CsvRecords split(block, sound ? dialect : Dialect{});
    for (std::size_t start = 0; wants_more() && split.next(); start = split.end) {
      Record record(split.fields, dialect);
      record.line = split.line;
      record.end = from + split.end;
      record.starts_quoted = lines[start] == dialect.quote;
      fields += record.fields.size() + 1;
      if (record.filled > 0) records.push_back(std::move(record));
    }
    from += lines.size();
    line += count_line_ends(lines);
  }
  return records;
}

/// One way to read the file.
struct Reading {
  Dialect dialect;
  std::vector<Record> records;
  std::size_t header = 0;
  bool named = false;       ///< The header has the probability and outcome columns.
  std::size_t regular = 0;  ///< Records with the commonest number of fields, if that is not 1.
};

Reading read_with(const TextHead& head, const Dialect& dialect, const InputPlan& plan) {
  Reading reading = {dialect, first_records(head.text, dialect, plan.header_line)};
  const std::vector<Record>& records = reading.records;
  std::map<std::size_t, std::size_t> sizes;
  std::size_t fullest = 0;
  for (const Record& record : records) {
    if (record.fields.size() > 1) {
      reading.regular = std::max(reading.regular, ++sizes[record.fields.size()]);
    }
    fullest = std::max(fullest, record.filled);
  }
  const auto candidates = std::span(records).first(
      plan.header_line > 0 ? std::min<std::size_t>(1, records.size()) : records.size());
  auto header = std::ranges::find_if(candidates, [&](const Record& record) {
    return record.find(plan.probability) != record.fields.end() &&
           record.find(plan.outcome) != record.fields.end();
  });
  reading.named = header != candidates.end();
  if (!reading.named) {  // A title fills few of the columns.
    header = std::ranges::find_if(
        candidates, [&](const Record& record) { return 2 * record.filled > fullest; });
  }
  if (header != candidates.end()) reading.header = header - candidates.begin();
  return reading;
}

/// Two spaces may hold an empty field, as pandas writes one, unless the columns are lined up.
Reading read_with_blanks(const TextHead& head, char quote, const InputPlan& plan) {
  Reading single = read_with(head, {' ', quote}, plan);
  if (single.records.empty()) return single;
  const auto table = std::span(single.records).subspan(single.header);
  const std::vector<std::string>& names = table[0].fields;
  const bool aligned =
      head.text.find('\t') != kNowhere || std::count(names.begin() + 1, names.end(), "") > 0 ||
      std::ranges::any_of(table, [&](const Record& row) { return row.width > names.size(); });
  return aligned ? read_with(head, {' ', quote, true}, plan) : single;
}

char quote_of(const InputSettings& settings) {
  const std::string& given = settings.plan.quote;
  if (given.empty()) return '"';
  if (given == "none") return '\0';
  const bool is_mark = given.size() == 1 && std::ispunct(static_cast<unsigned char>(given[0])) != 0;
  if (is_mark && given[0] != settings.delimiter) return given[0];
  throw InputError(
      fmt::format("--quote is {}, but must be none, or one punctuation mark that is not the "
                  "delimiter.",
                  in_quotes(given)));
}

Reading best_reading(const TextHead& head, const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  const char quote = quote_of(settings);
  if (settings.delimiter == ' ') return read_with_blanks(head, quote, plan);
  if (settings.delimiter != '\0') return read_with(head, {settings.delimiter, quote}, plan);
  Reading best;
  for (const char delimiter : {',', '\t', ';', '|'}) {
    if (delimiter == quote) continue;
    Reading other = read_with(head, {delimiter, quote}, plan);
    if (other.named) return other;
    if (best.records.empty() || other.regular > best.regular) best = std::move(other);
  }
  Reading spaced = read_with_blanks(head, quote, plan);
  return spaced.named && spaced.regular > best.regular ? spaced : best;
}

void refuse_rows_above(const Reading& reading, const TextHead& head, const InputPlan& plan) {
  const Record& header = reading.records[reading.header];
  const std::size_t column = header.find(plan.probability) - header.fields.begin();
  for (const Record& above : std::span(reading.records).first(reading.header)) {
    if (above.fields.size() != header.fields.size() || 2 * above.filled <= header.filled) continue;
    if (!reading.named || !parse_number(above.fields[column])) continue;
    refuse_line(head.path.string(), above.line,
                fmt::format("this looks like a row, but the header is on line {0}. Move the header "
                            "up, or pass --header-line {0} to leave out all that is above it.",
                            header.line));
  }
}

std::size_t fields_in_rows(const Record& header, std::span<const Record> rows) {
  const auto like_first = [&](const Record& row) {
    return row.fields.size() == rows[0].fields.size() && row.width <= header.fields.size();
  };
  const bool all_alike = !rows.empty() && std::ranges::all_of(rows, like_first);
  return all_alike && rows[0].fields.size() >= header.width ? rows[0].fields.size()
                                                            : header.fields.size();
}

/// R's write.table starts each row with a name of its own, and gives that column none. Unquoted
/// after a comma, one field too many is more likely a decimal mark.
bool lacks_row_names(const Record& header, std::span<const Record> rows, const Dialect& dialect) {
  std::set<std::string_view> names;
  const auto is_named = [&](const Record& row) {
    const std::string& name = row.fields[0];
    const bool plausible = is_blank(dialect.delimiter) &&
                           (parse_plain_integer(name).value_or(0) > 0 || !parse_number(name));
    return row.fields.size() == header.fields.size() + 1 && names.insert(name).second &&
           (plausible || (row.starts_quoted && header.starts_quoted));
  };
  return std::ranges::all_of(rows, is_named) &&
         std::ranges::any_of(rows, [](const Record& row) { return !row.fields.back().empty(); });
}

}  // namespace

CsvHeader find_csv_header(const TextHead& head, const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  const Reading best = best_reading(head, settings);
  if (best.records.empty()) {
    throw InputError(fmt::format("{} has no header{}.", head.path.string(),
                                 plan.header_line > 0 ? " at or near --header-line" : ""));
  }
  const Record& header = best.records[best.header];
  if (header.fields.size() > kMaxColumns) {
    refuse_line(head.path.string(), header.line,
                fmt::format("there are more columns than the limit of {}.", kMaxColumns));
  }
  const auto is_name = [](const std::string& field) {
    return !field.empty() && !parse_number(field);
  };
  if (plan.header_line == 0 && !best.named && std::ranges::none_of(header.fields, is_name)) {
    refuse_line(head.path.string(), header.line,
                fmt::format("there are only numbers where the columns' names should be. Add a "
                            "header, or pass --header-line {} if this is one.",
                            header.line));
  }
  refuse_rows_above(best, head, plan);
  const auto rows = std::span(best.records).subspan(best.header + 1);
  CsvHeader found = {.dialect = best.dialect,
                     .names = header.fields,
                     .line = header.line,
                     .end = header.end,
                     .row_fields = fields_in_rows(header, rows),
                     .below_title = best.header > 0,
                     .lacks_row_names = lacks_row_names(header, rows, best.dialect)};
  if (found.lacks_row_names) {
    found.names.insert(found.names.begin(), "row.names");
    found.row_fields = found.names.size();
  }
  found.names.resize(std::min(found.names.size(), found.row_fields));
  return found;
}

}  // namespace calsweep::input
