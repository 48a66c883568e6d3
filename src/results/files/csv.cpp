#include "results/files/csv.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "runtime/parallel.hpp"
#include "runtime/turns.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kMostRowsInPart = 512;
constexpr std::size_t kMostLabelBytesInPart = 128 << 10;
constexpr std::size_t kLongestNumber = std::string_view("-1.2345678901234567e-100").size();

constexpr std::uint8_t kNeedsQuotes = 1;
constexpr std::uint8_t kMayNeedEscape = 2;
constexpr std::uint8_t kMayOpenFormula = 4;

constexpr std::array<std::uint8_t, 256> kNeedsOfByte = [] {
  std::array<std::uint8_t, 256> needs{};
  needs.fill(kMayNeedEscape);
  std::fill(needs.begin() + ' ', needs.begin() + '~' + 1, 0);
  needs[','] = needs[';'] = kNeedsQuotes;  // Spreadsheets in many countries split at semicolons.
  needs['"'] = needs['\t'] = needs['\r'] = needs['\n'] = kNeedsQuotes | kMayNeedEscape;
  needs[' '] = needs['='] = needs['+'] = needs['-'] = needs['@'] = kMayOpenFormula;
  return needs;
}();

unsigned needs_of(std::string_view text) {
  unsigned needs = 0;
  for (const unsigned char byte : text) needs |= kNeedsOfByte[byte];
  return needs;
}

}  // namespace

/// The text of some rows of one slice.
class alignas(64) CsvFormatter::Lines {
 public:
  template <class Row>
  void format(const SliceName& name, std::span<const Row> rows) {
    const auto add_cell = [this](const char*, const auto& value) { this->add(value); };
    text_.clear();
    name.columns(add_cell);
    const std::string opening(text());
    text_.clear();
    for (const Row& row : rows) {
      text_.append(opening);
      row.columns(add_cell);
      text_[text_.size() - 1] = '\n';
    }
  }

  [[nodiscard]] std::string_view text() const { return {text_.data(), text_.size()}; }

 private:
  /// Room for a field of so many bytes and its comma, which `end_field` adds.
  char* begin_field(std::size_t bytes) {
    text_.reserve(text_.size() + bytes + 1);
    return text_.end();
  }
  void end_field(char* end) {
    *end = ',';
    text_.resize(end + 1 - text_.data());
  }

  void add(std::int64_t value) {
    char* const out = begin_field(kLongestNumber);
    end_field(std::to_chars(out, out + kLongestNumber, value).ptr);
  }
  void add(double value) {
    char* const out = begin_field(kLongestNumber);
    if (std::isnan(value)) return end_field(out);
    char* end =
        fmt::format_to(out, FMT_COMPILE("{}"), value + 0.0);  // Adding zero turns -0 into 0.
    // With a point, so that no reader takes the column for integers by its first rows.
    if (std::abs(value) < 1e16 && value == std::trunc(value)) end = std::copy_n(".0", 2, end);
    end_field(end);
  }
  void add(std::string_view text) {
    const unsigned needs = needs_of(text);
    if ((needs & kMayNeedEscape) != 0 || (needs_of(text.substr(0, 1)) & kMayOpenFormula) != 0) {
      text_.append(csv_field(text) + ',');
      return;
    }
    const bool quoted = (needs & kNeedsQuotes) != 0;
    char* out = begin_field(text.size() + 2);
    if (quoted) *out++ = '"';
    out += text.copy(out, text.size());
    if (quoted) *out++ = '"';
    end_field(out);
  }

  fmt::memory_buffer text_;
};

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && first == field.find_first_of("=+-@")) field.insert(0, 1, '\'');
  return csv_quoted(std::move(field));
}

bool is_plain_field(std::string_view text) {
  return (needs_of(text) & ~kMayOpenFormula) == 0 && needs_of(text.substr(0, 1)) == 0;
}

std::string csv_quoted(std::string field) {
  if ((needs_of(field) & kNeedsQuotes) == 0) return field;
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

CsvFormatter::CsvFormatter(int threads) : threads_(threads), parts_(threads) {}

CsvFormatter::~CsvFormatter() = default;

void CsvFormatter::format(const TablePiece& piece,
                          const std::function<void(std::string_view)>& write,
                          const std::function<void()>& beside) {
  std::vector<std::function<void(Lines&)>> tasks;
  const TextWidths widths = piece.widths.value_or(TextWidths{});
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    const std::size_t label_bytes = name.group.size() + 2 * widths.side;
    const auto rows_in_part =
        std::clamp<std::size_t>(kMostLabelBytesInPart / label_bytes, 1, kMostRowsInPart);
    for (std::size_t first = 0; first < rows.size(); first += rows_in_part) {
      const auto part = std::span(rows).subspan(first, std::min(rows_in_part, rows.size() - first));
      tasks.emplace_back([&name, part](Lines& lines) { lines.format(name, part); });
    }
  });
  runtime::Turns turns(1);
  runtime::parallel_for(tasks.size() + 1, threads_, [&](std::size_t turn, int worker) {
    if (turn == 0) return beside();
    turns.take(turn, turn + 1, [&] {
      tasks[turn - 1](parts_[worker]);
      if (turns.await(turn)) write(parts_[worker].text());
    });
  });
}

}  // namespace calsweep::results
