#include "input/formats/text/csv_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "input/formats/text/csv_fields.hpp"
#include "input/formats/text/records.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kMostRecords = 200;
constexpr std::size_t kMostFields = 1 << 18;

struct Record {
  std::uint64_t line = 0;
  std::size_t end = 0;
  std::vector<std::string> fields;
  std::size_t filled = 0;  ///< Fields that are not empty.
  std::size_t width = 0;   ///< Up to the last of those.

  void field(std::string_view text) {
    if (fields.size() > kMaxColumns) return;
    if (fields.empty() && text.starts_with("# ")) text.remove_prefix(2);  // As NumPy writes it.
    fields.emplace_back(trimmed(text));
    if (fields.back().empty()) return;
    ++filled;
    width = fields.size();
  }
  void line_end(char) {}

  [[nodiscard]] auto find(std::string_view wanted) const {
    return std::ranges::find_if(fields,
                                [&](const auto& name) { return names_column(wanted, name); });
  }
};

/// The first records that are not empty, from `first_line` on.
std::vector<Record> first_records(std::string_view text, char delimiter, std::uint64_t first_line) {
  std::vector<Record> records;
  std::size_t fields = 0;
  std::uint64_t line = 1;
  for (std::size_t from = 0;
       from < text.size() && records.size() < kMostRecords && fields < kMostFields;) {
    const std::string_view rest = text.substr(from);
    const bool skipped = line < first_line;
    std::size_t bytes = scan_records(rest, skipped ? '\0' : delimiter, WhichRecord::first).end;
    const bool sound = bytes > 0 || rest.find('"') == kNowhere;
    if (bytes == 0) bytes = scan_records(rest, '\0', WhichRecord::first).end;  // A title's quote.
    if (bytes == 0) bytes = rest.size();
    Record record;
    record.line = line;
    record.end = from += bytes;
    line += count_line_ends(rest.substr(0, bytes));
    if (!skipped && sound) split_fields(rest.substr(0, bytes), delimiter, record);
    if (!skipped && !sound) record.field(rest.substr(0, bytes));
    fields += record.fields.size() + 1;
    if (record.filled > 0) records.push_back(std::move(record));
  }
  return records;
}

/// One way to read the file.
struct Reading {
  char delimiter = ',';
  std::vector<Record> records;
  std::size_t header = 0;
  bool named = false;       ///< The header has the probability and outcome columns.
  std::size_t regular = 0;  ///< Records with the commonest number of fields, if that is not 1.
};

Reading read_with(const TextHead& head, char delimiter, const InputPlan& plan) {
  Reading reading = {delimiter, first_records(head.text, delimiter, plan.header_line)};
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

}  // namespace

CsvHeader find_csv_header(const TextHead& head, const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  Reading best = read_with(head, settings.delimiter != '\0' ? settings.delimiter : ',', plan);
  for (const char delimiter : {'\t', ';', '|'}) {
    if (settings.delimiter != '\0' || best.named) break;
    Reading other = read_with(head, delimiter, plan);
    if (other.named || other.regular > best.regular) best = std::move(other);
  }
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
  CsvHeader found = {best.delimiter,
                     header.fields,
                     header.line,
                     header.end,
                     fields_in_rows(header, std::span(best.records).subspan(best.header + 1)),
                     best.header > 0};
  found.names.resize(std::min(found.names.size(), found.row_fields));
  return found;
}

}  // namespace calsweep::input
