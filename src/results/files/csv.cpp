#include "results/files/csv.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kRowsInPart = 512;
constexpr std::size_t kPartsPerThread = 8;
constexpr std::size_t kLongestNumber = std::string_view("-1.2345678901234567e-100").size();

/// Spreadsheets in many countries split at semicolons too.
bool needs_quotes(std::string_view text) {
  return std::ranges::any_of(text,
                             [](char byte) { return byte == ',' || byte == ';' || byte == '"'; });
}

/// Whether the text is its own field, but for quotes around it.
bool needs_no_escapes(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"'; };
  return std::ranges::all_of(text, is_plain) && text.substr(0, 1).find_first_of(" =+-@") != 0;
}

}  // namespace

/// Rules share edges and bins, so about a third of the numbers were formatted shortly before.
class CsvFormatter::NumberTexts {
 public:
  /// `out` has room for the longest number. Returns the end of this one.
  char* write(double value, char* out) {
    constexpr std::uint64_t kFibonacciHash = 0x9E37'79B9'7F4A'7C15;
    if (recent_.empty()) recent_.resize(std::size_t{1} << kPlaceBits);
    Text& text = recent_[std::bit_cast<std::uint64_t>(value) * kFibonacciHash >> (64 - kPlaceBits)];
    if (text.value != value) {
      text.value = value;
      // Adding zero turns -0 into 0.
      text.size =
          fmt::format_to(text.digits.data(), FMT_COMPILE("{}"), value + 0.0) - text.digits.data();
    }
    std::ranges::copy(text.digits, out);
    return out + text.size;
  }

 private:
  static constexpr int kPlaceBits = 12;
  struct Text {
    double value = kNoValue;
    std::ptrdiff_t size = 0;
    std::array<char, kLongestNumber> digits{};
  };
  std::vector<Text> recent_;
};

/// The text of some rows of one slice.
class CsvFormatter::Lines {
 public:
  template <class Row>
  void format(const SliceName& name, std::span<const Row> rows, NumberTexts& numbers) {
    numbers_ = &numbers;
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
    end_field(std::isnan(value) ? out : numbers_->write(value, out));
  }
  void add(std::string_view text) {
    if (!needs_no_escapes(text)) {
      text_.append(csv_field(text) + ',');
      return;
    }
    const bool quoted = needs_quotes(text);
    char* out = begin_field(text.size() + 2);
    if (quoted) *out++ = '"';
    out += text.copy(out, text.size());
    if (quoted) *out++ = '"';
    end_field(out);
  }

  fmt::memory_buffer text_;
  NumberTexts* numbers_ = nullptr;
};

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && first == field.find_first_of("=+-@")) field.insert(0, 1, '\'');
  if (!needs_quotes(field)) return field;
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

CsvFormatter::CsvFormatter(int threads) : numbers_(threads), parts_(kPartsPerThread * threads) {}

CsvFormatter::~CsvFormatter() = default;

void CsvFormatter::format(const TablePiece& piece,
                          const std::function<void(std::string_view)>& write) {
  std::vector<std::function<void(Lines&, NumberTexts&)>> tasks;
  piece.for_each_slice([&](const SliceName& name, const auto& rows) {
    for (std::size_t first = 0; first < rows.size(); first += kRowsInPart) {
      const auto part = std::span(rows).subspan(first, std::min(kRowsInPart, rows.size() - first));
      tasks.emplace_back(
          [&name, part](Lines& lines, NumberTexts& numbers) { lines.format(name, part, numbers); });
    }
  });
  for (std::size_t first = 0; first < tasks.size(); first += parts_.size()) {
    const std::size_t count = std::min(parts_.size(), tasks.size() - first);
    runtime::parallel_for(
        count, static_cast<int>(numbers_.size()),
        [&](std::size_t part, int worker) { tasks[first + part](parts_[part], numbers_[worker]); });
    for (std::size_t part = 0; part < count; ++part) write(parts_[part].text());
  }
}

}  // namespace calsweep::results
