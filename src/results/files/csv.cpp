#include "results/files/csv.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/printable.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kRowsInTask = 128;
constexpr std::size_t kTasksPerThread = 32;

/// Formats one column's cells. Labels repeat down a column, so it keeps the last one's field.
class CellFormatter {
 public:
  explicit CellFormatter(const Column& column) : column_(&column) {}

  void append(std::size_t row, fmt::memory_buffer& out) {
    std::visit([&](const auto& values) { this->append_value(values[row], out); }, column_->values);
  }

 private:
  static void append_value(std::int64_t value, fmt::memory_buffer& out) {
    fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), value);
  }
  static void append_value(double value, fmt::memory_buffer& out) {
    // Adding zero turns -0 into 0.
    if (!std::isnan(value)) fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), value + 0.0);
  }
  void append_value(const std::string& text, fmt::memory_buffer& out) {
    if (text != last_text_) {
      last_text_ = text;
      last_field_ = csv_field(text);
    }
    out.append(last_field_);
  }

  const Column* column_;
  std::string_view last_text_;
  std::string last_field_;
};

void format_rows(const Table& table, std::size_t begin, std::size_t end, fmt::memory_buffer& out) {
  std::vector<CellFormatter> cells(table.columns.begin(), table.columns.end());
  out.clear();
  for (std::size_t row = begin; row < end; ++row) {
    for (CellFormatter& cell : cells) {
      cell.append(row, out);
      out.push_back(&cell == &cells.back() ? '\n' : ',');
    }
  }
}

}  // namespace

std::string csv_field(std::string_view text) {
  const bool plain =
      std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
  std::string field = plain ? std::string(text) : printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && first == field.find_first_of("=+-@")) field.insert(0, 1, '\'');
  // Spreadsheets in many countries split at semicolons too.
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char byte : field) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted += '"';
}

std::string csv_header(const Table& table) {
  std::string header;
  for (const Column& column : table.columns) {
    header += csv_field(column.name);
    header += &column == &table.columns.back() ? '\n' : ',';
  }
  return header;
}

void write_csv_rows(const Table& table, int threads,
                    const std::function<void(std::string_view)>& write) {
  const std::size_t rows = table.rows();
  const std::size_t tasks = (rows + kRowsInTask - 1) / kRowsInTask;
  std::vector<fmt::memory_buffer> parts(std::min(tasks, kTasksPerThread * threads));
  for (std::size_t first = 0; first < tasks; first += parts.size()) {
    const std::size_t count = std::min(parts.size(), tasks - first);
    runtime::parallel_for(count, threads, [&](std::size_t part, int) {
      const std::size_t begin = (first + part) * kRowsInTask;
      format_rows(table, begin, std::min(begin + kRowsInTask, rows), parts[part]);
    });
    for (std::size_t part = 0; part < count; ++part) {
      write({parts[part].data(), parts[part].size()});
    }
  }
}

}  // namespace calsweep::results
